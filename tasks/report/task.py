"""The report as a Prefect task."""

from itemlint.home import Home
from itemlint.tasks.door import door
from itemlint.tasks.report.build import build_report


@door("write the report")
def write_report(home: Home) -> None:
    build_report(home)
