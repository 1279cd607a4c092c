"""How reports become failures: what is joined, what is counted, and what is not a failure at all."""

import pytest

from bot.parse import find_failures, read_stream
from tests.parse.texts import assertion, dump, overflow


def only(text):
    (failure,) = find_failures(text)
    return failure


def test_assertion_with_its_dump_and_its_failed_test_is_one_failure():
    failure = only(
        "******************** TEST 'Opt :: loops/fold.ll' FAILED ********************\n"
        "# RUN: at line 1\n/build/bin/opt -O2 /src/loops/fold.ll | FileCheck /src/loops/fold.ll\n"
        + assertion()
        + dump("abort", "FoldPad::matchAndRewrite(Op) const", "(anonymous namespace)::LowerPass::runOnOperation()")
        + "/src/loops/fold.ll:3:10: error: CHECK: expected string not found in input\n********************\n"
    )
    assert (failure.tool, failure.message, failure.test) == ("assert", "depth > 0", "loops/fold.ll")
    assert failure.test_command == "/build/bin/opt -O2 /src/loops/fold.ll | FileCheck /src/loops/fold.ll"
    assert (failure.command, failure.pass_name, failure.pattern) == ("opt -O2 a.ll", "LowerPass", "FoldPad")


def test_second_dump_is_a_second_crash():
    failures = find_failures(assertion() + dump("abort", "fold()") + dump("parse()"))
    assert [failure.tool for failure in failures] == ["assert", "llvm"]


def test_dump_in_another_test_is_not_the_assertions():
    failures = find_failures(f"[ RUN      ] A.One\n{assertion()}[ RUN      ] A.Two\n{dump('abort', 'fold()')}")
    assert [(failure.test, len(failure.stacks)) for failure in failures] == [("A.One", 0), ("A.Two", 1)]


def test_backtrace_pasted_above_its_assertion_joins_it():
    failure = only(dump("abort", "fold()") + "\nIt printed this first:\n\n" + assertion())
    assert (failure.tool, failure.stacks[0].frames[-1].function) == ("assert", "fold()")


def test_repeats_with_other_values_are_counted():
    assert only("".join(overflow(address=address) for address in range(5))).count == 5


def test_one_assertion_reached_from_two_callers_is_two_failures():
    assert len(find_failures(assertion() + dump("abort", "fold()") + assertion() + dump("abort", "sink()"))) == 2


def test_cut_repeat_gives_way_to_the_whole_report():
    failure = only(overflow().splitlines()[-1] + "\nThe whole of it:\n" + overflow())
    assert (failure.line, failure.count, len(failure.stacks[0].frames)) == (1, 2, 2)


def test_hundreds_of_distinct_reports_stay_distinct():
    assert len(find_failures("".join(overflow(f"read{number}") for number in range(343)))) == 343


def test_race_cut_after_one_frame_is_read():
    failure = only(
        "WARNING: ThreadSanitizer: data race (pid=22)\n  Write of size 8 at 0x7f10aa by thread T4:\n"
        "    #0 fill_cache /src/cache.c:54:37 (app+0x3238)"
    )
    assert (failure.kind, [frame.function for frame in failure.stacks[0].frames]) == ("data-race", ["fill_cache"])


def test_summary_that_lost_its_kind_still_has_one():
    assert only("SUMMARY: MemorySanitizer: (?) /src/page.cpp:16:9 in decode").kind == "unknown-crash"


def test_frames_that_share_an_address_are_inlined():
    frames = only(overflow().replace("0x55e1c000", "0x55e1a000")).stacks[0].frames
    assert [frame.inlined for frame in frames] == [True, False]


def test_exception_is_no_crash_but_a_fatal_error_is():
    frame = '  File "a.py", line 1, in pay\n'
    assert not only(f"Traceback (most recent call last):\n{frame}KeyError: 1").is_crash
    assert only(f"Fatal Python error: Aborted\n\nCurrent thread 0x01 (most recent call first):\n{frame}").is_crash


