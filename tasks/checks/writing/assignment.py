"""Who decides each rule under a config, and how the judged rules are grouped into calls."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from itemlint.config.models import ModelConfig
from itemlint.config.root import Config
from itemlint.config.writing import AUTO, FIRST_JUDGE, Needs, Rule
from itemlint.finding import CODE
from itemlint.item import Item


@dataclass(frozen=True)
class Assignment:
    """Each rule is in exactly one of `code`, `judges` and `nobody`."""

    rules: Mapping[str, Rule]
    code: list[str]
    judges: dict[str, list[ModelConfig]]
    nobody: dict[str, str]
    """The rules that nobody decides, each with how to turn it on."""


@dataclass(frozen=True)
class Call:
    judge: ModelConfig
    rule_ids: tuple[str, ...]


def assign(config: Config) -> Assignment:
    assignment = Assignment(config.writing.rulebook(), [], {}, {})
    for rule_id, rule in assignment.rules.items():
        names = _deciders(rule, config)
        if not rule.enabled:
            assignment.nobody[rule_id] = f"Turned off by writing.rules.{rule_id}.enabled."
        elif names == [CODE] and rule.code:
            assignment.code.append(rule_id)
        elif names == [CODE]:
            assignment.nobody[rule_id] = "Needs a judge: pass --judge MODEL, and unset writing.decided_by."
        elif judges := [judge for name in names if (judge := config.judge(None if name == FIRST_JUDGE else name))]:
            assignment.judges[rule_id] = judges
        else:
            assignment.nobody[rule_id] = "Needs a judge: pass --judge MODEL."
    return assignment


def _deciders(rule: Rule, config: Config) -> list[str]:
    names = rule.decided_by or config.writing.decided_by
    if not rule.fails_when:
        return [CODE]
    if names != [AUTO]:
        return names
    trusted = rule.code == "strong" or (rule.code == "fair" and not config.judges)
    return [CODE if trusted else FIRST_JUDGE]


def calls(config: Config) -> list[Call]:
    """The calls that an item with choices and one key takes."""
    group_of = {rule_id: n for n, group in enumerate(config.writing.groups) for rule_id in group}
    shared: dict[tuple[str, int | None], list[str]] = defaultdict(list)
    for rule_id, judges in assign(config).judges.items():
        for judge in judges:
            shared[judge.name, group_of.get(rule_id)].append(rule_id)

    by_name = {judge.name: judge for judge in config.judges}
    planned = []
    for (name, group), rule_ids in shared.items():
        size = (group is None and config.writing.rules_per_call) or len(rule_ids)
        planned += [Call(by_name[name], tuple(rule_ids[i : i + size])) for i in range(0, len(rule_ids), size)]
    return planned


def obstacle(needs: Needs, item: Item) -> str | None:
    """Why a rule does not apply to the item, if it does not."""
    if needs != "stem" and not item.choices:
        return "The rule is about choices, and the item has none."
    if needs == "key" and item.key is None:
        return "The rule needs an item with exactly one key."
    return None
