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

# Those since the last flow that published, which closed the ones before it.
_DEAD_RUNS = """
select flow_run_id, message
from runs
where flow_run_id is not null and run_id <> ? and run_number > (
    select coalesce(max(run_number), 0) from runs
    where flow_run_id is not null and status not in ('crashed', 'failed')
)
"""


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
    for flow_run_id, message in store.query(_DEAD_RUNS, store.run_id).iter_rows():
        async with get_client() as client:
            with suppress(ObjectNotFound):
                state = (await client.read_flow_run(UUID(flow_run_id))).state
                if state and not state.is_final():
                    await client.set_flow_run_state(flow_run_id, Crashed(message=message), force=True)
