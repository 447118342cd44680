"""The writing rules that a judge or a panel decides."""

import asyncio
from collections import defaultdict
from functools import cache

from itemlint.finding import Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.panel import with_majority
from itemlint.tasks.checks.writing.assignment import assign, calls, obstacle
from itemlint.tasks.checks.writing.prompt import Prompt
from itemlint.tasks.llm.request import Caller, NoAnswer


async def judge_writing(context: Context) -> Outcome:
    assignment, planned = assign(context.config), calls(context.config)
    if not planned:
        return Outcome([])

    @cache
    def prompts(applicable: frozenset[str]) -> list[Prompt]:
        return [
            Prompt(call.judge, rules)
            for call in planned
            if (rules := {rule_id: assignment.rules[rule_id] for rule_id in call.rule_ids if rule_id in applicable})
        ]

    async def judge(item: Item) -> list[Finding]:
        obstacles = {rule_id: obstacle(assignment.rules[rule_id].needs, item) for rule_id in assignment.judges}
        applicable = frozenset(rule_id for rule_id, reason in obstacles.items() if not reason)
        replies = await asyncio.gather(*(_ask(prompt, item, context.llm) for prompt in prompts(applicable)))
        votes = defaultdict(list)
        for reply in replies:
            for vote in reply:
                votes[vote.check_id].append(vote)

        findings = [Finding(item.item_id, rule_id, "unchecked", why) for rule_id, why in obstacles.items() if why]
        for cast in votes.values():
            findings += with_majority(cast)
        return findings

    judged = await context.llm.each(context.benchmark.items, judge, "writing")
    return Outcome([finding for findings in judged for finding in findings])


async def _ask(prompt: Prompt, item: Item, llm: Caller) -> list[Finding]:
    answer = await llm.ask(prompt.request(item))
    source, mark = f"judge:{prompt.judge.name}", prompt.fingerprint
    if isinstance(answer, NoAnswer):
        return [
            answer.finding(item.item_id, rule_id, source)._replace(fingerprint=mark) for rule_id in prompt.rules
        ]
    return [
        Finding(
            item.item_id,
            rule_id,
            "flagged" if verdict.fails else "clear",
            verdict.reason,
            source=source,
            fingerprint=mark,
            request_hashes=(answer.request_hash,),
        )
        for rule_id, verdict in answer.value.items()
    ]


CHECK = Check("writing_judge", "writing", judge_writing, ids=lambda config: list(assign(config).judges))
