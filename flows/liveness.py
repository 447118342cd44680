"""A killed run stays `Running` in Prefect. So each run holds a lock: one whose lock is free is dead."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from itemlint.config.root import Config
from itemlint.errors import StoreError
from itemlint.home import Home
from itemlint.tasks.files import writing
from itemlint.tasks.gates.webhook import notify
from itemlint.tasks.warehouse.lock import claim

DIED = "was killed, or its machine went down."


@contextmanager
def alive(home: Home, config: Config) -> Iterator[None]:
    """Wraps the whole of a flow."""
    close_dead_runs(home, config)
    mark = _marks(home) / f"{flow_run.id}.run"
    with claim(mark.with_suffix(".lock")):
        try:
            with writing(mark, StoreError) as draft:  # only now, so that nobody finds it before its lock is held
                draft.write_text(str(flow_run.name), "utf-8")
            yield
        finally:
            _forget(mark)


def close_dead_runs(home: Home, config: Config) -> None:
    """Marks them as crashed in Prefect, and tells the webhook, which they could not."""
    for mark in _marks(home).glob("*.run"):
        with claim(mark.with_suffix(".lock")) as free:
            if free:
                if mark.exists():  # or the run has ended this moment
                    _close(UUID(mark.stem))
                    notify(config, "crashed", f"The run '{mark.read_text('utf-8')}' {DIED}")
                _forget(mark)


def _marks(home: Home) -> Path:
    return home.work / "running"


def _forget(mark: Path) -> None:
    mark.unlink(missing_ok=True)
    mark.with_suffix(".lock").unlink(missing_ok=True)


def _close(run: UUID) -> None:
    message = f"The process {DIED}"
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        for task in client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run]))):
            if task.state and not task.state.is_final():
                client.set_task_run_state(task.id, Crashed(message=message), force=True)
        state = client.read_flow_run(run).state
        if state and not state.is_final():
            client.set_flow_run_state(run, Crashed(message=message), force=True)
