"""Finds the checks and runs one, so that every item gets a word from it whatever happens."""

import importlib
import inspect
import json
import logging
import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice, repeat
from operator import is_
from typing import Any

import polars as pl

from itemlint.benchmark import Tables
from itemlint.finding import HUMAN, Family, Finding, Label, Status
from itemlint.tasks import checks
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome, Unchecked

log = logging.getLogger(__name__)

NOT_APPLICABLE = "The check does not apply to this item."

_BLOCK_ROWS = 10_000
_FINDING_SCHEMA = pl.Schema(
    dict.fromkeys(Finding._fields, pl.String())
    | {"score": pl.Float64(), "request_hashes": pl.List(pl.String())}
    | dict.fromkeys(("advisory", "deferred", "from_predictions"), pl.Boolean())
)


@dataclass(frozen=True)
class CheckResult:
    findings: pl.DataFrame
    tables: Tables = field(default_factory=dict)
    warnings: Sequence[str] = ()


@cache
def all_checks() -> tuple[Check, ...]:
    names = sorted(module.name for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."))
    modules = map(importlib.import_module, names)
    return tuple(module.CHECK for module in modules if hasattr(module, "CHECK"))


def makes_calls(check: Check) -> bool:
    return inspect.iscoroutinefunction(check.run)


async def run_check(check: Check, context: Context) -> CheckResult:
    """Items that the check passes over are `unchecked`; if it crashes, they are all `error`."""
    check_ids = pl.DataFrame({"check_id": check.check_ids(context.config)}, {"check_id": pl.String})
    outcome, said = Outcome([]), _frame([])
    status: Status = "unchecked"
    reason = NOT_APPLICABLE
    try:
        if check.family not in context.config.checks:
            raise Unchecked(f"Add {check.family} to --checks.")
        outcome = await _outcome(check, context)
        said = _frame(outcome.findings)
    except NotAskedFor as hint:
        outcome, reason = Outcome([], {"checks_not_asked_for": check_ids}), str(hint)
    except Unchecked as hint:
        reason = str(hint)
    except Exception as error:
        log.exception("The check %s failed on %s", check.name, context.benchmark.name)
        status, reason = "error", f"The check failed: {type(error).__name__}: {error}"

    outcome = replace(outcome, findings=())  # which frees them
    item_ids = pl.DataFrame({"item_id": [item.item_id for item in context.benchmark.items]})
    silent = (
        check_ids.join(item_ids, how="cross")
        .join(said.filter(~pl.col("advisory")), on=["item_id", "check_id"], how="anti")
        .join(_frame([Finding("", "", status, reason)]).drop("item_id", "check_id"), how="cross")
    )
    findings = pl.concat([said, silent.select(said.columns)]).with_columns(
        family=pl.lit(check.family), is_flaw=pl.col("model").is_null() & check.is_flaw
    )
    return CheckResult(findings, outcome.tables, outcome.warnings)


async def _outcome(check: Check, context: Context) -> Outcome:
    started = check.run(context)
    return started if isinstance(started, Outcome) else await started


def label_findings(labels: Sequence[Label]) -> pl.DataFrame:
    """People's labels as findings. Of two labels on one item and check, the later stands."""
    latest = {(label.item_id, label.check_id): label for label in labels}.values()
    families: list[Family] = [label.family for label in latest]
    findings = _frame(
        Finding(
            label.item_id,
            label.check_id,
            "flagged" if label.flagged else "clear",
            label.note,
            source=HUMAN,
            suggested_answer=label.corrected_answer,
        )
        for label in latest
    )
    return findings.with_columns(family=pl.Series(families, dtype=pl.String), is_flaw=True)


def _frame(findings: Iterable[Finding]) -> pl.DataFrame:
    """A block at a time, since turning rows into columns takes several times their memory."""
    rest, blocks = iter(findings), [_FINDING_SCHEMA.to_frame()]
    while block := list(islice(rest, _BLOCK_ROWS)):
        blocks.append(_block(block))
    return pl.concat(blocks)


def _block(findings: Sequence[Finding]) -> pl.DataFrame:
    cells, width = list(chain.from_iterable(findings)), len(Finding._fields)
    return pl.DataFrame([_column(name, cells[at::width]) for at, name in enumerate(Finding._fields)])


def _column(name: str, values: list[Any]) -> pl.Series:
    if len(values) > 1 and values[-1] is values[0] and all(map(is_, values, repeat(values[0]))):
        return _column(name, values[:1]).new_from_index(0, len(values))  # most columns are one value throughout
    if name == "details":
        values = [json.dumps(details, ensure_ascii=False) if details else None for details in values]
    if name == "request_hashes":
        # polars builds a column of lists slowly from Python objects, and quickly by splitting text.
        return pl.Series(name, [" ".join(hashes) or None for hashes in values], pl.String).str.split(" ")
    return pl.Series(name, values, _FINDING_SCHEMA[name])
