"""How runs look in Prefect: readable names, and states that are true to what happened."""

from datetime import UTC, datetime
from typing import Any

from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from itemlint.outcome import RunOutcome


def run_name() -> str:
    """A scheduled run is set up a little before its time."""
    start = max(datetime.now(UTC), flow_run.scheduled_start_time).astimezone(UTC)
    return f"{flow_run.flow_name} {start:%Y-%m-%d %H:%M} UTC"


def final_state(outcome: RunOutcome) -> State[Any]:
    """A run that published but is not complete must not be green in the UI."""
    if outcome.status == "complete":
        return Completed(data=outcome)
    return Failed(
        name="GateFailed" if outcome.failed_gates else "Incomplete", message=outcome.message, data=outcome
    )
