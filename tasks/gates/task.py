"""Gates as a Prefect task."""

from itemlint.tasks.door import door
from itemlint.tasks.gates import check

check_gates = door("check gates")(check.check_gates)
