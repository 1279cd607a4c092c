"""A throw-away PostgreSQL server on a free loopback port.

`python -m tests.support.postgres COMMAND...` runs a command beside one, with its address in TEST_POSTGRES.
"""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psycopg

# PostgreSQL refuses to run as root. Debian's package adds this account.
_ACCOUNT = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def new_database(server: str) -> str:
    """The address of an empty one."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"create database {name}")
    return f"{server}/{name}"


def _programs() -> Path:
    """Debian keeps the server's programs off the PATH."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = packaged[-1] if packaged else shutil.which("initdb")
    if initdb is None:
        raise SystemExit("PostgreSQL's server programs are missing. On Debian: apt-get install postgresql")
    return Path(initdb).parent


class Postgres:
    """Runs inside a `with` block. Its data and its address outlast `stop` and `start`.

    Tests spare themselves the wait for the disk; a benchmark asks for `durable` commits, as in production.
    """

    def __init__(self, *, durable: bool = False) -> None:
        self._programs, self._port, self._durable = _programs(), free_port(), durable
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}"

    def __enter__(self) -> Postgres:
        self._folder = Path(tempfile.mkdtemp(prefix="dejacrash-postgres-"))
        try:
            if _ACCOUNT:
                shutil.chown(self._folder, "postgres", "postgres")
            self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self._port} -k '' -N 300 -c fsync={'on' if self._durable else 'off'}"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", f"--options={options}")

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self) -> str:
        return new_database(self.url)

    def _run(self, program: str, *arguments: str) -> None:
        command = [self._programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, check=False, **_ACCOUNT)
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")


def main(command: list[str]) -> int:
    if not command:
        raise SystemExit("Usage: python -m tests.support.postgres COMMAND...")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server is removed then too.
    with Postgres() as server:
        return subprocess.call(command, env={**os.environ, "TEST_POSTGRES": server.url})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
