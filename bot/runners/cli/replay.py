"""`dejacrash replay`: what the bot would have said in a tracker. It needs no App, and only reads."""

from __future__ import annotations

import math
import os
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlsplit

import click
from platformdirs import user_cache_path
from pydantic import ValidationError

from bot.config import CONFIG_PATH, Config, ConfigError, parse_config
from bot.github.api import Api, Connections, FixedToken
from bot.github.errors import GitHubError, NotFoundError, RefusedError
from bot.github.manifest import is_hosted, web_origin
from bot.github.retrying import RetryingClient
from bot.github.tracker import Tracker, find_repository
from bot.github.types import RepositoryInfo
from bot.logs import first_line
from bot.pipeline.apply import store_only
from bot.runners.cli.config import load_config
from bot.runners.cli.output import printable
from bot.runners.cli.replay_output import ReplayPrinter
from bot.runners.cli.replay_progress import ReplayProgress
from bot.runners.cli.startup import WrongCallError
from bot.runners.replay.download import download
from bot.runners.replay.grading import Grader
from bot.runners.replay.play import Judgement, Past, Window, empty_readers, play
from bot.settings import SettingsError, read_api_url
from bot.store import mirror
from bot.store.database import DatabaseError

_NAME = re.compile(
    r"(?:(?:https?://|git@)?(?:www\.)?(?P<host>[\w-]+\.[\w.-]+(?::\d+)?)[/:])?"
    r"(?P<name>[\w-]+/(?!\.+$)[\w.-]+?)(?:\.git|/issues)?/?",
    re.ASCII,
)
_GET_A_TOKEN = "make one in GitHub's settings, or run `export GITHUB_TOKEN=$(gh auth token)`"
_CACHE = "replay-1"  # A new layout of the copy takes a new name.


@click.command()
@click.argument("repository", metavar="OWNER/REPO")
@click.option("--since", metavar="DATE", help="Judge the issues opened from DATE on. Earlier ones are still known.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Judge only the first N of them.")
@click.option("--history-from", metavar="DATE", help="Do not read issues opened before DATE: quicker, and finds less.")
@click.option("--config", metavar="FILE", help="Use this dejacrash.yml in place of the repository's own.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each issue, then the summary.")
@click.option("--show", is_flag=True, help="Print the replies themselves.")
def replay(
    repository: str,
    since: str | None,
    limit: int | None,
    history_from: str | None,
    config: str | None,
    as_json: bool,
    show: bool,
) -> None:
    """Show which issues of OWNER/REPO the bot would have linked, and how that compares with maintainers' verdicts.

    Reads with GITHUB_TOKEN (and GITHUB_API_URL), and writes nothing to GitHub. The tracker is kept in your cache
    folder, so a second run reads only what is new. Exits with 2 for a wrong call, and with 1 for any other fault.
    """
    api_url = _api_url()
    name = repository_name(repository, api_url)
    window = Window(_time("--history-from", history_from), _time("--since", since), limit or math.inf)
    given = None if config is None else load_config(config)
    progress = ReplayProgress()
    api = RetryingClient(Connections(api_url), _token(), wait=progress.wait)
    cache = user_cache_path("dejacrash") / _CACHE / quote(urlsplit(api.connections.url).netloc, safe="")
    with ExitStack() as cleanup:
        with _faults(name, cache), ExitStack() as showing:
            showing.callback(progress.end)
            info = find_repository(api, name)
            in_force = given or _own_config(api, info)
            infos = {it.id: it for it in (info, *_upstreams(api, in_force, progress))}
            cache.mkdir(0o700, parents=True, exist_ok=True)  # It may hold a private repository's issues.
            pasts, registry = [], mirror.scratch_registry()
            cleanup.callback(registry.engine.dispose)
            for reader in empty_readers(registry, api, in_force, list(infos.values())):
                copy = mirror.open_copy(cache / f"{reader.repository.id}.db")
                cleanup.callback(copy.engine.dispose)
                progress.download(reader.repository.name, download(reader.tracker, copy, window.history_from))
                pasts.append(Past(reader, store_only(registry), copy, window.history_from))
            steps = progress.counted("Replaying", play(pasts, window), sum(past.length() for past in pasts))
            # A verdict may come years after its issue, so nothing can be marked before the end.
            judgements = _set_aside(filter(None, steps), cleanup.enter_context(tempfile.TemporaryFile()))
        printer = ReplayPrinter(info.full_name, in_force.frame_rules, as_json, show)
        printer.show(map(Grader(pasts[0].reader).mark, judgements))