@pytest.mark.parametrize(
    "text",
    [
        f"// CHECK: {assertion()}",
        f"<!--\n{overflow()}-->",
        f"[ RUN      ] A.Dies\n{assertion()}[       OK ] A.Dies (1 ms)",
        'errs() << "LLVM ERROR: " << reason;',
        'want := "panic: runtime error: index out of range"',
        "Fixes `LLVM ERROR: out of registers` on small targets.",
        "LLVM ERROR: <your message>",
        "a.cpp:3:1: error: static assertion failed: too large",
    ],
)
def test_text_that_only_spells_out_a_report_is_silent(text):
    assert find_failures(text) == ()


def test_message_quoted_in_a_sentence_ends_at_its_quote():
    assert only("It stops with `LLVM ERROR: out of registers` every time.").message == "out of registers"


@pytest.mark.parametrize(
    ("frame", "offset", "build_id"),
    [
        ("#0 0x55affd63279d  (/b/app+0xe979d) (BuildId: E10ed46b)", 0xE979D, "e10ed46b"),
        ("#0 0x00007ff17a85a00b parse(Decl&) (/lib/libfront.so.14+0xa5a00b)", 0xA5A00B, None),
        ("#00 pc 000000000004e0a4  /data/libgame.so (draw+164) (BuildId: 77aa)", 0x4E0A4, "77aa"),
        ("./app(+0x1a2b) [0x55affd63279d]", 0x1A2B, None),
        ("./app(draw+0x2b) [0x55affd63279d]", None, None),
    ],
)
def test_frame_has_its_offset_in_the_module_and_its_build(frame, offset, build_id):
    (read,) = only(assertion() + frame).stacks[0].frames
    assert (read.offset, read.build_id) == (offset, build_id)


@pytest.mark.parametrize(
    "wording", ["Assertion ‘n > 0’ failed.", "Zusicherung »n > 0« nicht erfüllt.", "l'assertion « n > 0 » a échoué."]
)
def test_assertion_in_windows_1252_is_read(wording):
    (failure,) = read_stream([f"app: a.cpp:40: void f(): {wording}\n".encode("cp1252")]).failures
    assert (failure.message, failure.position.line) == ("n > 0", 40)


def test_markup_in_a_conditions_string_is_its_text():
    condition = 'out == "<b>x</b><br>&lt; y"'
    assert only(f"F0203 10:11:12.000001   411 render.cc:31] Check failed: {condition}").message == condition


def ctest(**ends):
    rows = (f"\t{number:3} - {name} ({end})\n" for number, (name, end) in enumerate(ends.items(), 1))
    return "The following tests FAILED:\n" + "".join(rows)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (ctest(alias="SEGFAULT", join="Failed"), [("test", "alias", True), ("test", "join", False)]),
        (overflow() + ctest(reader="Failed"), [("asan", None, True)]),
        (overflow() + ctest(reader="Failed", alias="SEGFAULT"), [("asan", None, True), ("test", "alias", True)]),
        (assertion() + ctest(fold="Subprocess aborted"), [("assert", None, True)]),
        (assertion() + ctest(sort="Timeout"), [("assert", None, True), ("test", "sort", False)]),
        (
            f"1/2 Test #1: reader ....***Failed  0.1 sec\n{overflow()}50% tests passed\n{ctest(reader='Failed', join='Failed')}",
            [("asan", "reader", True), ("test", "join", False)],
        ),
        ("    Test #1: net ....***Failed  0.1 sec\n    Start 1: net\n1/1 Test #1: net ....   Passed  0.1 sec\n", []),
    ],
)
def test_runners_verdict_is_a_failure_where_nothing_explains_it(log, expected):
    assert [(failure.tool, failure.test, failure.is_crash) for failure in find_failures(log)] == expected


def test_internal_error_inside_a_sentence_is_no_crash():
    assert not find_failures("The gateway then answers with INTERNAL Error: try again later.")
