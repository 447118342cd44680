"""Storing and publishing as Prefect tasks."""

from itemlint.outcome import RunOutcome
from itemlint.tasks.door import door
from itemlint.tasks.warehouse.store import Store
from itemlint.tasks.warehouse.workspace import Workspace


@door("{workspace.benchmark}: store")
def save(workspace: Workspace, store: Store, inputs: str) -> None:
    """An audit in which something failed is not one to repeat, so its inputs are not noted."""
    store.save(workspace, None if workspace.failures() else inputs)


@door("publish audit.duckdb")
def publish(store: Store, outcome: RunOutcome) -> None:
    store.publish(outcome.status, outcome.message)
