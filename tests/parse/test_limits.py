"""Past a limit the reading goes on, and says what it left out."""

from functools import partial

from bot.parse import limits, read_stream
from tests.parse.texts import assertion, dump, overflow


def read(text):
    return read_stream([text.encode()])


def test_ordinary_report_leaves_nothing_out():
    assert read(overflow()).omitted == ()


def test_long_line_keeps_both_ends():
    reading = read(overflow("read" + "x" * limits.LINE_LENGTH))
    frame = reading.failures[0].stacks[0].frames[0]
    assert frame.function.startswith("codec::read") and frame.file == "/src/reader.cpp"
    assert reading.omitted == (limits.LONG_LINE,)


def test_long_message_keeps_its_explanation():
    reading = read(assertion("a && " * 1000 + '"no terminator"'))
    message = reading.failures[0].message
    assert len(message) == limits.MESSAGE_LENGTH and message.endswith('"no terminator"')
    assert reading.omitted == (limits.LONG_MESSAGE,)


def test_deep_stack_keeps_its_innermost_frames():
    reading = read(dump(*(f"f{depth}()" for depth in range(limits.FRAMES + 200))))
    (failure,) = reading.failures
    assert (len(failure.stacks[0].frames), failure.stacks[0].frames[1].function) == (limits.FRAMES, "f0()")
    assert reading.omitted == (limits.DEEP_STACK,)


def test_failures_past_the_limit_are_counted(monkeypatch):
    monkeypatch.setattr(limits, "FAILURES", 3)
    reading = read("".join(assertion(f"check{number}") for number in range(5)))
    assert [failure.message for failure in reading.failures] == ["check0", "check1", "check2"]
    assert reading.omitted == ("2 failures after the first 3 were left out.",)


def test_endless_reports_end_the_reading(monkeypatch):
    monkeypatch.setattr(limits, "ParseBudget", partial(limits.ParseBudget, effort=4_000_000))
    reading = read_stream(iter(lambda: overflow().encode(), None))
    assert len(reading.failures) == 1
    assert reading.omitted[-1].startswith("Failures after line ")


def test_hostile_symbol_stays_mangled():
    symbol = "_Z1f" + "P" * limits.SYMBOL_LENGTH + "i"
    reading = read(dump(symbol))
    assert reading.failures[0].stacks[0].frames[1].function == symbol
    assert reading.omitted == (limits.MANY_SYMBOLS,)
