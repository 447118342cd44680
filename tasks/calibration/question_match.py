"""The question-matching judge of the shortcut test as a check of its own, so that it can be calibrated."""

from collections.abc import Mapping

from itemlint.finding import Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome, Unchecked
from itemlint.tasks.checks.prompts import prompt
from itemlint.tasks.checks.shortcut import matching
from itemlint.tasks.llm.request import NoAnswer, fingerprint

QUESTION_MATCH = "question_match"


def question_match(guesses: Mapping[str, str]) -> Check:
    """`guesses` holds an inferred question by item id. One that does not match is flagged, as a shortcut is."""

    async def run(context: Context) -> Outcome:
        judge = context.config.judge(context.config.shortcut.judge)
        if judge is None:
            raise Unchecked("Needs a judge: pass --judge MODEL.")
        source, mark = f"judge:{judge.name}", fingerprint(judge, prompt(matching.PROMPT))

        async def compare(item: Item) -> Finding:
            answer = await matching.questions_match(item, guesses[item.item_id], judge, context.llm)
            if isinstance(answer, NoAnswer):
                return answer.finding(item.item_id, QUESTION_MATCH, source)
            return Finding(
                item.item_id,
                QUESTION_MATCH,
                "clear" if answer.value.matches else "flagged",
                answer.value.reason,
                source=source,
                fingerprint=mark,
                request_hashes=(answer.request_hash,),
            )

        items = [item for item in context.benchmark.items if item.item_id in guesses]
        return Outcome(await context.llm.each(items, compare, "question matching"))

    return Check(QUESTION_MATCH, "shortcut", run)
