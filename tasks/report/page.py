"""Puts the page together. Jinja escapes every value, and the page's policy lets only its own code and style run."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from itemlint.printable import printable
from itemlint.tasks.report import changes, cost, ranking, rates, status, trends, verdict, words
from itemlint.tasks.report.items import item_blocks
from itemlint.tasks.report.rows import grouped, keyed
from itemlint.tasks.warehouse.connection import Connection

SCRIPTS = ("text.js", "item.js", "browser.js", "page.js")
STYLES = ("base.css", "charts.css", "items.css")


def render(db: Connection) -> Iterator[str]:
    script, style = _assets(SCRIPTS), _assets(STYLES)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    )
    template = _environment().get_template("page.html")
    return template.generate(script=script, style=style, policy=Markup(policy), **_contents(db))


def _contents(db: Connection) -> dict[str, Any]:
    rule_texts = status.rule_texts(db)
    flaw_rates = verdict.flaw_rates(db)
    return {
        "run": status.latest_audit(db),
        "benchmarks": status.benchmarks(db),
        "gaps": status.gaps(db),
        "warnings": status.warnings(db),
        "verdicts": {found.benchmark: found for found in verdict.verdicts(db, flaw_rates)},
        "rates": {name: keyed(of_one, "flaw") for name, of_one in grouped(flaw_rates).items()},
        "rates_axis_end": rates.axis_end([rate.ci_high for rate in flaw_rates]),
        "heat_map": rates.heat_map(db),
        "corrected": rates.corrected(db),
        "categories": rates.worst_categories(db),
        "guesses": rates.guesses(db),
        "cues": rates.cues(db),
        "rule_texts": rule_texts,
        "rankings": ranking.rankings(db),
        "ladders": ranking.ladders(db),
        "changes": changes.changes(db),
        "gates": changes.gates(db),
        "trends": trends.trends(db),
        "cost": cost.cost(db),
        "recent_runs": cost.recent_runs(db),
        "item_blocks": item_blocks(db, rule_texts),
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("itemlint.tasks.report"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": words.percent,
        "points": words.points,
        "plural": words.plural,
        "p_value": words.p_value,
        "dollars": words.dollars,
        "listed": words.listed,
        "capital": words.capital,
        "causes": words.causes,
        "fixes": words.fixes,
        "noun": lambda flaw: words.FLAWS[flaw].noun,
        "checks_run": verdict.checks_run,
        "axis_end": rates.axis_end,
        "heat": rates.heat,
    }
    environment.globals |= {"FLAWS": words.FLAWS, "HEAT_STEPS": rates.HEAT_STEPS, "items_link": _items_link}
    return environment


def _printable(value: object) -> object:
    """Markup is the page's own, or made of values that have been through here."""
    return printable(value) if type(value) is str else value


def _items_link(**filters: str) -> str:
    return f"#items?{urlencode(filters)}"


def _assets(names: tuple[str, ...]) -> Markup:
    folder = files("itemlint.tasks.report") / "assets"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
