"""The writing rules that a judge or a panel decides."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from itemlint.finding import Finding
from itemlint.hashing import digest
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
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
        obstacles = {rule_id: obstacle(assignment.rules[rule_id], item) for rule_id in assignment.judges}
        applicable = frozenset(rule_id for rule_id, reason in obstacles.items() if not reason)
        replies = await asyncio.gather(*(_ask(prompt, item, context.llm) for prompt in prompts(applicable)))
        votes = defaultdict(list)
        for reply in replies:
            for vote in reply:
                votes[vote.check_id].append(vote)

        findings = [Finding(item.item_id, rule_id, "unchecked", why) for rule_id, why in obstacles.items() if why]
        for cast in votes.values():
            findings += cast if len(cast) == 1 else [_majority(cast), *(v._replace(advisory=True) for v in cast)]
        return findings

    judged = await context.llm.each(context.benchmark.items, judge, "writing")
    return Outcome([finding for findings in judged for finding in findings])


async def _ask(prompt: Prompt, item: Item, llm: Caller) -> list[Finding]:
    request = prompt.request(item)
    answer = await llm.ask(request)
    source, mark = f"judge:{prompt.judge.name}", digest(request.model.model, request.system)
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


def _majority(votes: Sequence[Finding]) -> Finding:
    """A tie passes, as a borderline case does. Missing votes matter only where they could change the result."""
    votes = sorted(votes, key=lambda vote: vote.source)
    tally = Counter(vote.status for vote in votes)
    if 2 * tally["flagged"] > len(votes):
        status = "flagged"
    elif 2 * tally["clear"] >= len(votes):
        status = "clear"
    else:
        status = "error" if tally["error"] else "unchecked"

    speaker = next(vote for vote in votes if vote.status == status)
    decided = status in ("flagged", "clear")
    return speaker._replace(
        evidence=f"{tally[speaker.status]} of {len(votes)} judges: {speaker.evidence}"
        if decided
        else speaker.evidence,
        score=tally["flagged"] / (tally["flagged"] + tally["clear"]) if decided else None,
        source="panel:" + ",".join(vote.source.removeprefix("judge:") for vote in votes),
        fingerprint=digest(sorted(str(vote.fingerprint) for vote in votes)),
        request_hashes=tuple(request for vote in votes for request in vote.request_hashes),
    )


CHECK = Check("writing_judge", "writing", judge_writing, ids=lambda config: list(assign(config).judges))