def repository_name(text: str, api_url: str) -> str:
    if not (hit := _NAME.fullmatch(text.strip())):
        raise WrongCallError(f"{text!r} is not a repository: write it as OWNER/REPO, such as llvm/circt.")
    # Otherwise that host's token would go to github.com, which may have another repository of the same name.
    if (host := hit["host"]) and is_hosted(api_url) and web_origin(api_url) != f"https://{host.lower()}":
        raise WrongCallError(f"{host} is not {web_origin(api_url)}: set GITHUB_API_URL to that host's API.")
    return hit["name"]


def _time(option: str, text: str | None) -> float:
    if text is None:
        return 0
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise WrongCallError(f"{option} {text!r} is not a date: write it as YYYY-MM-DD, such as 2025-01-31.") from None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    if moment > datetime.now(UTC):
        raise WrongCallError(f"{option} {text.strip()} is in the future: give a date that has passed.")
    return max(0, moment.timestamp())


def _api_url() -> str:
    try:
        return read_api_url(os.environ)
    except SettingsError as error:
        raise WrongCallError(str(error)) from None


def _token() -> FixedToken:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise WrongCallError(f"GITHUB_TOKEN {'is not a token' if token else 'is not set'}: {_GET_A_TOKEN}.")
    return FixedToken(token)


def _own_config(api: Api, info: RepositoryInfo) -> Config:
    try:
        return parse_config(Tracker(api, info.id).file(CONFIG_PATH, info.default_branch) or b"")
    except ConfigError as error:
        fault = f"{CONFIG_PATH} of {info.full_name} is not valid ({error.problems[0]})"
        raise click.ClickException(printable(f"{fault}: mend it, or pass another with --config.")) from None


def _upstreams(api: Api, config: Config, progress: ReplayProgress) -> Iterator[RepositoryInfo]:
    for upstream in config.upstreams:
        try:
            info = find_repository(api, upstream.repo)
        except RefusedError:
            info = None
        if info and not info.private:
            yield info
        else:
            progress.say(f"The upstream {upstream.repo} is missing or private, so it is left out.")


def _set_aside(judgements: Iterable[Judgement], file: IO[bytes]) -> Iterator[Judgement]:
    """Takes them all now, and gives them back one at a time."""
    count = 0
    for judgement in judgements:
        pickle.dump(judgement, file)
        count += 1
    file.seek(0)
    return (pickle.load(file) for _ in range(count))


@contextmanager
def _faults(name: str, cache: Path) -> Iterator[None]:
    try:
        yield
    except NotFoundError:
        raise WrongCallError(
            f"GitHub shows no tracker at {name}: check its spelling, and that GITHUB_TOKEN may read it."
        ) from None
    except RefusedError as error:
        if error.status == 401:
            raise WrongCallError(f"GitHub refused GITHUB_TOKEN as wrong or expired: {_GET_A_TOKEN}.") from None
        remedy = "give GITHUB_TOKEN read access to its issues and contents, and authorise it for the organisation"
        raise click.ClickException(f"GitHub answered {error.status} for {name}: {remedy}.") from None
    except (GitHubError, ValidationError) as error:
        cause = printable(str(error)) if isinstance(error, GitHubError) else "the answer is not GitHub's"
        remedy = "check the network and GITHUB_API_URL, then run this again to go on from here"
        raise click.ClickException(f"Cannot read {name} ({cause}): {remedy}.") from None
    except (OSError, DatabaseError) as error:
        cause = getattr(error, "strerror", None) or first_line(getattr(error, "orig", None) or error)
        raise click.ClickException(
            f"Cannot use the cache in {cache} ({cause}): delete that folder, free some space or set XDG_CACHE_HOME."
        ) from None
