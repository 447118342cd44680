"""Plain tables, long or wide. MMLU-Pro's run files are long tables that carry their items."""

import re
from pathlib import PurePath

import polars as pl

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.config.benchmark import BenchmarkConfig, Columns
from itemlint.errors import InputError
from itemlint.item import Item
from itemlint.tasks.ingest import names
from itemlint.tasks.ingest.cells import RowError, as_id
from itemlint.tasks.ingest.containers.table import LINE, Record, Table, rejection
from itemlint.tasks.ingest.layout import Layout, find_layout
from itemlint.tasks.ingest.names import first, squash
from itemlint.tasks.ingest.parsing import parse_embedded
from itemlint.tasks.ingest.predictions.frames import as_score, text_frame
from itemlint.tasks.ingest.predictions.run import ROW_SCHEMA, Run, Setup

_EPOCH = ("epoch", "trial", "repeat")
_BENCHMARK = ("benchmark", "dataset")
_SAID_OR_KEY = ("choice", "answer", "label")
_ABOUT_THE_ITEM = {
    *(*names.ID, *names.STEM, *names.PASSAGE, *names.CHOICES, *names.KEY, *names.CATEGORY, *_EPOCH),
    *(*_BENCHMARK, "variant", "split", "source", "src", "note", "notes", "index", "unnamed0"),
    *("difficulty", "level", "explanation", "rationale", "mean", "average", "total"),
}
_MEASUREMENT = re.compile(
    r"(n|num|total|input|output|prompt|completion)?"
    r"(latency|duration|time|timestamp|tokens|cost|confidence)(m?s|usd)?"
)
_RUN_FILE = re.compile(r"model_outputs_(?P<model>.+?)_(?P<shots>\d+)[-_]?shots?")


class NoPredictions(InputError):
    """The file is neither a log nor a table of answers."""


def read_plain(table: Table, config: BenchmarkConfig, long_only: bool = False) -> Run:
    spelled = {squash(name): name for name in reversed(table.columns)}
    model, said, score = (first(role, spelled) for role in (names.MODEL, names.PREDICTION, names.SCORE))
    if score == "correct" and not _holds_scores(table, spelled[score]):
        score = None
    known = {*_ABOUT_THE_ITEM, *_item_columns(set(spelled), config.columns), model}
    known |= {name for name in spelled if _MEASUREMENT.fullmatch(name)}
    others = [n for place, n in enumerate(table.columns, 1) if squash(n) not in known and n != str(place)]
    has_choices = _has_choices(set(spelled), config.columns)
    maybe_key = None
    if not said and not score and (model or not others) and not has_choices:
        said = maybe_key = first(_SAID_OR_KEY, spelled)
    wide = not (model or said or score or long_only)
    # Beside a bare score, `answer` may be the model's as well as the key.
    unclear = _SAID_OR_KEY if score and not said and not has_choices else ()
    about = [spelled[name] for name in _item_columns(set(spelled) - {model, said, score, *unclear}, config.columns)]
    if not (others if wide else said or score) or not {*names.ID, *names.STEM, *_own(config)} & {
        *map(squash, about)
    }:
        raise NoPredictions(
            f"{table.file}: no known log, nor a table with `id` and either `prediction`, `score` or "
            f"a column for each model. Its columns are: {', '.join(table.columns[:20]) or 'none'}"
        )
    roles = {"model": model, "said": said, "given": score, "epoch": first(_EPOCH, spelled), "variant": "variant"}
    used = {role: spelled[name] for role, name in roles.items() if name in spelled}
    frame = text_frame(table, dict.fromkeys([*about, *used.values(), *(others if wide else [])]))
    run = Run(table.file, [], frame, rejected=[*table.rejected], warnings=[*table.warnings], plain=True, wide=wide)
    run.maybe_key, run.unread = maybe_key and spelled[maybe_key], [n for n in others if squash(n) != said]
    frame = _of_this_benchmark(run, table, _whole_rows(run, table, frame), config.name)
    frame = _with_seen(run, frame, about, config)
    rows = frame.select(
        pl.col(LINE).alias("line"), pl.col("\0seen").alias("seen"), **{r: frame[n] for r, n in used.items()}
    )
    if wide:
        rows = pl.concat(rows.with_columns(model=pl.lit(name), said=frame[name]) for name in others)
    run.rows = _typed(run, rows, _model_of_file(run))
    return run


def _own(config: BenchmarkConfig) -> list[str]:
    return [squash(name) for name in (config.columns.id, config.columns.question) if name]


def _holds_scores(table: Table, column: str) -> bool:
    return bool(text_frame(table, [column]).select(as_score(pl.nth(1)).is_not_null().any()).item())


def _layout(present: set[str], columns: Columns) -> Layout | None:
    fits = all(squash(name) in present for name in columns.names())
    try:
        return find_layout(dict.fromkeys(present, ""), columns if fits else Columns())
    except RowError:
        return None


def _has_choices(present: set[str], columns: Columns) -> bool:
    layout = _layout(present, columns)
    return bool(layout and layout.choices) or not present.isdisjoint(names.CHOICES)


