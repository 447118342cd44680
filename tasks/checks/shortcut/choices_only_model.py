"""The BenchMarker test (Balepur et al., arXiv 2602.06221): a model picks a choice without seeing the question.

It also guesses the question. A right pick is a shortcut unless a judge finds that the guess matches the real one.
"""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from itemlint.config.models import ModelConfig
from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.hashing import digest
from itemlint.item import Item, letter
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome, Unchecked
from itemlint.tasks.checks.panel import with_majority
from itemlint.tasks.checks.prompts import as_data, field, lettered, object_schema, position, prompt, shuffled
from itemlint.tasks.checks.shortcut import matching
from itemlint.tasks.checks.shortcut.chance import ALPHA, at_least, keyed
from itemlint.tasks.llm.request import Caller, NoAnswer, Request, fingerprint

CHECK_ID = "choices_only_model"
PROMPT = "shortcut_guess"

# Stands for the guessed question when `plan` prices the second call; a guess is rarely longer.
_STAND_IN = "Which of these is it? " * 10


class Guess(NamedTuple):
    choice: int
    question: str
    reason: str


class Vote(NamedTuple):
    finding: Finding
    pick: str | None
    """The text of the choice that was picked, once the vote is decided."""
    right: bool | None = None
    """Whether the pick was the key. None where there is no pick."""


async def run(context: Context) -> Outcome:
    guessers, judge = _models(context.config)
    items = keyed(context.benchmark.items)

    async def poll(item: Item) -> list[Vote]:
        return await asyncio.gather(*(_vote(item, guesser, judge, context.llm) for guesser in guessers))

    polls = await context.llm.each(items, poll, "shortcuts")
    seats = [_balanced([votes[seat] for votes in polls]) for seat in range(len(guessers))]
    polls = [list(votes) for votes in zip(*seats, strict=True)]
    tallies = _tally(items, polls)
    if len(guessers) > 1:
        for seat in range(len(guessers)):
            tallies += _tally(items, [[votes[seat]] for votes in polls])
    findings = [finding for votes in polls for finding in _findings(votes)]
    return Outcome(findings, {"guess_tallies": pl.DataFrame(tallies)}, [_beside_chance(t) for t in tallies[:1]])


def _models(config: Config) -> tuple[list[ModelConfig], ModelConfig]:
    names = [None] if config.shortcut.guessers is None else dict.fromkeys(config.shortcut.guessers)
    if not names:
        raise NotAskedFor("Name a judge in shortcut.guessers.")
    judge = config.judge(config.shortcut.judge)
    if judge is None:
        raise Unchecked("Name a judge with --judge MODEL.")
    return [guesser for name in names if (guesser := config.judge(name))], judge


async def _vote(item: Item, guesser: ModelConfig, judge: ModelConfig, llm: Caller) -> Vote:
    source = f"judge:{guesser.name}"
    match_mark = fingerprint(judge, prompt(matching.PROMPT))
    mark = fingerprint(guesser, prompt(PROMPT), match_mark)
    guessed = await llm.ask(guess_request(item, guesser, judge))
    if isinstance(guessed, NoAnswer):
        return Vote(guessed.finding(item.item_id, CHECK_ID, source)._replace(fingerprint=mark), None)
    guess, pick = guessed.value, item.choices[guessed.value.choice]
    finding = Finding(
        item.item_id,
        CHECK_ID,
        "clear",
        f"From the choices alone it picked {letter(guess.choice)}, which is wrong.",
        source=source,
        details={"picked": letter(guess.choice), "guessed_question": guess.question, "reason": guess.reason},
        fingerprint=mark,
        request_hashes=(guessed.request_hash,),
    )
    if pick != item.answer_text:
        return Vote(finding, pick, right=False)

    judged = await matching.questions_match(item, guess.question, judge, llm)
    if isinstance(judged, NoAnswer):
        failed = judged.finding(item.item_id, CHECK_ID, source)
        return Vote(
            failed._replace(fingerprint=mark, request_hashes=finding.request_hashes + failed.request_hashes),
            None,
            right=True,
        )
    verdict = "matches the real one" if judged.value.matches else "is not the real one"
    decided = finding._replace(
        status="clear" if judged.value.matches else "flagged",
        evidence=f'It picked the key from the choices alone. Its guessed question, "{guess.question}", {verdict}.',
        details={**(finding.details or {}), "match_reason": judged.value.reason, "match_fingerprint": match_mark},
        request_hashes=(guessed.request_hash, judged.request_hash),
    )
    return Vote(decided, pick, right=True)


