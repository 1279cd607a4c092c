import threading

from tests.standin.holding import Hold
from tests.standin.server import Fault
from tests.support.reports import assertion, bare, overflow
from tests.support.served import until

COMMENTS = r"/issues/\d+/comments$"


def test_kill_between_posting_and_recording_loses_and_doubles_nothing(github, service):
    repo = service.start().install(github.repo("acme/compiler"))
    earlier = repo.open_issue(bare(overflow()))
    service.settle()
    killed = threading.Event()
    github.faults.append(Fault("POST", COMMENTS, after=True, then=lambda: (service.kill(), killed.set())))
    interrupted = repo.open_issue(bare(assertion()))
    assert killed.wait(60)
    missed = repo.open_issue(bare(overflow(shift=3)))

    service.start()
    until(lambda: repo.replies(missed))
    assert service.reply(repo, interrupted).says("shrinkTensor")
    assert "needs-reproducer" in repo.label_names(interrupted)
    assert service.reply(repo, missed).links(earlier)
    assert "Traceback" not in service.log.read_text()


def test_sigterm_lets_the_running_job_finish(github, service):
    repo = service.start().install(github.repo("acme/compiler"))
    until(lambda: len(service.logged("worker started")) == max(service.workers, 1))
    comment = Hold(github, "POST", COMMENTS)
    number = repo.open_issue(bare(assertion()))
    assert comment.reached.wait(60)

    for process in service.processes:
        process.terminate()
    until(lambda: any(line["jobs"] for line in service.logged("worker draining")))
    comment.release()
    assert {process.wait(60) for process in service.processes} == {0}
    assert (len(repo.replies(number)), repo.label_names(number)) == (1, ["crash", "needs-reproducer"])
    assert {line["unfinished"] for line in service.logged("worker stopped")} == {0}
    assert "Traceback" not in service.log.read_text()