def _of_this_benchmark(run: Run, table: Table, frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """One table may hold several benchmarks, whose ids need not differ."""
    for column in (column for column in table.columns if squash(column) in _BENCHMARK):
        named = text_frame(table, [column])
        own = [value for value in named[column].drop_nulls().unique() if squash(value) == squash(name)]
        kept = frame.join(named.filter(pl.nth(1).is_in(own)), on=LINE, how="semi", maintain_order="left")
        if own and (n := frame.height - kept.height):
            run.warnings.append(f"{run.file}: {n:,} rows whose {column} is not {name!r} were left out.")
            return kept
        if not own and len(others := named[column].drop_nulls().unique().sort()) > 1:
            run.warnings.append(
                f"{run.file}: its column {column} has {', '.join(others.head(5))} and not {name!r}, so all rows "
                "were read. To keep one, give the benchmark its name."
            )
    return frame


def _item_columns(present: set[str], columns: Columns) -> list[str]:
    """The columns that say which item a row is for. A `prompt` beside an id is a filled template."""
    present = present - {"prompt", "input", "inputs", "text"} if first(names.ID, present) else present
    if (layout := _layout(present, columns)) is None:
        found = [first([*map(squash, filter(None, [columns.id])), *names.ID], present), first(names.KEY, present)]
    else:
        found = [*layout.fields]
    return [name for name in dict.fromkeys(found) if name in present and name]


def _whole_rows(run: Run, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    if not table.header or not isinstance(table.rows, list):
        return frame
    needed = max(table.header.index(name) for name in frame.columns[1:]) + 1
    short = [record for record in table.rows if len(record.fields) < needed]
    run.rejected += [
        rejection(run.file, line, f"{len(fields)} cells under {len(table.header)} columns", fields)
        for line, fields in short
    ]
    return frame.filter(~pl.col(LINE).is_in([record.line for record in short])) if short else frame


def _with_seen(run: Run, frame: pl.DataFrame, about: list[str], config: BenchmarkConfig) -> pl.DataFrame:
    """Reads each distinct item once, and points the rows at it."""
    has_id = first([*_own(config)[:1], *names.ID], {*map(squash, about)})
    one_model = not run.wide and not {*map(squash, frame.columns)} & {*names.MODEL, *_EPOCH, "variant"}
    # With no id, a row for each item means that a repeated text is another item.
    key = about if has_id or not (run.wide or one_model) else [*about, LINE]
    distinct = frame.select(LINE, *about).unique(key, keep="first", maintain_order=True)
    records = [Record(row.pop(LINE), row) for row in distinct.iter_rows(named=True)]
    if {*map(squash, about)} & {*names.STEM, squash(config.columns.question or "\0")} - {""}:
        parsed = parse_embedded(run.file, records, config)
        items = {id(record): item for record, item in parsed.entries}
        run.rejected += parsed.rejected
        seen = [items.get(id(record)) for record in records]
    else:
        seen = [_by_id(*record.fields.values()) for record in records]
    run.seen = [item for item in seen if item]
    known = distinct.filter(pl.Series([item is not None for item in seen], dtype=pl.Boolean))
    index = known.select(*key, pl.int_range(pl.len()).alias("\0seen"))
    return frame.join(index, on=key, nulls_equal=True, maintain_order="left")


def _by_id(item_id: str | None, key: str | None = None) -> Item:
    return Item(as_id(item_id) or "", "", reference=key or None)


def _model_of_file(run: Run) -> str:
    path = PurePath(run.file)
    if match := _RUN_FILE.match(path.name):
        run.setup = Setup(shots=int(match["shots"]))
        return match["model"]
    return re.sub(r"(\.[A-Za-z]\w*)?(\.(gz|zst))?$", "", path.name, count=1)


def _typed(run: Run, rows: pl.DataFrame, model: str) -> pl.DataFrame:
    defaults = {"model": model, "said": None, "given": None, "epoch": "1", "variant": None, "position": None}
    has_text = "said" in rows.columns
    rows = rows.with_columns(
        pl.lit(v, pl.String).alias(name) for name, v in defaults.items() if name not in rows.columns
    )
    score, name = as_score(pl.col("given")), pl.col("model").str.strip_chars()
    reason = (
        pl.when(name.fill_null("") == "")
        .then(pl.lit("the row names no model"))
        .when(score.is_null() & (pl.col("given").str.strip_chars() != "") & (not has_text))
        .then(pl.format("the score '{}' is not a number from 0 to 1", "given"))
    )
    bad = rows.with_columns(reason=reason).drop_nulls("reason")
    run.rejected += [rejection(run.file, row["line"], row.pop("reason"), row) for row in bad.iter_rows(named=True)]
    typed = rows.filter(reason.is_null()).with_columns(
        model=name,
        said=pl.col("said").fill_null("") if has_text else pl.col("said"),
        given=score,
        epoch=pl.col("epoch").cast(pl.Float64, strict=False).cast(pl.Int32, strict=False).fill_null(1),
        variant=pl.col("variant").str.strip_chars().replace("", None).fill_null(DEFAULT_VARIANT),
    )
    answered = typed.filter(pl.col("said").is_not_null() | pl.col("given").is_not_null())
    return answered.select(ROW_SCHEMA.names()).cast(ROW_SCHEMA)
