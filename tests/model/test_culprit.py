import pytest

from bot.model.classes import FrameRules
from bot.model.culprit import culprit, title
from tests.match.reports import CAST, RULES, SPECIFIC, assertion, failure, overflow, segfault


def test_the_culprit_is_the_first_own_frame():
    crash = overflow("__asan_memcpy", "db::Page::getRows() @ page.h:6", "db::Cursor::advance(int)", "main")
    assert culprit(crash, RULES) == "db::Cursor::advance"
    assert culprit(crash, FrameRules(exclude=("*::Cursor::*",))) == "db::Page::getRows"


@pytest.mark.parametrize(
    "helpers",
    [
        ["db::Reader::readBytes(void*) @ reader.cpp:4", "db::Reader::readWord() @ reader.cpp:9"],
        [
            "abort",
            "db::checkFailed()",
            "db::Vector::verifySelection() @ vector.cpp:4",
            "db::Vector::fetch() @ vector.cpp:7",
        ],
        ["dump_state", "on_fatal_signal_handler"],
        ["db::Error::Error(char const*)"],
        ["db_dbg_assertion_failed"],
    ],
)
def test_behind_a_helper_it_is_the_caller(helpers):
    assert culprit(overflow(*helpers, "db::probe()", "db::run()", "main"), RULES) == "db::probe"


@pytest.mark.parametrize(
    "function",
    [
        "db::FooterReader::readMagic",
        "db::Reader::decodeHeader",
        "Sema::CheckStaticAssert",
        "lowerAssert",
        "handle_mm_fault",
    ],
)
def test_a_name_that_only_resembles_a_helpers_is_the_culprit(function):
    assert culprit(overflow(f"{function}() @ a.cpp:3", "db::run()", "main"), RULES) == function


def test_without_a_stack_it_is_the_function_that_the_message_names():
    assert culprit(assertion(SPECIFIC, at="void sched::place(Tile&) @ place.cpp:9"), RULES) == "sched::place"


def test_a_cast_that_the_message_names_is_no_culprit():
    assert culprit(assertion(CAST, at="To *llvm::cast(From *) @ Casting.h:5"), RULES) is None


def test_the_named_function_comes_first_where_the_stack_has_it_inlined():
    crash = assertion(SPECIFIC, "abort", "sched::run()", at="void sched::place(Tile&) @ place.cpp:9")
    assert culprit(crash, RULES) == "sched::place"


@pytest.mark.parametrize("checker", ["sched::Tile::Tile(int)", "sched::Tile::getBank(int)"])
def test_an_assertion_in_a_constructor_or_a_getter_blames_its_caller_if_one_shows(checker):
    at = f"{checker} @ tile.cpp:9"
    assert culprit(assertion(SPECIFIC, "abort", checker, "sched::place()", at=at), RULES) == "sched::place"
    assert culprit(assertion(SPECIFIC, "abort", "sched::place()", at=at), RULES) == "sched::place"
    assert culprit(assertion(SPECIFIC, "abort", checker, "main", at=at), RULES) == checker.partition("(")[0]


def test_a_helper_that_the_tracker_taught_is_never_the_culprit():
    at = "void sched::verify() @ verify.cpp:9"
    assert culprit(assertion(SPECIFIC, "sched::verify()", "sched::place()", at=at), RULES, {"verify"}) == "sched::place"
    assert culprit(assertion(SPECIFIC, at=at), RULES, {"verify"}) is None


def test_a_cold_part_under_abort_counts_only_if_its_caller_has_a_name():
    assert culprit(segfault("abort", "net::sendAll() (.cold)", "net::flush()"), RULES) == "net::sendAll"
    assert culprit(segfault("abort", "net::sendAll() (.cold)", "?", "sched::place()"), RULES) == "sched::place"


def test_in_a_recursion_it_is_a_member_of_the_cycle():
    assert culprit(segfault("Scope::lookupLocal()", *["expand()", "resolve()"] * 5), RULES) == "expand"


def test_a_crash_under_a_short_recursion_is_not_an_overflow():
    assert culprit(segfault("Scope::lookupLocal()", *["walk()"] * 4, "main"), RULES) == "Scope::lookupLocal"


def test_the_entry_of_a_library_without_symbols_is_no_culprit():
    assert culprit(segfault(*["?"] * 20, "compilerRunMain"), RULES) is None


def test_a_title_says_what_and_where():
    assert title(overflow("gif::expandRow(int)"), RULES) == "heap-buffer-overflow in gif::expandRow"
    assert title(assertion("n > 0", at="@ src/pool.c:4"), RULES) == "Assertion `n > 0` failed in pool.c"
    assert title(failure("test", "failed-test", test="Pool.Drains"), RULES) == "failed-test in Pool.Drains"


def test_a_title_is_one_short_printable_line():
    line = title(failure("rust", "panic", "first\n\x1b[31msecond " + "x" * 5000, ["a::" * 500 + "b"]), RULES)
    assert line.isprintable()
    assert len(line) <= 256
