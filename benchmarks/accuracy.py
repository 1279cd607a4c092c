"""Scores `scan` and `group` on the labelled cases in tests/cases: python -m benchmarks.accuracy [--verbose]."""

from __future__ import annotations

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
DEJACRASH = [sys.executable, "-c", "from bot.runners.cli.main import main; main()"]
FIGURES = {
    "noticed": "texts with a failure in which one is found",
    "read": "failures found with the right tool, kind, message, frames and test",
    "culprit": "failures whose culprit is right",
    "no-extras": "texts with a failure in which nothing more is found",
    "silent": "texts without a failure in which nothing is found",
    "reproducer": "issue bodies whose missing parts are named exactly",
    "precision": "'known' links that point at the same bug",
    "precision-any": "best links, 'known' or 'related', that point at the same bug",
    "recall": "repeat reports with a right 'known' link",
    "recall-any": "repeat reports whose best link, 'known' or 'related', is right",
}


class Tally:
    def __init__(self, verbose: bool) -> None:
        self.right: Counter[str] = Counter()
        self.total: Counter[str] = Counter()
        self.verbose = verbose

    def add(self, figure: str, right: bool, note: str) -> None:
        self.right[figure] += right
        self.total[figure] += 1
        if self.verbose and not right:
            print(f"{figure}: {note}")


def run(verb: str, files: list[Path]) -> list[Json]:
    """One result per file. The files get neutral names, so that a name gives nothing away."""
    with tempfile.TemporaryDirectory() as folder:
        copies = [str(shutil.copy(file, f"{folder}/{number}.txt")) for number, file in enumerate(files)]
        done = subprocess.run([*DEJACRASH, verb, "--json", *copies], capture_output=True, text=True, check=False)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    if [result["file"] for result in results] != copies:
        raise SystemExit(f"{verb} printed {len(results)} lines for {len(files)} files\n{done.stderr[-2000:]}")
    return results


def squeeze(text: str | None) -> str:
    return " ".join((text or "").split())


def is_name(culprit: str) -> bool:
    return "\n" not in culprit and len(culprit) <= 200


def reads(finding: Json, label: Json) -> bool:
    stacks = finding.get("stacks") or [{"frames": []}]
    functions = iter(frame.get("function") or "" for frame in stacks[0]["frames"])
    return (
        label.get("tool") in (None, finding.get("tool"))
        and label.get("kind") in (None, finding.get("kind"))
        and len(finding.get("message") or "") <= 2000
        and squeeze(label.get("message")) in squeeze(finding.get("message"))
        and label.get("test", "") in (finding.get("test") or "")
        and all(any(piece in function for function in functions) for piece in label.get("frames", []))
    )


def score_reading(tally: Tally, case: Json, result: Json) -> None:
    name, findings = case["name"], result["findings"]
    seen = [(f.get("tool"), f.get("kind"), squeeze(f.get("message"))[:60], f.get("culprit")) for f in findings]
    if not case["expect"]:
        tally.add("silent", not findings, f"{name}: found {seen}")
        return
    tally.add("noticed", bool(findings), name)
    tally.add("no-extras", case.get("more", False) or len(findings) <= len(case["expect"]), f"{name}: found {seen}")
    free = list(findings)
    for label in case["expect"]:
        match = next((finding for finding in free if reads(finding, label)), None)
        tally.add("read", match is not None, f"{name}: wanted {label}, found {seen}")
        if match:
            free.remove(match)
        if "culprit" in label:
            named = [finding.get("culprit") or "" for finding in ([match] if match else free)]
            right = any(piece in culprit for piece in label["culprit"] for culprit in named if is_name(culprit))
            tally.add("culprit", right, f"{name}: wanted {label['culprit']}, found {named}")
    if "missing" in case:
        missing = result.get("reproducer", {}).get("missing")
        right = missing is not None and set(missing) == set(case["missing"])
        tally.add("reproducer", right, f"{name}: wanted {case['missing']}, found {missing}")


def score_grouping(tally: Tally, cases: list[Json], seed: int) -> None:
    """Reports arrive one by one, in a shuffled order, and each may be linked to an earlier one."""
    cases = random.Random(seed).sample(cases, len(cases))
    results = run("group", [case["path"] for case in cases])
    earlier: dict[str, Json] = {}
    for case, result in zip(cases, results, strict=True):
        best = next((finding["matches"][0] for finding in result["findings"] if finding.get("matches")), None)
        target = earlier.get(best["ref"]) if best else None
        right, known = bool(target and target["bug"] == case["bug"]), bool(best and best["confidence"] == "known")
        note = f"{case['name']} ({case['bug']}) -> {target and (target['name'], target['bug'])} {best}"
        if best:
            tally.add("precision-any", right, note)
        if known:
            tally.add("precision", right, note)
        if any(other["bug"] == case["bug"] for other in earlier.values()):
            tally.add("recall", right and known, note)
            tally.add("recall-any", right, note)
        earlier[result["file"]] = case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=CASES, help="another folder of labelled cases")
    parser.add_argument("--only", default="", help="folders, separated by commas")
    parser.add_argument("--verbose", action="store_true", help="print every miss")
    parser.add_argument("--json", action="store_true", help="print {figure: [right, total]}")
    options = parser.parse_args()
    tally = Tally(options.verbose)
    for labels in sorted(options.root.glob("*/cases.jsonl")):
        if options.only and labels.parent.name not in options.only.split(","):
            continue
        cases = [json.loads(line) for line in labels.read_text().splitlines() if line.strip()]
        for case in cases:
            case.update(path=labels.parent / case["file"], name=f"{labels.parent.name}/{case['file']}")
        for case, result in zip(cases, run("scan", [c["path"] for c in cases]), strict=True):
            score_reading(tally, case, result)
        if grouped := [case for case in cases if "bug" in case]:
            for seed in range(3):
                score_grouping(tally, grouped, seed)
    figures = {figure: [tally.right[figure], tally.total[figure]] for figure in FIGURES if tally.total[figure]}
    if options.json:
        print(json.dumps(figures))
        return
    for figure, (right, total) in figures.items():
        print(f"{figure:<14}{right / total:7.1%} {right:>4}/{total:<4} {FIGURES[figure]}")


if __name__ == "__main__":
    main()
