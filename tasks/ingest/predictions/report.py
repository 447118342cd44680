"""The joined rows of all runs as the predictions table, the join's own tables, and what the user should hear."""

import unicodedata
from collections import defaultdict

import polars as pl

from itemlint.benchmark import PREDICTION_SCHEMA, Tables
from itemlint.errors import InputError

_REPEAT = ("item_id", "model", "variant")
_DRIFTED = pl.col("difference").is_not_null()
_UNMATCHED = pl.col("item_id").is_null()
_MANY_UNPARSED = 0.25
"""Above this share the answers' form may be unknown. The worst of 29 models on MMLU-Pro has 23%."""


def without_look_alikes(rows: pl.DataFrame) -> pl.DataFrame:
    """A row is no other version of an item that its model also answered as it stands: it is another item."""
    reworded = pl.col("difference").is_in(["question", "choices"])
    if not rows.select(reworded.any()).item():
        return rows
    look_alike = reworded & pl.col("joined").any().over("item_id", "model")
    return rows.with_columns(pl.when(look_alike).then(None).otherwise(pl.col("item_id", "difference")).name.keep())


def predictions(rows: pl.DataFrame) -> pl.DataFrame:
    """Further rows for one item and model become further epochs."""
    joined = rows.filter("joined")
    if joined.select(_REPEAT).is_duplicated().any() or (joined["epoch"] < 1).any():
        joined = joined.with_columns(epoch=pl.col("epoch").rank("ordinal").over(_REPEAT))
    return joined.select(PREDICTION_SCHEMA.names()).cast(PREDICTION_SCHEMA)


def tables(rows: pl.DataFrame, n_items: int) -> Tables:
    joins = rows.group_by("model").agg(
        n_rows=pl.len(),
        n_matched=(~_DRIFTED & ~_UNMATCHED).sum(),
        n_drifted=_DRIFTED.sum(),
        n_unmatched=_UNMATCHED.sum(),
        n_missing=n_items - pl.col("item_id").filter("joined").n_unique(),
        n_unparsed=(pl.col("unparsed") & pl.col("joined")).sum(),
    )
    drifted = rows.filter(_DRIFTED).select(
        "model", "item_id", "file", "line", "difference", "in_log", "in_benchmark", "joined"
    )
    return {"prediction_joins": joins.sort("model"), "drifted_rows": drifted}


def warnings(rows: pl.DataFrame) -> list[str]:
    joined = rows.filter("joined")
    about_answers = [*_repeats(joined), *_rescored(joined), *_unparsed(joined), *_spellings(joined)]
    return [*_unmatched(rows), *_drift(rows), *about_answers]


def require_a_match(rows: pl.DataFrame) -> None:
    """Answers that are all for other items are the wrong files."""
    if not rows.is_empty() and rows.select(_UNMATCHED.all()).item():
        file, example = rows.select("file", "seen_as").row(0)
        raise InputError(
            f"{file}: no answer is for an item of this benchmark; the first is for {example!r}. "
            "Check that the two belong together, and that `itemlint preview` shows the same ids."
        )


def _unmatched(rows: pl.DataFrame) -> list[str]:
    files = rows.group_by("file", maintain_order=True).agg(
        _UNMATCHED.sum().alias("n"), pl.len(), pl.col("seen_as").filter(_UNMATCHED).first()
    )
    return [
        f"{file}: {'all' if n == total else f'{n:,} of'} {total:,} answers are for no item of this benchmark, "
        f"such as {example!r}. They were left out."
        for file, n, total, example in files.filter(pl.col("n") > 0).iter_rows()
    ]


def _drift(rows: pl.DataFrame) -> list[str]:
    models = rows.filter(_DRIFTED).group_by("model", maintain_order=True).agg(pl.len(), pl.col("joined").sum())
    return [
        f"Version drift: {model} saw another version of the item in {n:,} rows. {n - joined:,} were left out, and "
        f"{joined:,} that differ only in the key were scored against this benchmark's. See drifted_rows."
        for model, n, joined in models.iter_rows()
    ]


def _repeats(joined: pl.DataFrame) -> list[str]:
    repeated = joined.filter(~pl.struct(*_REPEAT, "epoch").is_first_distinct())
    return [
        f"{file}: {n:,} answers repeat an item that {', '.join(models)} had answered, and are averaged with the "
        "earlier ones as further epochs. If they are another run, give it its own `model` or `variant`."
        for file, n, models in repeated.group_by("file", maintain_order=True)
        .agg(pl.len(), pl.col("model").unique(maintain_order=True))
        .iter_rows()
    ]


def _rescored(joined: pl.DataFrame) -> list[str]:
    differing = joined.filter(~_DRIFTED, pl.col("score") != pl.col("given"))
    return [
        f"{file}: {n:,} answers score differently here than in the file, first at line {line}. "
        "They were scored by the choice that they name, against this benchmark's key."
        for file, n, line in differing.group_by("file", maintain_order=True)
        .agg(pl.len(), pl.first("line"))
        .iter_rows()
    ]


def _unparsed(joined: pl.DataFrame) -> list[str]:
    shares = joined.group_by("model", maintain_order=True).agg(pl.col("unparsed").mean())
    return [
        f"No answer could be read from {share:.0%} of {model}'s replies. They count as wrong."
        for model, share in shares.filter(pl.col("unparsed") > _MANY_UNPARSED).iter_rows()
    ]


def _spellings(joined: pl.DataFrame) -> list[str]:
    alike = defaultdict(list)
    for model in joined["model"].unique().sort():
        alike[unicodedata.normalize("NFKC", model).casefold()].append(model)
    return [
        f"{' and '.join(map(repr, models))} count as different models. If they are one, spell its name one way."
        for models in alike.values()
        if len(models) > 1
    ]
