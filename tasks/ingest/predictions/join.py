"""A run's rows on the benchmark's items: matched, mapped to the benchmark's order of choices, and scored."""

import json
from collections import Counter
from typing import NamedTuple

import polars as pl

from itemlint.config.benchmark import PredictionsFile
from itemlint.errors import InputError
from itemlint.item import Item, letter
from itemlint.tasks.ingest import keys
from itemlint.tasks.ingest.choices import Choices
from itemlint.tasks.ingest.matching import Match, Matcher
from itemlint.tasks.ingest.predictions.answers import scores_apart, with_positions
from itemlint.tasks.ingest.predictions.run import Run, Setup

_TEXTS = ("item_id", "seen_as", "difference", "in_log", "in_benchmark")
JOINED_COLUMNS = (
    *("file", "line", "model", "variant", "epoch", *_TEXTS),
    *("joined", "prediction", "score", "given", "unparsed", "setup"),
)


class _Pair(NamedTuple):
    seen: Item
    match: Match | None

    @property
    def choices(self) -> tuple[str, ...]:
        """In the order that the model saw."""
        return (self.seen.choices or self.match.item.choices) if self.match and self.match.order else ()


def join_run(run: Run, matcher: Matcher, used: Counter[int], source: PredictionsFile) -> pl.DataFrame:
    """Every row of the run in `JOINED_COLUMNS`, with no `item_id` where it is unmatched."""
    pairs = [_Pair(seen, matcher.match(seen, used, run.in_prompt)) for seen in run.seen]
    rows = run.rows.join(_items(pairs), on="seen", how="left", maintain_order="left")
    rows = with_positions(run, scores_apart(run, rows, source), [pair.choices for pair in pairs], source)
    rows = rows.join(_choices(pairs), on=["seen", "position"], how="left", maintain_order="left")
    rows = _scored(_with_several(_scores_only(rows, pairs), pairs))
    _doubt_perfect_answers(run, rows)
    stated = {name: value for name in Setup._fields if (value := getattr(source, name)) is not None}
    rows = rows.with_columns(file=pl.lit(run.file), setup=pl.lit(run.setup._replace(**stated).to_json(), pl.String))
    return (_models_only(run, rows) if run.wide else rows).select(JOINED_COLUMNS)


def _items(pairs: list[_Pair]) -> pl.DataFrame:
    rows = [
        (
            match and match.item.item_id,
            seen.item_id or seen.question[:60],
            match and match.difference,
            match and _part(seen, match.difference),
            match and _part(match.item, match.difference),
            len(match.order) if match else 0,
            len(match.item.keys) if match else 0,
        )
        for seen, match in pairs
    ]
    schema = dict.fromkeys(_TEXTS, pl.String()) | {"n_choices": pl.Int64(), "n_keys": pl.Int64()}
    return pl.DataFrame(rows, schema, orient="row").with_columns(seen=pl.int_range(pl.len()))


def _part(item: Item, difference: str | None) -> str | None:
    if difference == "key":
        return f"{item.answer}: {item.answer_text}" if item.keys else item.answer
    if difference == "choices":
        return json.dumps(item.choices, ensure_ascii=False)
    return difference and item.full_question


def _choices(pairs: list[_Pair]) -> pl.DataFrame:
    """For each choice as seen, its letter in the benchmark and whether it is a key."""
    matches = [(n, match) for n, (_, match) in enumerate(pairs) if match]
    letters = [letter(n) for n in range(max((len(match.order) for _, match in matches), default=0))]
    return pl.DataFrame(
        {
            "seen": [n for n, match in matches for _ in match.order],
            "position": [position for _, match in matches for position in range(len(match.order))],
            "letter": [letters[own] for _, match in matches for own in match.order],
            "right": [own in match.item.keys for _, match in matches for own in match.order],
        },
        {"seen": pl.Int64, "position": pl.Int64, "letter": pl.String, "right": pl.Boolean},
    )


def _scores_only(rows: pl.DataFrame, pairs: list[_Pair]) -> pl.DataFrame:
    """Where a tool offered choices, like yes and no, for an open-ended item, only its score carries over."""
    offered = [n for n, (seen, match) in enumerate(pairs) if match and seen.choices and not match.item.choices]
    if not offered:
        return rows
    kept = ~pl.col("seen").is_in(offered)
    return rows.with_columns(
        pl.when(kept).then(pl.col("said", "position")).name.keep(),
        item_id=pl.when(kept | pl.col("given").is_not_null()).then("item_id"),
    )


def _doubt_perfect_answers(run: Run, rows: pl.DataFrame) -> None:
    if not run.maybe_key or rows.filter("joined")["score"].min() != 1:
        return
    doubt = f"{run.file}: the column {run.maybe_key!r} is right on every item, so it may be the key"
    if run.unread:
        raise InputError(
            f"{doubt}. Rename the column with the model's answers to `prediction`; "
            f"these were not read: {', '.join(run.unread[:20])}"
        )
    run.warnings.append(f"{doubt}. It was read as the model's answers.")


def _with_several(rows: pl.DataFrame, pairs: list[_Pair]) -> pl.DataFrame:
    """On an item with several keys, an answer like "A,D" is right if it names exactly those."""
    texts = rows.filter(pl.col("n_keys") > 1, pl.col("letter").is_null(), pl.col("said") != "").select(
        "seen", "said"
    )
    found = []
    for seen, said in texts.unique().iter_rows():
        match = pairs[seen].match
        if match and (named := keys.read_key(keys.Cell(said, Choices(pairs[seen].choices)), "letter")):
            own = tuple(sorted(match.order[position] for position in named))
            found.append((seen, said, ",".join(map(letter, own)), own == match.item.keys))
    if not found:
        return rows
    several = pl.DataFrame(found, ["seen", "said", "letter", "right"], orient="row")
    return rows.update(several, on=["seen", "said"])


def _scored(rows: pl.DataFrame) -> pl.DataFrame:
    said, given, difference = pl.col("said"), pl.col("given"), pl.col("difference")
    open_ended = pl.col("n_choices") == 0
    only_scored = said.is_null() & pl.col("position").is_null()
    prediction = pl.when(~open_ended).then("letter").when(said.str.strip_chars() != "").then(said)
    unparsed = prediction.is_null() & ~only_scored
    # The log's own score counts where it is all there is, or knows more: a hidden key, partial credit.
    score = (
        pl.when(only_scored)
        .then(given)
        .when(unparsed & (open_ended | (pl.col("n_keys") > 0)))
        .then(0.0)
        .when(open_ended | (pl.col("n_keys") == 0))
        .then(pl.when(difference.is_null()).then(given))
        .when((pl.col("n_keys") > 1) & given.is_not_null() & difference.is_null())
        .then(given)
        .otherwise(pl.col("right").cast(pl.Float64))
    )
    joined = pl.col("item_id").is_not_null() & (difference.is_null() | ((difference == "key") & ~only_scored))
    return rows.with_columns(prediction=prediction, unparsed=unparsed, score=score, joined=joined)


def _models_only(run: Run, rows: pl.DataFrame) -> pl.DataFrame:
    """A column of a wide table that holds no answer at all is a remark, not a model that got everything wrong."""
    columns = rows.filter("joined").group_by("model", maintain_order=True).agg(pl.col("unparsed").all())
    remarks = columns.filter("unparsed")["model"].to_list()
    if remarks:
        run.warnings.append(f"{run.file}: these columns hold no answers and were left out: {', '.join(remarks)}.")
    return rows.filter(~pl.col("model").is_in(remarks)) if remarks else rows
