"""Reports as a compiler's tracker collects them: long stacks, bursts from one release, and checks that outlive bugs."""

from dataclasses import replace

import pytest

from bot.match import compare, is_generic
from bot.match.lookup import filing_keys
from bot.model.description import Description
from tests.match.reports import RULES, SPECIFIC, assertion, failure, overflow, panic, segfault, verdict

UNWRAP = "called `Option::unwrap()` on a `None` value"
NO_SLOT = "no stack slot was reserved for this temporary"


def ice(message, *frames, line=412, file="compiler/rustc_abi/src/slots.rs", **rest):
    return panic(message, *frames, at=f"@ {file}:{line}", excerpt=f"panicked at {file}:{line}:21:", **rest)


def route(name, length):
    return [f"{name}Step{letter}x()" for letter in "ABCDEFGH"[:length]]


def test_plain_words_that_one_statement_filled_in_do_not_count():
    first, second = (f"no scope was recorded for macro {rest}" for rest in ("retry in crate app", "log in module net"))
    assert verdict(ice(first), ice(second)) == "known"
    assert verdict(ice(first), ice(second, line=440)) != "known"


def test_one_statement_that_passes_on_other_errors_does_not_join_them():
    assert verdict(ice("failed to open the cache directory"), ice("failed to parse a target description")) is None
    assert verdict(*(ice(f"no scope was recorded for {kind}(3)") for kind in ("Closure", "Static"))) == "related"


def test_a_value_after_an_equals_sign_is_masked():
    first, second = (f"stray binder in path: def={name} depth=2" for name in ("parse", "lex::next"))
    assert verdict(panic(first), panic(second)) == "known"


def test_an_explanation_after_the_compared_values_is_read():
    def old(explanation):
        return ice(f"assertion failed: `(left == right)`\n  left: `Some(1)`,\n right: `None`: {explanation}")

    new = ice("assertion `left == right` failed: every row must have a header\n  left: 2\n right: 3", line=420)
    assert verdict(old("every row must have a header"), new) == "known"


@pytest.mark.parametrize(
    "file", ["libcore/option.rs", "../src/libcore/option.rs", "/rustc/1f/library/core/src/option.rs"]
)
def test_a_position_in_the_standard_library_of_any_age_says_nothing(file):
    assert verdict(ice(UNWRAP, file=file), ice(UNWRAP, file=file)) is None


def test_the_code_that_prints_diagnostics_has_assertions_of_its_own():
    crash = ice("assertion failed: !self.labels.is_empty()", file="compiler/rustc_errors/src/emitter.rs")
    assert verdict(crash, crash) == "known"


def test_an_assertion_in_the_interpreter_loop_is_its_own():
    crash = assertion("owner != NULL", at="_PyEval_EvalFrameDefault @ Python/generated_cases.c.h:900")
    assert verdict(crash, crash) == "known"


def test_an_assertion_in_a_header_needs_its_callers_to_agree():
    def checked(*callers):
        frames = ("ui::Ring::claim(int) @ ring.h:16", *callers) if callers else ()
        return assertion('n < room && "claim exceeds the ring"', *frames, at="void ui::Ring::claim(int) @ ring.h:16")

    assert is_generic(checked())
    assert verdict(checked(), checked()) == "related"
    assert verdict(checked("queueInput()", "pumpAll()"), checked("queueInput()", "pumpAll()")) == "known"
    assert verdict(checked("queueInput()", "pumpAll()"), checked("queuePaint()", "pumpAll()")) != "known"


def test_an_assertion_in_a_getter_does_not_join_its_callers():
    def asked_by(caller):
        return assertion(SPECIFIC, "Tile::getBank()", caller, "emitBody()", at="int Tile::getBank() @ Tile.cpp:40")

    assert verdict(asked_by("emitReturn()"), asked_by("lowerCopy()")) != "known"


def test_long_stacks_need_more_than_their_top_to_agree():
    def crashes(shared):
        return (segfault(*route("size", shared), *route(caller, 8)) for caller in ("cast", "index"))

    assert (verdict(*crashes(3)), verdict(*crashes(6))) == ("related", "known")


def test_many_frames_without_symbols_may_hide_anything():
    crash = segfault(*"??????", *route("emit", 6))
    assert verdict(crash, crash) == "related"


def test_two_scripts_that_both_have_a_main_are_not_one_bug():
    crash = failure("python", "segv", "Segmentation fault", ("main @ repro.py:3", "<module> @ repro.py:9"))
    assert verdict(crash, crash) is None


def test_neighbours_that_one_function_calls_are_not_one_renamed():
    def through(caller, line):
        return overflow("copyRow() @ draw.cpp:33", caller, f"drawPage() @ draw.cpp:{line}", "main @ draw.cpp:170")

    assert verdict(through("drawRule() @ draw.cpp:64", 147), through("drawCaret() @ draw.cpp:69", 148)) == "related"


@pytest.mark.parametrize(
    ("other", "expected"), [("visitSub", "related"), ("combineAdd", "known"), ("visitAddLike", "known")]
)
def test_one_verb_with_another_object_is_another_function(other, expected):
    def through(caller):
        return segfault("foldNegation()", f"Combiner::{caller}(Node&)", "Combiner::drainQueue()", "combineAll()")

    assert verdict(through("visitAdd"), through(other)) == expected


def test_a_cycle_is_the_same_with_and_without_its_namespace():
    clang, gcc = (segfault(*[f"{scope}flatten()", f"{scope}split()"] * 6) for scope in ("path::", ""))
    assert verdict(clang, gcc) == "known"
    assert set(filing_keys(clang, Description(), RULES)) & set(filing_keys(gcc, Description(), RULES))


def test_a_runtime_that_explains_its_standard_words_reports_the_same_bug():
    old = failure("jvm", "exception", "java.lang.NullPointerException", ("a.Scope.findName", "a.Binder.bindCall"))
    assert verdict(old, replace(old, message=f'{old.message}: Cannot read field "next"')) == "known"


def test_what_only_one_report_shows_gets_no_row():
    full = assertion(SPECIFIC, "placeTile()", "placeAll()", at="@ Place.cpp:9", test="place.mlir")
    assert [row.note for row in compare(full, assertion(SPECIFIC), RULES).rows] == ["kind", "message: same"]
    rows = compare(full, segfault("placeTile()", "placeAll()"), RULES).rows
    assert [row.note for row in rows] == ["kind", "frame", "frame"]
