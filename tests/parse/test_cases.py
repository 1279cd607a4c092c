"""The labelled cases of tests/cases/wild, one for each kind of text that was once read wrongly."""

import json
from typing import get_args

import pytest

from bot.config.values import Tool
from bot.model.classes import FrameRules
from bot.model.culprit import culprit
from bot.parse import find_failures
from bot.parse.formats.fatal_line import FATAL_LINES
from tests.parse.texts import CASES, text_of

WILD = {path.name: path for path in CASES if path.parent.name == "wild" and path.suffix != ".xml"}
LABELS = [json.loads(line) for line in next(iter(WILD.values())).with_name("cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", [case for case in LABELS if case["file"] in WILD], ids=lambda case: case["file"])
def test_case_reads_as_labelled(case):
    for failure, label in zip(find_failures(text_of(WILD[case["file"]])), case["expect"], strict=True):
        assert (failure.tool, failure.kind) == (label.get("tool", failure.tool), label.get("kind", failure.kind))
        assert label.get("message", "") in failure.message
        assert label.get("test", "") in (failure.test or "")
        functions = (frame.function or "" for stack in failure.stacks[:1] for frame in stack.frames)
        assert all(any(piece in function for function in functions) for piece in label.get("frames", ()))
        assert any(piece in (culprit(failure, FrameRules()) or "") for piece in label.get("culprit", [""]))


def test_config_can_name_every_tool_of_the_general_reader():
    assert {row.tool for row in FATAL_LINES} <= set(get_args(Tool))
