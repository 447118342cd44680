"""Repairs, from a benchmark's latest audit to published rewrites."""

from typing import Annotated, Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from pydantic import Field

from itemlint.config import overrides
from itemlint.config.repair import Mode
from itemlint.config.root import Config
from itemlint.flows.deployed import LOCK_WAIT_SECONDS, deployed_config
from itemlint.flows.liveness import alive
from itemlint.flows.states import final_state, run_name
from itemlint.home import Home
from itemlint.tasks.repair.cases import Order
from itemlint.tasks.repair.task import repair_benchmark
from itemlint.tasks.warehouse.readback import only_audited, published
from itemlint.tasks.warehouse.store import open_store
from itemlint.tasks.warehouse.task import publish


@flow(name="repair", flow_run_name=run_name, persist_result=False)
async def repair(config: Config, order: Order, home: str, wait_seconds: float = 0) -> State[Any]:
    """Rewrite items, audit the rewrites and publish `repairs`. The state's result is a `RepairOutcome`."""
    folder = Home.at(home)
    with (
        alive(folder, config),
        open_store(folder, config, "repair", flow_run_id=flow_run.id, wait_seconds=wait_seconds) as store,
    ):
        outcome = await repair_benchmark(store, config, order)
        publish(store, outcome)
    return final_state(outcome)


@flow(name="repair", flow_run_name=run_name)
async def deployed_repair(
    benchmark: Annotated[str | None, Field(title="Benchmark")] = None,
    mode: Annotated[Mode, Field(title="Mode")] = "fix",
    flaw: Annotated[str | None, Field(title="Flaw")] = None,
    limit: Annotated[int, Field(title="Limit", ge=1)] = Order.limit,
    add: Annotated[int, Field(title="Distractors to add", ge=1, le=20)] = Order.add,
    judge: Annotated[str | None, Field(title="Judge")] = None,
    max_cost: Annotated[float | None, Field(title="Max cost", ge=0)] = None,
) -> State[Any]:
    """Have a model rewrite items of an audited benchmark. The rewrites go to the table `repairs`.

    Args:
        benchmark: The benchmark's name. It may be left empty where only one has been audited.
        mode: Fix flagged items, add distractors, or raise the level on Bloom's taxonomy.
        flaw: Take only the items that have this flaw, or fail this check.
        limit: The most items.
        add: How many distractors to add to each item, in that mode.
        judge: The name of one of the config's judges, to use as the default.
        max_cost: Spend at most this many US dollars. It can lower the config's ceiling, and not raise it.
    """
    config, home = deployed_config(judge), Home.at()
    config = overrides.with_lower_ceiling(config, max_cost)
    with published(home) as query:
        order = Order(only_audited(query, [benchmark] if benchmark else []), mode, flaw or None, limit, add)
    return await repair.fn(config, order, str(home.root), LOCK_WAIT_SECONDS)
