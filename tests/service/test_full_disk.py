import os
import resource
import time
from urllib.request import Request

import pytest

from tests.standin.holding import Hold
from tests.standin.server import DIRECT, Fault
from tests.support.reports import assertion, bare, overflow
from tests.support.served import until

pytestmark = pytest.mark.skipif(
    "TEST_POSTGRES" in os.environ or not hasattr(resource, "prlimit"), reason="SQLite on Linux"
)


def allow_files_of(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def has_refused_a_look(service):
    """Its log is on the full disk too."""
    with DIRECT.open(Request(f"{service.url}/metrics", headers={"Authorization": "Bearer token"})) as response:
        return b'dejacrash_jobs_total{kind="reconcile",outcome="refused"}' in response.read()


def test_job_whose_end_cannot_be_stored_does_not_keep_its_lane_shut(github, service):
    service.env["DEJACRASH_METRICS_TOKEN"] = "token"
    repo = service.start().install(github.repo("acme/compiler"))
    # A refusal ends the job with no write of its own, so the first to fail is the record of its end.
    comment = Hold(github, "POST", r"/issues/\d+/comments$")
    github.faults.append(Fault("POST", r"/issues/\d+/comments$", 403, message="The issue is locked."))
    number = repo.open_issue(bare(assertion()))
    assert comment.reached.wait(60)

    allow_files_of(service.processes[0], 0)
    comment.release()
    until(lambda: service.pending() is None)
    until(lambda: has_refused_a_look(service))
    time.sleep(1)  # Nothing shows the attempt to record its end, which comes next.
    allow_files_of(service.processes[0], resource.RLIM_INFINITY)

    repo.comment(number, bare(overflow()))
    assert service.reply(repo, number).says("shrinkTensor")
    assert service.logged("queued a stranded job again")
    assert len(service.logged("worker started")) == 1
