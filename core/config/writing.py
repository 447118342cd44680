"""The `writing:` section, and the built-in rules that it amends."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, Field, model_validator

from itemlint.config.base import OneOrMany, Section, suggest
from itemlint.finding import CODE, FAMILIES

AUTO = "auto"
FIRST_JUDGE = "judge"

Needs = Literal["stem", "choices", "key"]


def _deciders(names: list[str]) -> list[str]:
    if len(names) > 1 and {AUTO, CODE, FIRST_JUDGE} & set(names):
        raise ValueError(f"a panel lists judges by name; {AUTO}, {CODE} and {FIRST_JUDGE} stand alone")
    if len(set(names)) < len(names):
        raise ValueError("a panel names a judge twice")
    return names


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Deciders = Annotated[OneOrMany[str], AfterValidator(_deciders)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_pattern)]


class RuleConfig(Section):
    enabled: bool = True
    """`false` turns the rule off. Its findings are then `unchecked`."""
    decided_by: Deciders = Field(default=[])
    """As `writing.decided_by`, for this rule."""
    fails_when: str | None = Field(default=None, min_length=1)
    """For a judge: the end of the sentence "The item fails when ..."."""
    passes_when: str | None = None
    """For a judge: what looks like a failure and is none."""
    examples: dict[Literal["fails", "passes"], str] = Field(default={})
    """For a judge: an item that `fails` and one that `passes`. Shown in calls that cover few rules."""
    needs: Needs | None = None
    """What an item must have for the rule to apply: a `stem`, `choices`, or choices and a single `key`.
    A rule of your own needs a stem by default."""
    stem_pattern: Pattern | None = None
    """For a rule of your own, in code: a regular expression that fails the item where it is found in the stem."""
    choice_pattern: Pattern | None = None
    """The same, for any choice."""


class Rule(RuleConfig):
    """A rule as it applies in a run: the built-in one with the config's changes, or the user's own."""

    needs: Needs = "stem"
    code: Literal["strong", "fair"] | None = None
    """How far its check in code is trusted, where it has one. configs/rules.yaml explains the grades."""


@cache
def builtin_rules() -> Mapping[str, Rule]:
    entries = yaml.safe_load((files("itemlint.configs") / "rules.yaml").read_text("utf-8"))
    return {rule_id: Rule(**entry) for rule_id, entry in entries.items()}


class WritingConfig(Section):
    """The item-writing rules, and who decides each."""

    decided_by: Deciders = Field(default=[AUTO], min_length=1)
    """`code`, `judge` (the first one), a judge's name, or a list of names that decide by majority. With `auto`,
    code decides the rules that it is strong on and the first judge the rest. With no judge, code takes on more."""
    rules: dict[str, RuleConfig] = Field(default={})
    """Changes to built-in rules, and rules of your own, by id."""
    groups: list[list[str]] = Field(default=[])
    """Lists of rules. Each list is put to a judge in a call of its own."""
    rules_per_call: int | None = Field(default=None, ge=1)
    """The most rules in one call, among those in no group. By default they all share one."""

    def rulebook(self) -> dict[str, Rule]:
        """Every rule by its id: the built-in ones, then the user's. Rules that are turned off are included."""
        book = dict(builtin_rules())
        for rule_id, given in self.rules.items():
            own = Rule(code="strong" if given.stem_pattern or given.choice_pattern else None)
            book[rule_id] = book.get(rule_id, own).model_copy(update=given.model_dump(exclude_defaults=True))
        return book

    def judge_names(self) -> list[str]:
        named = self.decided_by + [name for rule in self.rules.values() for name in rule.decided_by]
        return [name for name in named if name not in (AUTO, CODE, FIRST_JUDGE)]

    @model_validator(mode="after")
    def _rules_can_be_decided(self) -> Self:
        book = self.rulebook()
        for rule_id in self.rules:
            rule = book[rule_id]
            if rule_id not in builtin_rules():
                _check_own_rule(rule_id, rule)
            elif rule.stem_pattern or rule.choice_pattern:
                raise ValueError(f"{rule_id} is built in and takes no pattern; turn it off and add your own rule")
            if rule.decided_by == [CODE] and not rule.code:
                raise ValueError(f"{rule_id} has no check in code; leave it to a judge")
            if rule.decided_by not in ([], [AUTO], [CODE]) and not rule.fails_when:
                raise ValueError(f"a judge can decide {rule_id} only if it has `fails_when`")
        return self

    @model_validator(mode="after")
    def _groups_hold_known_rules_once(self) -> Self:
        known = list(self.rulebook())
        for rule_id, count in Counter(rule_id for group in self.groups for rule_id in group).items():
            if rule_id not in known:
                raise ValueError(f"unknown rule '{rule_id}' in groups; {suggest(rule_id, known)}")
            if count > 1:
                raise ValueError(f"{rule_id} is in groups {count} times; keep one")
        return self


def _check_own_rule(rule_id: str, rule: Rule) -> None:
    if not (rule.fails_when or rule.code):
        raise ValueError(
            f"unknown rule '{rule_id}': a rule of your own needs `fails_when`, `stem_pattern` or `choice_pattern`. "
            f"For a built-in one, {suggest(rule_id, list(builtin_rules()))}"
        )
    if not re.fullmatch(r"[a-z][a-z0-9_]*", rule_id) or rule_id in (*FAMILIES, "any", "pooled"):
        raise ValueError(f"'{rule_id}' cannot be a rule's id; use lower_snake_case, and not the name of a flaw")
