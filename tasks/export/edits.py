"""An audited benchmark, with people's keys and accepted rewrites put in."""

from dataclasses import dataclass, field, replace

import polars as pl

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.finding import HUMAN
from itemlint.item import Item
from itemlint.tasks.warehouse.readback import Query, stored_config, stored_items, to_items, with_answer

_REWRITES = """
select item_id, items.passage, items.category, repairs.question, repairs.choices, repairs.answer,
    mode, target, writer, flags_gone
from repairs
join items using (benchmark, item_id, content_hash)
join runs using (run_id)
where benchmark = ? and repairs.status = 'accepted'
qualify row_number() over (partition by item_id order by run_number desc) = 1
order by position
"""


@dataclass
class Draft:
    benchmark: Benchmark
    config: Config
    findings: pl.DataFrame
    """In the shape of `raw_findings`, and true of the items as they are now."""
    edits: dict[str, dict[str, object]] = field(default_factory=dict)
    """What was done to an item, by its id."""

    def put(self, edited: dict[str, Item], predictions: pl.DataFrame) -> None:
        items = [edited.get(item.item_id, item) for item in self.benchmark.items]
        self.benchmark = replace(self.benchmark, items=items, predictions=predictions)

    def clear(self, outdated: pl.Expr) -> None:
        status = pl.when(outdated & (pl.col("status") == "flagged")).then(pl.lit("clear")).otherwise("status")
        self.findings = self.findings.with_columns(status=status)


def read_draft(query: Query, name: str) -> Draft:
    config = stored_config(query, name)
    entry = next(entry for entry in config.benchmarks if entry.name == name)
    predictions = query("select * exclude (benchmark) from predictions where benchmark = ?", name)
    findings = query("select *, false as advisory from findings where benchmark = ? and is_flaw", name)
    return Draft(Benchmark(entry, stored_items(query, name), predictions), config, findings)


def fix_keys(draft: Draft) -> None:
    """Only people's keys: one drawn from the models' answers would grade them against themselves."""
    said = draft.findings.filter(pl.col("suggested_answer").is_not_null(), source=HUMAN, family="label_error")
    whole_flaw_last = said.sort(pl.col("check_id") == pl.col("family"), "check_id")
    corrections = {row["item_id"]: row for row in whole_flaw_last.iter_rows(named=True)}
    fixed = {}
    for item in draft.benchmark.items:
        row = corrections.get(item.item_id)
        if row and row["suggested_answer"] != item.answer:
            fixed[item.item_id] = with_answer(item, row["suggested_answer"])
            edit = {"edit": "key", "before": item.answer, "after": row["suggested_answer"], "note": row["evidence"]}
            draft.edits[item.item_id] = edit
    # The answers that models gave to these items were scored against the old key.
    is_fixed = pl.col("item_id").is_in(list(fixed))
    draft.put(fixed, draft.benchmark.predictions.filter(~is_fixed))
    about_old_key = is_fixed & (pl.col("family") == "label_error")
    draft.findings = draft.findings.filter(~(about_old_key & (pl.col("source") == HUMAN)))
    draft.clear(about_old_key)


def apply_repairs(query: Query, draft: Draft) -> None:
    """The latest accepted rewrite of each item that has not been edited since, nor had its key corrected."""
    rows = query(_REWRITES, draft.benchmark.name).filter(~pl.col("item_id").is_in(list(draft.edits)))
    originals = {item.item_id: item for item in draft.benchmark.items}
    rewrites = {item.item_id: item for item in to_items(rows)}
    for row in rows.iter_rows(named=True):
        old = originals[row["item_id"]]
        draft.edits[old.item_id] = {
            "edit": "rewrite",
            "written_by": f"model:{row['writer']}",
            "mode": row["mode"],
            "target": row["target"],
            "before": {"question": old.question, "choices": old.choices, "answer": old.answer},
        }
    rewritten = pl.col("item_id").is_in(list(rewrites))
    draft.put(rewrites, draft.benchmark.predictions.filter(~rewritten))
    draft.findings = draft.findings.join(rows.select("item_id", "flags_gone"), on="item_id", how="left")
    draft.clear(rewritten & pl.col("flags_gone").list.contains(pl.col("check_id")))
    # A person's "this is fine" was about the original.
    lapsed = rewritten & (pl.col("source") == HUMAN) & (pl.col("status") == "clear")
    draft.findings = draft.findings.filter(~lapsed).drop("flags_gone")
