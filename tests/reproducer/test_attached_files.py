"""What attachments that were opened give."""

import pytest

from bot.parse import find_failures
from bot.reproducer import AttachedFile, audit
from tests.reproducer.reports import ASSERTION, CLANG_CRASH, OVERFLOW, fenced

ARCHIVE = "https://github.com/user-attachments/files/1234/case.zip"


def audited_with(members, link=ARCHIVE, report=ASSERTION):
    text = f"[the case]({link})\n\n{fenced(report)}"
    return audit([text], find_failures(text), files=[AttachedFile(link, *member) for member in members.items()])


def names(files):
    return [file.name for file in files]


def test_a_source_file_and_a_script_are_the_input_and_the_command():
    result = audited_with({"case/doc.ql": "a = (", "case/run.sh": "#!/bin/sh\nquill --strict doc.ql\n", "a.log": "x"})
    assert (result.missing, result.archives, result.relies_on_archive) == (("version",), (), False)
    assert (names(result.input_files), names(result.command_files)) == (["case/doc.ql"], ["case/run.sh"])
    assert result.command == "quill --strict doc.ql"


def test_clangs_crash_pair_is_the_whole_reproducer():
    script = '# Crash reproducer for clang version 18.1.8\n "/usr/bin/clang-18" "-cc1" "-O2" "foo-1a2b3c.cpp"\n'
    result = audited_with({"foo-1a2b3c.cpp": None, "foo-1a2b3c.sh": script}, report=CLANG_CRASH.splitlines()[0])
    assert (result.missing, result.versions) == ((), ("18.1.8",))
    assert (names(result.input_files), names(result.command_files)) == (["foo-1a2b3c.cpp"], ["foo-1a2b3c.sh"])


@pytest.mark.parametrize(
    "members",
    [
        {"run/asan.4101": OVERFLOW, "notes.txt": "See the log."},
        {"build.log": None, "core.1234": None, "__MACOSX/._build.log": None},
        {"monday.txt": OVERFLOW},
    ],
)
def test_logs_are_no_reproducer_and_their_archive_is_not_asked_for(members):
    result = audited_with(members)
    assert (result.missing, result.archives, result.input_files) == (("input", "command", "version"), (), ())


def test_a_binary_file_is_an_input_that_still_needs_its_command():
    assert audited_with({"crashes/id_000": None}).missing == ("command", "version")


def test_a_readme_may_give_the_command():
    assert audited_with({"README.md": "Run `quill a.bin`.", "a.bin": None}).command == "quill a.bin"


def test_an_opened_gist_is_judged_by_what_it_holds():
    gist = "https://gist.github.com/ann/1a"
    assert "input" in audited_with({}, gist).unsure
    assert "input" in audited_with({"gistfile1.txt": OVERFLOW}, gist).missing


def test_an_archive_that_was_not_opened_is_still_named():
    text = f"{ARCHIVE} and {ARCHIVE.replace('case', 'other')}\n{ASSERTION}"
    result = audit([text], find_failures(text), files=[AttachedFile(ARCHIVE, "a.log", "x")])
    assert (result.archives, result.relies_on_archive) == (("other.zip",), True)
