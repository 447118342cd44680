"""Recording changes as a Prefect task."""

from itemlint.tasks.changes import record
from itemlint.tasks.door import door

record_changes = door("what changed")(record.record_changes)
