"""Write, audit, and write again what was rejected."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from itemlint.finding import HUMAN
from itemlint.item import Item
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.label_error.key_review import review_key
from itemlint.tasks.llm.request import Answer, NoAnswer
from itemlint.tasks.repair.cases import Case, Order, choose_models
from itemlint.tasks.repair.verdict import (
    Report,
    Verdict,
    audit_in_place,
    flags_gone,
    is_about_key,
    is_targeted,
    judge_rewrite,
    misshapen,
)
from itemlint.tasks.repair.writer import LEVELS, level_request, rewrite_request, shown


@dataclass
class Workshop:
    """One benchmark's repairs. `rows` collects an entry of `repairs` for every attempt."""

    context: Context
    order: Order
    rows: list[dict[str, object]] = field(default_factory=list)
    _before: dict[str, Report] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.writer, self.solver = choose_models(self.context.config)

    async def repair(self, cases: Sequence[Case]) -> pl.DataFrame:
        waiting = await self._admit(cases)
        for attempt in range(1, self.context.config.repair.attempts + 1):
            if waiting:
                waiting = await self._round(waiting, attempt)
        return pl.DataFrame(self.rows, infer_schema_length=None)

    async def _admit(self, cases: Sequence[Case]) -> list[Case]:
        """The originals face the checks that their rewrites will, so that a difference is the rewrite's doing."""
        items = [case.item for case in cases]
        self._before = await audit_in_place(self.context, items)
        levels = await self._levels(items)
        admitted = []
        for case in cases:
            before, level = self._before[case.item.item_id], levels.get(case.item.item_id)
            seen = [target for target in case.targets if before.has(target) or is_about_key(case, target)]
            if gap := level.reason if isinstance(level, NoAnswer) else before.gap:
                self._note(case, 1, Verdict("unverified", f"The original could not be audited. {gap}"))
            elif any(flag["source"] == HUMAN and flag["suggested_answer"] for flag in case.flags):
                self._note(case, 1, Verdict("skipped", "A person has corrected its key: use export --fix-keys."))
            elif case.targets and not seen:
                self._note(case, 1, Verdict("skipped", "No check sees the flaw now, so none could show it gone."))
            else:
                case.targets, case.level = seen, level.value if isinstance(level, Answer) else None
                admitted.append(case)
        return admitted

    async def _round(self, cases: Sequence[Case], attempt: int) -> list[Case]:
        """Returns the cases that were rejected."""
        rewrites = await self._write(cases, attempt)
        originals = {case.item.item_id: case.item for case in cases}
        sound = [item for id, item in rewrites.items() if not misshapen(originals[id], item)]
        after = await audit_in_place(self.context, sound)
        llm = self.context.llm
        solved = await llm.each(sound, lambda item: review_key(self.solver, llm, item), "solving blind")
        solutions, levels = {finding.item_id: finding for finding in solved}, await self._levels(sound)
        rejected = []
        for case in cases:
            if (rewrite := rewrites.get(id := case.item.item_id)) is None:
                continue
            if fault := misshapen(case.item, rewrite):
                verdict = Verdict("rejected", fault)
            else:
                verdict = judge_rewrite(case, self._before[id], after[id], solutions[id])
            if verdict.status == "accepted" and case.level:
                verdict = _with_level(verdict, case.level, levels[id])
            self._note(case, attempt, verdict, rewrite, after.get(id))
            if verdict.status == "rejected":
                case.rejected = shown(rewrite) | {"why": verdict.reason}
                rejected.append(case)
        return rejected

    async def _write(self, cases: Sequence[Case], attempt: int) -> dict[str, Item]:
        llm = self.context.llm
        requests = {c.item.item_id: rewrite_request(self.writer, self.order, c, self._findings(c)) for c in cases}
        answers = await llm.each(
            [case.item for case in cases], lambda it: llm.ask(requests[it.item_id]), "rewriting"
        )
        rewrites = {}
        for case, answer in zip(cases, answers, strict=True):
            if isinstance(answer, NoAnswer):
                self._note(case, attempt, Verdict("unverified", answer.reason))
            else:
                rewrites[case.item.item_id] = answer.value
        return rewrites

    def _findings(self, case: Case) -> list[dict[str, str]]:
        before, rules = self._before[case.item.item_id], self.context.config.writing.rulebook()
        flags = {
            flag["check_id"]: flag for flag in (*map(before.findings.__getitem__, before.flagged), *case.flags)
        }
        described = [
            {
                "check": check_id,
                "fails_when": rules[check_id].fails_when if check_id in rules else None,
                "evidence": flag["evidence"],
                "suggested_answer": flag["suggested_answer"],
            }
            for check_id, flag in sorted(flags.items())
            if is_targeted(case, flag)
        ]
        return [{name: text for name, text in finding.items() if text} for finding in described]

    async def _levels(self, items: Sequence[Item]) -> dict[str, Answer[str] | NoAnswer]:
        if self.order.mode != "bloom":
            return {}
        llm = self.context.llm
        levels = await llm.each(items, lambda item: llm.ask(level_request(self.solver, item)), "naming levels")
        return {item.item_id: level for item, level in zip(items, levels, strict=True)}

    def _note(
        self, case: Case, attempt: int, verdict: Verdict, rewrite: Item | None = None, after: Report | None = None
    ) -> None:
        self.rows.append(
            {
                "benchmark": self.order.benchmark,
                "item_id": case.item.item_id,
                "content_hash": case.item.content_hash,
                "mode": self.order.mode,
                "target": case.targets,
                "attempt": attempt,
                **verdict._asdict(),
                "question": rewrite and rewrite.question,
                "choices": rewrite and list(rewrite.choices),
                "answer": rewrite and rewrite.answer,
                "flags_gone": after and flags_gone(case, after),
                "writer": self.writer.model,
                "solver": self.solver.model,
            }
        )


def _with_level(accepted: Verdict, before: str, after: Answer[str] | NoAnswer) -> Verdict:
    if isinstance(after, NoAnswer):
        return Verdict("unverified", after.reason)
    if LEVELS.index(after.value) <= LEVELS.index(before):
        return Verdict("rejected", f"Its level is {after.value}, which is not above {before}.")
    return Verdict("accepted", f"From {before} to {after.value}. {accepted.reason}")
