"""The warning for a judge that is also among the ranked models."""

import re

from itemlint.config.root import Config
from itemlint.tasks.text.normalize import words
from itemlint.tasks.warehouse.workspace import Workspace

_RELEASE = re.compile(r"(?:[-_@:](?:20\d\d-?\d\d-?\d\d|\d{3,4}|latest|preview|v\d+:\d+))+$")


def self_judging(workspace: Workspace, config: Config) -> list[str]:
    """Call it once the marts are built."""
    ranked = workspace.query("select model from model_coverage where ranked order by model")["model"]
    asked = set(workspace.query("select distinct model from calls")["model"])
    behind = {model.name: model.model for model in config.models}
    return [
        f"The judge {judge.name} looks to be the ranked model {name}. A judge may favour the items that it gets "
        "right, so read that model's rank without the flagged items with care, or choose another judge."
        for judge in config.judges
        for name in ranked
        if judge.name in asked and (judge.name == name or same_model(judge.model, behind.get(name, name)))
    ]


def same_model(one: str, other: str) -> bool:
    """Whether names differ only in provider, punctuation and release: openai/gpt-4o, openai_gpt-4o-2024-05-13."""
    short, long = sorted((words(_RELEASE.sub("", name.rpartition("/")[2])) for name in (one, other)), key=len)
    # What is left over is a provider, as in meta_llama-3 or us.anthropic.claude-3.
    return bool(short) and any("".join(long[skip:]) == "".join(short) for skip in range(3))
