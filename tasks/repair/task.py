"""Repairs as a Prefect task."""

from itemlint.tasks.door import door
from itemlint.tasks.repair import run

repair_benchmark = door("{order.benchmark}: rewrite and audit again")(run.repair_benchmark)
