"""What is to be repaired, and with which models."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.base import require_known
from itemlint.config.models import ModelConfig
from itemlint.config.repair import Mode
from itemlint.config.root import Config
from itemlint.errors import ConfigError, InputError
from itemlint.item import Item
from itemlint.tasks.recheck import Audit, stored_audit
from itemlint.tasks.text.meta_options import meta_kind
from itemlint.tasks.warehouse.readback import Query, known_flaws

# A duplicate is dropped and not reworded, and rewording a leaked item only hides the leak.
REPAIRABLE = ("writing", "shortcut", "label_error")

_TRIED = """
select item_id, bool_or(status = 'accepted') as done, count(*) filter (status <> 'unverified') > 0 as tried
from repairs semi join items using (benchmark, item_id, content_hash)
where benchmark = ? and mode = ? group by item_id
"""


@dataclass(frozen=True)
class Order:
    benchmark: str
    mode: Mode = "fix"
    flaw: str | None = None
    limit: int = 100
    add: int = 2


class Models(NamedTuple):
    writer: ModelConfig
    solver: ModelConfig


@dataclass
class Case:
    """An item on its way through the attempts."""

    item: Item
    targets: list[str]
    flags: list[dict[str, Any]]
    """Its flagged findings in the stored audit."""
    level: str | None = None
    rejected: dict[str, object] = field(default_factory=dict)
    """The last rewrite, and why it failed."""


def choose_models(config: Config) -> Models:
    if (writer := config.judge(config.repair.writer)) is None:
        raise ConfigError("Repairs need a model. Pass --judge MODEL, or list `judges:` in the config.")
    named = config.repair.solver and config.judge(config.repair.solver)
    return Models(writer, named or next((judge for judge in config.judges if judge.model != writer.model), writer))


def check_order(query: Query, order: Order) -> None:
    if order.flaw is None:
        return
    families = known_flaws(query)
    require_known(order.flaw, families, "--flaw")
    if families[order.flaw] not in REPAIRABLE:
        raise InputError(f"Rewriting does not mend {order.flaw}. Use `itemlint export --drop {order.flaw}`.")


def find_cases(query: Query, benchmark: Benchmark, order: Order) -> list[Case]:
    """All that wait for a rewrite: in the benchmark's order, those that were tried before last."""
    audit = stored_audit(query, order.benchmark)
    targets = _targets(audit, [order.flaw] if order.flaw else list(REPAIRABLE))
    flags = audit.findings.filter(pl.col("family").is_in(REPAIRABLE), status="flagged")
    flags_by_item = flags.rows_by_key("item_id", named=True)
    history = query(_TRIED, order.benchmark, order.mode)
    done, tried = (set(history.filter(column)["item_id"]) for column in ("done", "tried"))
    cases = [
        Case(item, targets[item.item_id] if order.mode == "fix" else [], flags_by_item.get(item.item_id, []))
        for item in benchmark.items
        if item.item_id not in done
        and _can_rewrite(item, order.mode)
        and (item.item_id in targets or (order.mode != "fix" and not order.flaw))
    ]
    return sorted(cases, key=lambda case: case.item.item_id in tried)


def _targets(audit: Audit, names: list[str]) -> dict[str, list[str]]:
    flawed = audit.states(names).filter("flawed").sort("flaw").group_by("item_id").agg("flaw")
    return dict(flawed.iter_rows())


def _can_rewrite(item: Item, mode: Mode) -> bool:
    """A new choice would move the letters that "both A and C" names, and make "all of the above" wrong."""
    if item.key is None:
        return False
    kinds = [meta_kind(choice) for choice in item.choices]
    return mode != "distractors" or not ("combination" in kinds or kinds[item.key] == "all")
