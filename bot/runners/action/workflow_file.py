"""The text of the workflow that `dejacrash init` writes."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from importlib.resources import files

import yaml

# A workflow with none of these builds no commit of its own.
_BUILDING = {"push", "pull_request", "pull_request_target", "merge_group", "schedule", "workflow_dispatch"}


def name_if_it_builds(content: bytes, path: str) -> str | None:
    """What `workflow_run` calls the workflow. Raises ValueError for a file that is none."""
    try:
        # This loader keeps every scalar as text, as GitHub does with `on` and with a name such as 3.10.
        workflow = yaml.load(content, yaml.BaseLoader)
    except yaml.YAMLError:
        raise ValueError("it is not valid YAML") from None
    if not isinstance(workflow, dict) or not (triggers := workflow.get("on")):
        raise ValueError("it has no `on`")
    builds = _BUILDING.intersection([triggers] if isinstance(triggers, str) else map(str, triggers))
    return str(workflow.get("name") or path) if builds else None


def workflow_text(uses: str, names: Sequence[str], minute: int) -> str:
    # `workflows` takes patterns, and one such as C++ keeps the whole file from running.
    patterns = [re.sub(r"[*?+\[\]!\\]", r"\\\g<0>", name) for name in names]
    listed = "".join(f"      - {json.dumps(pattern, ensure_ascii=False)}\n" for pattern in patterns)
    workflow_run = f"  workflow_run:\n    types: [completed]\n    workflows:\n{listed}" if names else ""
    template = files(__package__).joinpath("workflow.yml.in").read_text("utf-8")
    return template.replace("@MINUTE@", str(minute)).replace("@USES@", uses).replace("@WORKFLOW_RUN@\n", workflow_run)
