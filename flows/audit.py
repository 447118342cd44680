"""The audit, from files to published tables."""

import logging
from contextlib import closing
from dataclasses import replace
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.finding import FAMILIES
from itemlint.flows.batch import fill_cache_by_batch
from itemlint.flows.corpus import scan_corpus
from itemlint.flows.liveness import alive
from itemlint.flows.roster import Roster
from itemlint.flows.states import final_state, run_name
from itemlint.home import Home
from itemlint.outcome import RunOutcome
from itemlint.tasks.artifacts.task import leave_artifacts
from itemlint.tasks.changes.task import record_changes
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.task import check_in_code
from itemlint.tasks.gates.names import validate_gates
from itemlint.tasks.gates.task import check_gates
from itemlint.tasks.gates.webhook import notify
from itemlint.tasks.ingest.task import ingest
from itemlint.tasks.llm.engine import BenchmarkCaller, Engine
from itemlint.tasks.llm.task import ask_models
from itemlint.tasks.report.task import write_report
from itemlint.tasks.stats.task import materialize
from itemlint.tasks.warehouse.store import Store, open_store
from itemlint.tasks.warehouse.task import publish, save
from itemlint.tasks.warehouse.unchanged import inputs_digest

log = logging.getLogger(__name__)


@flow(name="audit", flow_run_name=run_name, persist_result=False)
async def audit(config: Config, home: str, wait_seconds: float = 0) -> State[Any]:
    """Audit the config's benchmarks and publish the tables. The state's result is a `RunOutcome`."""
    folder = Home.at(home)
    try:
        validate_gates(config)
        with (
            alive(folder, config),
            open_store(folder, config, "audit", flow_run_id=flow_run.id, wait_seconds=wait_seconds) as store,
        ):
            outcome = await audit_all(config, store)
            publish(store, outcome)
            outcome = await present(folder, outcome)
    except Exception as error:
        notify(config, "failed", str(error))
        raise
    notify(config, outcome.status, outcome.message, outcome.run_id)
    return final_state(outcome)


async def audit_all(config: Config, store: Store) -> RunOutcome:
    roster = Roster()
    benchmarks: list[Benchmark] = []
    for entry in config.benchmarks:
        with roster.attempt(entry.name):
            benchmarks.append(ingest(entry, config, store))
    roster.require_survivor()

    in_corpus = await scan_corpus(benchmarks, config, store.home)
    async with Engine(config, store.home) as engine:
        await fill_cache_by_batch(benchmarks, engine)
        for benchmark in benchmarks:
            with roster.attempt(benchmark.name):
                others = [other for other in benchmarks if other is not benchmark]
                llm = engine.caller(benchmark)
                context = Context(benchmark, config, llm, others, in_corpus.get(benchmark.name, ()))
                gaps = await audit_benchmark(context, llm, store)
                roster.finish(benchmark.name, [*gaps, *llm.gaps()])
    roster.require_survivor()

    store.append({"benchmark_runs": roster.rows()})
    record_changes(store, roster.finished)
    failed_gates = check_gates(store, config, roster.finished)
    return RunOutcome(
        store.run_id, roster.finished, [*engine.stopped, *roster.problems], failed_gates, engine.spent.summary
    )


async def audit_benchmark(context: Context, llm: BenchmarkCaller, store: Store) -> list[str]:
    """Returns what failed along the way."""
    benchmark, config = context.benchmark, context.config
    log.info("Auditing %s: %s items", benchmark.name, f"{len(benchmark.items):,}")
    with closing(store.workspace(benchmark.name, config)) as workspace:
        benchmark = await ask_models(benchmark, config, llm, workspace)
        workspace.add_inputs(benchmark)
        context = replace(context, benchmark=benchmark)
        inputs = inputs_digest(context, workspace)
        if store.repeat(benchmark.name, inputs):
            log.info("Nothing has changed for %s", benchmark.name)
            return []
        for family in FAMILIES:
            await check_in_code(family, context, workspace)
        materialize(benchmark, config, workspace)
        save(workspace, store, inputs)
        return workspace.failures()


async def present(home: Home, outcome: RunOutcome) -> RunOutcome:
    """The tables are out by now, so a failure here leaves the run incomplete and not failed."""
    try:
        write_report(home)
        await leave_artifacts(home, outcome)
    except Exception as error:
        log.exception("The results could not be presented")
        problem = f"The tables are published, but the report or the artifacts are not: {error}"
        return replace(outcome, problems=[*outcome.problems, problem])
    return outcome
