"""Audits rewrites, and decides which to accept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.finding import HUMAN, Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import makes_calls
from itemlint.tasks.recheck import decide, item_checks, raw_findings
from itemlint.tasks.repair.cases import Case
from itemlint.tasks.text.normalize import tidy

Status = Literal["accepted", "rejected", "unverified", "skipped"]


class Verdict(NamedTuple):
    status: Status
    reason: str


@dataclass(frozen=True)
class Report:
    """What the checks say of one item."""

    findings: dict[str, dict[str, Any]]
    """By check."""
    flaws: dict[str, bool | None]

    def has(self, name: str) -> bool | None:
        """Whether the item has a flaw, or fails a check."""
        if name in self.flaws:
            return self.flaws[name]
        return {"flagged": True, "clear": False}.get(self.findings.get(name, {}).get("status", ""))

    @property
    def flagged(self) -> list[str]:
        return [check_id for check_id in self.findings if self.has(check_id)]

    @property
    def gap(self) -> str | None:
        """Why the audit was cut short."""
        gaps = (
            f"{name}: {f['evidence']}"
            for name, f in self.findings.items()
            if f["status"] == "error" or f["deferred"]
        )
        return next(gaps, None)


async def audit_in_place(context: Context, items: Sequence[Item]) -> dict[str, Report]:
    """Judges see only these items. Code sees them in their benchmark, last, so that a twin counts against them."""
    if not items:
        return {}
    originals = {item.item_id: item for item in context.benchmark.items}
    ids = {item.item_id for item in items}
    others = [item for item in originals.values() if item.item_id not in ids]
    # A cue is known from the items that have it. Without the originals, a rewrite that keeps it could pass.
    replaced = [
        replace(originals[it.item_id], item_id=f"{it.item_id}\0") for it in items if it != originals[it.item_id]
    ]
    raw = []
    for check in item_checks():
        company = [] if makes_calls(check) else [*others, *replaced] if check.family == "shortcut" else others
        seen = Benchmark(context.benchmark.config, [*company, *items], train_items=context.benchmark.train_items)
        raw += await raw_findings([check], replace(context, benchmark=seen))
    own = [findings.filter(pl.col("item_id").is_in(ids)) for findings in raw]
    audit = decide(Benchmark(context.benchmark.config, items), context.config, own)
    findings = audit.findings.rows_by_key("item_id", named=True)
    flaws = audit.flaws.rows_by_key("item_id")
    return {id: Report({row["check_id"]: row for row in findings[id]}, dict(flaws[id])) for id in ids}


def is_about_key(case: Case, target: str) -> bool:
    """Such a flaw may rest on a person's word or on models' answers. The blind solver stands in for those."""
    return any(
        flag["family"] == "label_error" and target in (flag["family"], flag["check_id"]) for flag in case.flags
    )


def misshapen(original: Item, rewrite: Item) -> str | None:
    """What can be refused without an audit."""
    if rewrite.content_hash == original.content_hash:
        return "Nothing was changed."
    if len(rewrite.choices) < len(original.choices):
        return "It has fewer choices, which makes guessing easier."
    if _repeats(rewrite) > _repeats(original):
        return "A choice is repeated."
    return None


def _repeats(item: Item) -> int:
    return len(item.choices) - len({tidy(choice) for choice in item.choices})


def judge_rewrite(case: Case, before: Report, after: Report, solved: Finding) -> Verdict:
    """Accepted only if the targets are gone, nothing new is flagged, and the solver accepts the key alone."""
    faults = [f"The blind solver does not reach the key. {solved.evidence}"] if solved.status == "flagged" else []
    faults += [
        f"The flaw {target} remains. {_evidence(after, target)}" for target in case.targets if after.has(target)
    ]
    faults += [f"New flaw, {name}. {_evidence(after, name)}" for name in after.flagged if not before.has(name)]
    if faults:
        return Verdict("rejected", " ".join(faults))
    if gap := after.gap or (solved.status != "clear" and f"The blind solver: {solved.evidence}"):
        return Verdict("unverified", gap)
    if lost := [name for name in before.findings if before.has(name) is not None and after.has(name) is None]:
        return Verdict("rejected", f"It can no longer be checked for {', '.join(lost)}.")
    gone = f"Gone: {', '.join(case.targets)}. " if case.targets else ""
    return Verdict("accepted", f"{gone}No new flaw, and the blind solver reaches the key.")


def flags_gone(case: Case, after: Report) -> list[str]:
    """A person's flag, or one that cannot be checked again, stays unless the rewrite was made to remove it."""
    return [
        flag["check_id"]
        for flag in case.flags
        if not after.has(flag["check_id"])
        and (is_targeted(case, flag) or (flag["source"] != HUMAN and after.has(flag["check_id"]) is False))
    ]


def is_targeted(case: Case, flag: dict[str, Any]) -> bool:
    return flag["family"] in case.targets or flag["check_id"] in case.targets


def _evidence(report: Report, name: str) -> str:
    flags = [report.findings[check_id] for check_id in report.flagged]
    return " ".join(flag["evidence"] or "" for flag in flags if name in (flag["family"], flag["check_id"]))
