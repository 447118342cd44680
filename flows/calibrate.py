"""Calibration: how well checks and judges agree with people's labels."""

import logging
import os
from pathlib import Path
from typing import Annotated, Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from pydantic import Field

from itemlint.config import overrides
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.flows.corpus import scan_corpus
from itemlint.flows.deployed import CONFIG_VARIABLE, LOCK_WAIT_SECONDS, deployed_config
from itemlint.flows.liveness import alive
from itemlint.flows.states import final_state, run_name
from itemlint.home import Home
from itemlint.outcome import RunOutcome
from itemlint.tasks.calibration.task import compare, read_labels
from itemlint.tasks.calibration.trial import for_calibration
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.warehouse.store import open_store
from itemlint.tasks.warehouse.task import publish

log = logging.getLogger(__name__)


@flow(name="calibrate", flow_run_name=run_name, persist_result=False)
async def calibrate(
    labels: str | None,
    config: Config,
    home: str,
    check: str | None = None,
    benchmark: str | None = None,
    web_search: bool = False,
    wait_seconds: float = 0,
) -> State[Any]:
    """Run checks on labelled items, and add their agreement to judge_agreement. The result is a `RunOutcome`.

    With no `labels`, the imported reviews are used.
    """
    config, folder = for_calibration(config), Home.at(home)
    with (
        alive(folder, config),
        open_store(folder, config, "calibrate", flow_run_id=flow_run.id, wait_seconds=wait_seconds) as store,
    ):
        labelled = read_labels(labels, config, folder, check, benchmark, web_search)
        items = labelled.benchmark
        needs_corpus = any(label.check_id == "corpus" for label in labelled.expected)
        in_corpus = await scan_corpus([items], config, folder) if needs_corpus else {}
        async with Engine(config, folder) as engine:
            agreement = await compare(labelled, config, engine, in_corpus.get(items.name, ()))
        for note in agreement.notes:
            log.warning("%s", note)
        store.append({"judge_agreement": agreement.rows})
        outcome = RunOutcome(store.run_id, [], [*engine.stopped, *agreement.problems], spent=engine.spent.summary)
        publish(store, outcome)
    return final_state(outcome)


@flow(name="calibrate", flow_run_name=run_name)
async def deployed_calibration(
    labels: Annotated[str, Field(title="Labels")],
    judge: Annotated[str | None, Field(title="Judge")] = None,
    check: Annotated[str | None, Field(title="Check")] = None,
    benchmark: Annotated[str | None, Field(title="Benchmark")] = None,
    sample: Annotated[int | None, Field(title="Sample", ge=1)] = None,
) -> State[Any]:
    """Measure checks and judges against people's labels, under the config file.

    Args:
        labels: The label file, as a path within the config file's folder.
        judge: The name of one of the config's judges, to use as the default.
        check: Measure only this check, rule or family.
        benchmark: The config's benchmark whose items the labels name by id. Empty where the file holds the items.
        sample: Use only this many of the labelled items.
    """
    config = overrides.with_settings(deployed_config(judge), sample=sample)
    if benchmark:
        config = overrides.only_benchmarks(config, [benchmark])
    # The form must not be a way to send any file on the worker to a judge.
    folder = Path(os.environ[CONFIG_VARIABLE]).resolve().parent
    path = (folder / labels).resolve()
    if not path.is_relative_to(folder):
        raise ConfigError(f"The label file must be within {folder}, beside the config.")
    home = str(Home.at().root)
    return await calibrate.fn(str(path), config, home, check or None, benchmark or None, False, LOCK_WAIT_SECONDS)
