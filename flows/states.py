"""How runs look in Prefect: readable names, and states that are true to what happened."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Completed, Crashed, Failed

from itemlint.outcome import RunOutcome
from itemlint.tasks.warehouse.store import Store


def run_name() -> str:
    return f"{flow_run.flow_name} {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"


def final_state(outcome: RunOutcome) -> State[Any]:
    """A run that published but is not complete must not be green in the UI."""
    if outcome.status == "complete":
        return Completed(data=outcome)
    return Failed(
        name="GateFailed" if outcome.failed_gates else "Incomplete", message=outcome.message, data=outcome
    )


async def close_dead_runs(store: Store) -> None:
    """A killed run stays `Running` in Prefect. This run holds the lock, so the earlier ones are dead."""
    for run in store.unpublished_runs:
        if run.flow_run_id:
            async with get_client() as client:
                with suppress(ObjectNotFound):
                    state = (await client.read_flow_run(UUID(run.flow_run_id))).state
                    if state and not state.is_final():
                        await client.set_flow_run_state(run.flow_run_id, Crashed(message=run.message), force=True)
