"""The writing rules that code decides, and the word `unchecked` on those that nobody does."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from itemlint.config.root import Config
from itemlint.config.writing import Rule
from itemlint.finding import Finding, Status
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.writing import choice_rules, cue_rules, ordering, stem_rules
from itemlint.tasks.checks.writing.assignment import assign, obstacle
from itemlint.tasks.checks.writing.wording import Wording, quote
from itemlint.tasks.text.language import is_english

CodeRule = Callable[[Wording], str | None]
"""Returns its evidence where the item fails."""

IN_CODE: dict[str, CodeRule] = {
    "focused_stem": stem_rules.focused_stem,
    "problem_in_stem": stem_rules.problem_in_stem,
    "avoid_negatives": stem_rules.avoid_negatives,
    "no_fill_in_blank": stem_rules.no_fill_in_blank,
    "grammatical_consistency": cue_rules.grammatical_consistency,
    "avoid_repetition": cue_rules.avoid_repetition,
    "no_convergence_cues": cue_rules.no_convergence_cues,
    "equal_length_options": cue_rules.equal_length_options,
    "ordered_options": ordering.ordered_options,
    "no_absolute_terms": choice_rules.no_absolute_terms,
    "no_vague_terms": choice_rules.no_vague_terms,
    "avoid_k_type": choice_rules.avoid_k_type,
    "no_all_of_the_above": choice_rules.no_all_of_the_above,
    "no_none_of_the_above": choice_rules.no_none_of_the_above,
}
ENGLISH_ONLY = IN_CODE.keys() - {"no_fill_in_blank", "equal_length_options"}
NOT_ENGLISH = "Code checks this rule in English only. Pass --judge MODEL and set writing.decided_by to judge."


def check_in_code(context: Context) -> Outcome:
    assignment = assign(context.config)
    wordings = [Wording(item) for item in context.benchmark.items]
    english = _english(wordings)
    findings = [
        Finding(item.item_id, rule_id, "unchecked", obstacle(assignment.rules[rule_id], item) or hint)
        for rule_id, hint in assignment.nobody.items()
        for item in context.benchmark.items
    ]
    for rule_id, rule in assignment.rules.items():
        decides = rule_id in assignment.code
        if not (decides or (rule_id in assignment.judges and rule.code in ("strong", "fair"))):
            continue
        fails = IN_CODE.get(rule_id) or partial(_matches_pattern, rule)
        for wording, readable in zip(wordings, english, strict=True):
            status: Status = "unchecked"
            evidence = obstacle(rule, wording.item) or (
                None if readable or rule_id not in ENGLISH_ONLY else NOT_ENGLISH
            )
            if not evidence:
                evidence = fails(wording)
                status = "flagged" if evidence else "clear"
            if decides or status != "unchecked":
                findings.append(Finding(wording.item.item_id, rule_id, status, evidence, advisory=not decides))
    return Outcome(findings)


def _english(wordings: Sequence[Wording]) -> list[bool]:
    """An item that gives no sign of its language is taken to be English where most of the benchmark is."""
    signs = [
        is_english(
            " ".join([wording.stem, *wording.item.choices]),
            wording.stem_words + [word for choice in wording.choices for word in choice.words],
        )
        for wording in wordings
    ]
    usual = 2 * signs.count(True) >= len(signs)
    return [usual if sign is None else sign for sign in signs]


def _matches_pattern(rule: Rule, wording: Wording) -> str | None:
    if rule.stem_pattern and (found := re.search(rule.stem_pattern, wording.item.question)):
        return f"The stem has {quote(found[0])}"
    for choice in wording.item.choices:
        if rule.choice_pattern and (found := re.search(rule.choice_pattern, choice)):
            return f"A choice has {quote(found[0])}: {quote(choice)}"
    return None


def _ids(config: Config) -> list[str]:
    assignment = assign(config)
    return [*assignment.code, *assignment.nobody]


CHECK = Check("writing_code", "writing", check_in_code, ids=_ids)
