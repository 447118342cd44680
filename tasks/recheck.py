"""Auditing items that are in no store: another version, rewrites, or what is left after cleaning."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.overrides import without_batches
from itemlint.config.root import Config
from itemlint.tasks.checks.base import Check, Context
from itemlint.tasks.checks.runner import all_checks, run_check
from itemlint.tasks.warehouse.readback import Query
from itemlint.tasks.warehouse.workspace import Workspace

DECIDED = pl.col("status").is_in(["flagged", "clear"])


class Audit(NamedTuple):
    findings: pl.DataFrame
    """The rows of `findings` that count towards a flaw."""
    flaws: pl.DataFrame
    """`item_id`, `flaw` and `flawed`, which is NULL where it is not known."""

    def states(self, names: Sequence[str]) -> pl.DataFrame:
        """As `flaws`, for these flaws and checks. A person who clears a flaw clears its checks."""
        is_whole = pl.col("check_id") == pl.col("family")
        cleared = self.findings.filter(is_whole, status="clear").select("item_id", "family", cleared=True)
        flawed = pl.when("cleared").then(False).when(DECIDED).then(pl.col("status") == "flagged")
        checks = (
            self.findings.filter(~is_whole, pl.col("check_id").is_in(names))
            .join(cleared, on=["item_id", "family"], how="left")
            .select("item_id", flaw="check_id", flawed=flawed)
        )
        return pl.concat([self.flaws.filter(pl.col("flaw").is_in(names)), checks])


def stored_audit(query: Query, benchmark: str) -> Audit:
    flaws = query("select * exclude (benchmark) from item_flaws where benchmark = ?", benchmark)
    return Audit(
        query("from findings where benchmark = ? and is_flaw order by item_id, check_id", benchmark),
        flaws.unpivot(index="item_id", variable_name="flaw", value_name="flawed"),
    )


def at_once(config: Config) -> Config:
    """No item is outside a sample, and no call waits for a batch."""
    return without_batches(config).model_copy(update={"sample": None})


def item_checks() -> list[Check]:
    """The checks that need nothing but the items and a judge. Contamination takes a corpus scan or a search."""
    return [check for check in all_checks() if check.is_flaw and check.family != "contamination"]


async def raw_findings(checks: Iterable[Check], context: Context) -> list[pl.DataFrame]:
    return [result.findings for result in await asyncio.gather(*(run_check(check, context) for check in checks))]


def decide(benchmark: Benchmark, config: Config, raw: Sequence[pl.DataFrame]) -> Audit:
    """The deciding findings and the flaws, by the same SQL as in a run."""
    with marts(benchmark, config, raw) as workspace:
        return audit_in(workspace)


@contextmanager
def marts(benchmark: Benchmark, config: Config, raw: Sequence[pl.DataFrame]) -> Iterator[Workspace]:
    """A workspace with the marts of these items and findings, and no predictions."""
    with closing(Workspace(benchmark.name, config)) as workspace:
        workspace.add_inputs(Benchmark(benchmark.config, benchmark.items))
        for findings in raw:
            workspace.add({"raw_findings": findings})
        workspace.build_marts()
        yield workspace


def audit_in(workspace: Workspace) -> Audit:
    return Audit(
        workspace.query("from findings semi join items using (item_id) where is_flaw order by item_id, check_id"),
        workspace.query("select item_id, flaw, flawed from flaw_states order by item_id, flaw"),
    )