def _balanced(votes: Sequence[Vote]) -> list[Vote]:
    """Only right picks need the second call, and only they can be flagged. While some of them lack it, the same
    share of the wrong picks is set aside, or the rate would lean towards zero.
    """
    undecided = [vote.pick is None for vote in votes if vote.right]
    wrong = sorted((vote.finding.item_id for vote in votes if vote.right is False), key=digest)
    aside = set(wrong[: round(len(wrong) * sum(undecided) / max(1, len(undecided)))])
    reason = "Set aside to keep the rate fair, while some right picks have no verdict. Run again."
    return [
        Vote(vote.finding._replace(status="unchecked", evidence=reason, deferred=True), None)
        if vote.finding.item_id in aside
        else vote
        for vote in votes
    ]


def guess_request(item: Item, guesser: ModelConfig, judge: ModelConfig) -> Request[Guess]:
    order = shuffled(item)
    choices = lettered(item, order)
    text = {"type": "string"}
    return Request(
        guesser,
        PROMPT,
        item.item_id,
        prompt(PROMPT),
        as_data(choices=choices),
        partial(_parse, order),
        max_tokens=300,
        schema=object_schema(reason=text, answer=text | {"enum": list(choices)}, question=text),
        follow_ups=[matching.match_request(item, _STAND_IN, judge)],
    )


def _parse(order: Sequence[int], reply: Any) -> Guess:
    question = field(reply, "question", str).strip()
    if not question:
        raise ValueError("expected a guess at the question")
    return Guess(position(field(reply, "answer", str), order), question, field(reply, "reason", str))


def _findings(votes: Sequence[Vote]) -> list[Finding]:
    return with_majority([vote.finding for vote in votes])


def _tally(items: Sequence[Item], polls: Sequence[Sequence[Vote]]) -> list[dict[str, Any]]:
    """A row of guess_tallies, if any item was decided.

    Judges share their hunches, so a panel's luck is not a product of chances. Against a random key, the choice
    that a majority picked is right once in k, and where no majority agrees it is never right.
    """
    ballots = [(item, _findings(votes)[0], votes) for item, votes in zip(items, polls, strict=True)]
    decided = [ballot for ballot in ballots if ballot[1].status in ("flagged", "clear")]
    if not decided:
        return []
    n_right, chances = 0, []
    for item, _, votes in decided:
        pick, count = Counter(vote.pick for vote in votes).most_common(1)[0]
        if 2 * count > len(votes) and pick is not None:
            n_right += pick == item.answer_text
            chances.append(item.choices.count(pick) / len(item.choices))
    chance = math.fsum(chances) / len(decided)
    p_value = float(at_least(n_right, len(decided), chance))
    row = {
        "method": decided[0][1].source,
        "n_items": len(decided),
        "n_right": float(n_right),
        "chance": chance,
        "p_value": p_value,
        "guessable": p_value < ALPHA,
        "shortcut_rate": sum(finding.status == "flagged" for _, finding, _ in decided) / len(decided),
        "shortcut_rate_by_chance": chance,
    }
    return [row]


def _beside_chance(tally: dict[str, Any]) -> str:
    return (
        f"{CHECK_ID} flags {tally['shortcut_rate']:.0%} of {tally['n_items']} items, and lucky guesses alone could "
        f"flag {tally['chance']:.0%}. Its picks {'beat' if tally['guessable'] else 'do not clearly beat'} chance; "
        "see guessability."
    )


CHECK = Check(CHECK_ID, "shortcut", run)
