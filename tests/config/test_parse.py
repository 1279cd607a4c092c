"""Reading the config file, as people really write and save it."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config import Config, ConfigError, Problem, parse_config
from bot.model.classes import FrameRules

DOCS = (Path(__file__).parents[2] / "docs" / "config.md").read_text("utf-8")
EXAMPLE = re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1]


def problems(text):
    with pytest.raises(ConfigError) as raised:
        parse_config(text)
    return raised.value.problems


def test_the_documented_example_is_read():
    config = parse_config(EXAMPLE)
    assert config.upstreams[0].repo == "python/cpython"
    assert [rule.issue for rule in config.known] == ["#12", "https://tracker.example.org/481"]
    assert config.frame_rules == FrameRules(("acme::util::*",), ("acme::util::Arena::*",))
    assert config.areas[0].mention == ("@acme/bytecode",)


def test_the_docs_name_every_key():
    schema = Config.model_json_schema()
    keys = {key for model in (schema, *schema["$defs"].values()) for key in model.get("properties", ())}
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.\[]", DOCS)] == []


@pytest.mark.parametrize("text", ["", b"", "# nothing yet\n", "---\n", "{}", "frames:\nknown:\nwatch: ~\ndry_run:"])
def test_an_empty_file_or_section_means_the_defaults(text):
    config = parse_config(text)
    assert config == Config()
    assert (config.watch, config.submodules) == (("issues", "comments", "checks", "diffs"), ("*",))


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        "\ufeff" + EXAMPLE,
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace(" ", "\xa0").encode(),
    ],
    ids=["bom", "utf-16", "bom-in-text", "crlf", "no-break-spaces"],
)
def test_the_way_a_file_is_saved_changes_nothing(saved):
    assert parse_config(saved) == parse_config(EXAMPLE)


def test_one_value_stands_for_a_list_and_a_name_for_an_upstream():
    short = parse_config("watch: issues\nupstreams: python/cpython\nknown: {issue: 12, match: {frames: f}}")
    long = "watch: [issues]\nupstreams: [{repo: python/cpython}]\nknown: [{issue: '#12', match: {frames: [f]}}]"
    assert short == parse_config(long)


def test_text_is_not_taken_for_a_switch_or_a_number():
    config = parse_config("labels: {crash: no}\nchecks: {ignore: [3.10, 2024-01-01]}\ndry_run: yes")
    assert (config.labels.crash, config.checks.ignore, config.dry_run) == ("no", ("3.10", "2024-01-01"), True)


def test_null_turns_a_label_off():
    config = parse_config("labels: {crash: null}\nreproducer: {label: ~}")
    assert (config.labels.crash, config.reproducer.label) == (None, None)


def test_anchors_and_merges_work():
    config = parse_config("areas:\n- &first {paths: [a], labels: [x]}\n- <<: *first\n  paths: [b]")
    assert (config.areas[1].paths, config.areas[1].labels) == (("b",), ("x",))


@pytest.mark.parametrize(
    ("text", "line", "key", "nearest"),
    [
        ("dry_run: true\nupstraems: []", 2, "upstraems", "upstreams"),
        ("dry-run: true", 1, "dry-run", "dry_run"),
        ("Frames: {}", 1, "Frames", "frames"),
        ("frames:\nlimit: 3", 2, "limit", "frames.limit"),
        ("known:\n  - issue: '#1'\n    mach: {tool: asan}", 3, "known[0].mach", "match"),
        ("watch:\n  - issues\n  - comment", 3, "watch[1]", "comments"),
        ("tools: {ignore: ASan}", 1, "tools.ignore[0]", "asan"),
    ],
)
def test_a_typo_gets_its_line_and_the_nearest_right_word(text, line, key, nearest):
    assert [(problem.line, problem.key, problem.nearest) for problem in problems(text)] == [(line, key, nearest)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("watch: [issues]\ndry_run: true\nwatch: []", 3, "given twice"),
        ("known:\n  - issue: #12\n    match: {tool: asan}", 2, "# starts a comment"),
        ("known:\n  - issue: 1\n    note: See #13 first\n    match: {tool: asan}", 3, "# starts a comment"),
        ("```yaml\ndry_run: true\n```", 1, "Markdown fence"),
        ("frames:\n\tlimit: 3", 2, "tab"),
        ("submodules: [*]", 1, "needs quotes"),
        ("areas:\n- paths: [a]\n  mention: @acme/team", 3, "needs quotes"),
        ("areas:\n- paths:\n  - a\n  - !b c", 4, "needs quotes"),
        ("reproducer: {label: [unclosed\n\n\n", 1, "lacks a comma or its ]"),
        ("labels:\n  crash: 'open\n\n", 2, "never closed"),
        ("dry_run: true\n  watch: []", 2, "indentation"),
        ("dry_run:true", 1, "key: value"),
        ("- a", 1, "section of keys"),
        ("dry_run: true\n---\nwatch: []", 2, "more than one"),
        ("dry_run: perhaps", 1, "true or false"),
        ("frames: {limit: 0}", 1, "at least 1"),
        ("frames:\n  exclude: [‘acme::*’]", 2, "typographic"),
        ("watch: []\nlabels: {crash: caf\xe9}".encode("latin-1"), 2, "UTF-8"),
        ("upstreams: [https://github.com/python/cpython]", 1, "owner/name"),
        ("upstreams: [acme/..]", 1, "owner/name"),
        ("known: [{issue: abc1234, match: {tool: asan}}]", 1, "must be an issue"),
        ("known: [{issue: 'javascript:x', match: {tool: asan}}]", 1, "must be an issue"),
        ("known: [{issue: 1}]", 1, "required"),
        ("known: [{issue: 1, match: {}}]", 1, "every failure"),
        ("known: [{issue: 1, match: {message: '*'}}]", 1, "every failure"),
        ("known: [{issue: 1, match: {log: full, tool: asan}}]", 1, "cannot be combined"),
        ("areas: [{paths: []}]", 1, "empty"),
        ("areas: [{paths: ['lib\\x']}]", 1, "must use /"),
        ("areas: [{paths: a, mention: '@ann [x](//example.org)'}]", 1, "@user"),
        ("areas: [{paths: a, mention: ann}]", 1, "@user"),
        ("areas: [{paths: a, labels: '<img>'}]", 1, "must be a label"),
        ('labels: {crash: "a\\nb"}', 1, "must be a label"),
        ("labels: {crash: ..}", 1, "must be a label"),
        ("labels: {crash: false}", 1, "null"),
        ("ignore_users: ann, bob", 1, "GitHub account"),
    ],
)
def test_a_fault_gets_its_line_and_cause(text, line, cause):
    [problem] = problems(text)
    assert problem.line == line
    assert cause in problem.cause


def test_every_problem_is_reported_in_the_order_of_the_file():
    with pytest.raises(ConfigError) as raised:
        parse_config("areas: [{}]\nwach: []")
    assert (
        str(raised.value)
        == "line 1: areas[0].paths: this key is required\nline 2: wach: unknown key (did you mean watch?)"
    )


@pytest.mark.parametrize(
    "text", ["zebra: 1", "watch: zebra", "watch: *zebra", "watch: !zebra x", 'a: "\\zebra', "zebra"]
)
def test_a_cause_holds_no_text_from_the_file(text):
    assert not any("zebra" in f"{problem.cause} {problem.nearest}" for problem in problems(text))


def test_a_key_cannot_drive_the_terminal():
    assert problems('"\\e[2J": 1')[0].key == "\\x1b[2J"


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
        "watch: &loop [*loop]",
        "frames: &loop {<<: *loop}",
        "watch: " + "[" * 600,
    ],
    ids=["aliases", "cycle", "merge-cycle", "nesting"],
)
def test_a_file_that_would_never_end_is_refused(text):
    assert "too deeply" in problems(text)[0].cause


def test_an_enormous_file_is_refused():
    assert problems("#" * 300_000) == (Problem(None, "", "the file is larger than 256 KB"),)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 30), st.text("[]{}:,-#&*!|>'\"?\\ \n\tx1é\0", max_size=4))
def test_any_damage_gives_a_config_or_a_problem(start, length, insert):
    try:
        assert isinstance(parse_config(EXAMPLE[:start] + insert + EXAMPLE[start + length :]), Config)
    except ConfigError as error:
        assert error.problems
