"""The page."""

from collections.abc import Iterator

from jinja2 import Environment

from itemlint.tasks.report.verdict import verdicts
from itemlint.tasks.warehouse.connection import Connection

_PAGE = """<!doctype html><meta charset="utf-8"><title>Benchmark audit</title>
{% for verdict in verdicts %}
<h2>{{ verdict.benchmark }}</h2><p>{{ verdict.sentences | join(" ") }}</p>{% endfor %}"""


def render(db: Connection) -> Iterator[str]:
    return Environment(autoescape=True).from_string(_PAGE).generate(verdicts=verdicts(db))
