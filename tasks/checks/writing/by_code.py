"""The writing rules that code decides, and the word `unchecked` on those that nobody does."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, get_args

from itemlint.config.root import Config
from itemlint.config.writing import Needs, Rule
from itemlint.finding import Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.writing import combinations, cue_rules, forms, negatives, ordering, stem_rules, terms
from itemlint.tasks.checks.writing.assignment import Assignment, assign, obstacle
from itemlint.tasks.checks.writing.wording import Wording, quote
from itemlint.tasks.text.language import mostly_english

CodeRule = Callable[[Wording], str | None]
"""Returns its evidence where the item fails."""

IN_CODE: dict[str, CodeRule] = {
    "focused_stem": stem_rules.focused_stem,
    "problem_in_stem": stem_rules.problem_in_stem,
    "clear_language": stem_rules.clear_language,
    "avoid_negatives": negatives.avoid_negatives,
    "no_fill_in_blank": stem_rules.no_fill_in_blank,
    "grammatical_consistency": forms.grammatical_consistency,
    "no_logical_cues": forms.no_logical_cues,
    "avoid_repetition": cue_rules.avoid_repetition,
    "no_convergence_cues": cue_rules.no_convergence_cues,
    "equal_length_options": cue_rules.equal_length_options,
    "ordered_options": ordering.ordered_options,
    "no_absolute_terms": terms.no_absolute_terms,
    "no_vague_terms": terms.no_vague_terms,
    "avoid_k_type": combinations.avoid_k_type,
    "no_all_of_the_above": combinations.no_all_of_the_above,
    "no_none_of_the_above": combinations.no_none_of_the_above,
}
ENGLISH_ONLY = IN_CODE.keys() - {"no_fill_in_blank", "equal_length_options"}
NOT_ENGLISH = "Code checks this rule in English only. Pass --judge MODEL and set writing.decided_by to judge."

_NEEDS: tuple[Needs, ...] = get_args(Needs)


class _Step(NamedTuple):
    rule_id: str
    needs: Needs
    fails: CodeRule | None
    hint: str | None
    """Set where nobody decides the rule."""
    advisory: bool = False


def check_in_code(context: Context) -> Outcome:
    return Outcome(_all_findings(context.benchmark.items, list(_steps(assign(context.config)))))


def _all_findings(items: Sequence[Item], steps: list[_Step]) -> Iterator[Finding]:
    """An item too short to show its language is taken to be in that of the others."""
    signs, unsure = [], []
    for item in items:
        wording = Wording(item)
        signs.append(wording.english)
        if wording.english is None:
            unsure.append(wording)
        else:
            yield from _findings(wording, wording.english, steps)

    english = mostly_english(signs)
    for wording in unsure:
        yield from _findings(wording, english, steps)


def _steps(assignment: Assignment) -> Iterator[_Step]:
    for rule_id, rule in assignment.rules.items():
        fails = IN_CODE.get(rule_id) or partial(_matches_pattern, rule)
        if rule_id in assignment.nobody:
            yield _Step(rule_id, rule.needs, None, assignment.nobody[rule_id])
        elif rule.code:
            yield _Step(rule_id, rule.needs, fails, None, advisory=rule_id in assignment.judges)


def _findings(wording: Wording, english: bool, steps: list[_Step]) -> Iterator[Finding]:
    item_id = wording.item.item_id
    obstacles = {needs: obstacle(needs, wording.item) for needs in _NEEDS}
    for rule_id, needs, fails, hint, advisory in steps:
        why = obstacles[needs] or hint or (None if english or rule_id not in ENGLISH_ONLY else NOT_ENGLISH)
        if fails and not why:
            evidence = fails(wording)
            yield Finding(item_id, rule_id, "flagged" if evidence else "clear", evidence, advisory=advisory)
        elif not advisory:
            yield Finding(item_id, rule_id, "unchecked", why)


def _matches_pattern(rule: Rule, wording: Wording) -> str | None:
    item = wording.item
    if rule.stem_pattern and (found := re.search(rule.stem_pattern, item.question)):
        return f"The stem has {quote(found[0])}"
    for choice in item.choices:
        if rule.choice_pattern and (found := re.search(rule.choice_pattern, choice)):
            return f"A choice has {quote(found[0])}: {quote(choice)}"
    return None


def _ids(config: Config) -> list[str]:
    assignment = assign(config)
    return [*assignment.code, *assignment.nobody]


CHECK = Check("writing_code", "writing", check_in_code, ids=_ids)
