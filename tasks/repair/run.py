"""A run of repairs, from the stored audit to rows of `repairs`."""

import logging
from dataclasses import dataclass

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.finding import FAMILIES
from itemlint.outcome import RunOutcome
from itemlint.tasks.checks.base import Context
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.recheck import at_once
from itemlint.tasks.repair.cases import Order, check_order, find_cases
from itemlint.tasks.repair.rounds import Workshop
from itemlint.tasks.warehouse.readback import stored_items
from itemlint.tasks.warehouse.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RepairOutcome(RunOutcome):
    n_waiting: int = 0
    """Items that the limit left for another run."""


async def repair_benchmark(store: Store, config: Config, order: Order) -> RepairOutcome:
    check_order(store.query, order)
    config = at_once(config).model_copy(update={"checks": list(FAMILIES)})
    benchmark = Benchmark(BenchmarkConfig(name=order.benchmark), stored_items(store.query, order.benchmark))
    cases = find_cases(store.query, benchmark, order)
    problems = []
    async with Engine(config, store.home) as engine:
        workshop = Workshop(Context(benchmark, config, engine.caller(benchmark)), order)
        if workshop.solver.model == workshop.writer.model:
            log.warning("%s checks its own rewrites. A second judge is a harder test.", workshop.writer.name)
        if cases:
            rows = await workshop.repair(cases[: order.limit])
            store.append({"repairs": rows})
            if len(unverified := rows.filter(status="unverified")):
                problems.append(f"{len(unverified):,} of the repairs are unverified. {unverified['reason'][0]}")
    return RepairOutcome(
        store.run_id,
        [order.benchmark],
        [*engine.stopped, *problems],
        spent=str(engine.spent),
        n_waiting=len(cases[order.limit :]),
    )
