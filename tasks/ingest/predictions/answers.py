"""From what a model said to the position of its choice. Each distinct answer to an item is read once."""

from collections.abc import Sequence

import polars as pl

from itemlint.config.benchmark import KeyFormat, PredictionsFile
from itemlint.errors import InputError
from itemlint.item import letter
from itemlint.tasks.ingest import keys
from itemlint.tasks.ingest.choices import Choices
from itemlint.tasks.ingest.extraction import extract_answer
from itemlint.tasks.ingest.predictions.frames import as_score
from itemlint.tasks.ingest.predictions.run import Run

_LETTERS = {spell(letter(n)): n for n in range(26) for spell in (str.upper, str.lower)}
_SAID = pl.col("said").str.strip_chars()
_IS_NUMBER = _SAID.str.contains(r"^\d+([.,]0+)?$")


def scores_apart(run: Run, rows: pl.DataFrame, source: PredictionsFile) -> pl.DataFrame:
    """Moves to `given` the columns of a wide table that hold scores, which 0 and 1 may or may not be."""
    if not run.plain or source.answer_format not in (None, "score") or not (run.wide or source.answer_format):
        return rows
    models = (
        rows.filter(_SAID != "")
        .unique(["model", "said", "n_choices"])
        .group_by("model")
        .agg(
            scored=as_score(_SAID).is_not_null().all(),
            digits=_IS_NUMBER.all(),
            most=pl.col("n_choices").max(),
            words=_SAID.str.contains("[A-Za-z]").any(),
        )
        .filter(pl.col("scored") | (source.answer_format == "score"))
    )
    if not source.answer_format:
        # "True" and "yes" are answers too, where an item has two choices or none.
        models = models.filter(~pl.col("words") | (pl.col("most") > 3))
        if models.filter("digits", most=2).height:
            raise InputError(
                f"{run.file}: 0 and 1 may be scores or choices. Set `answer_format` to score or index0."
            )
        if models.height:
            run.warnings.append(
                f"{run.file}: {models.height} columns hold only values from 0 to 1 and were read as the scores of "
                f"models named {', '.join(models['model'].sort().head(10))}. "
                "If they are answers, set `answer_format`."
            )
    scored = pl.col("model").is_in(models["model"].to_list())
    unreadable = rows.filter(scored, _SAID != "", as_score(_SAID).is_null())
    if unreadable.height:
        line, model, said = unreadable.select("line", "model", "said").row(0)
        run.warnings.append(
            f"{run.file}: {unreadable.height:,} scores are no number from 0 to 1, first {said[:40]!r} for {model} "
            f"at line {line}. They count as missing."
        )
    return rows.with_columns(
        given=pl.when(scored).then(as_score(_SAID)).otherwise("given"), said=pl.when(~scored).then("said")
    ).filter(~scored | pl.col("given").is_not_null())


def with_positions(
    run: Run, rows: pl.DataFrame, choices: Sequence[tuple[str, ...]], source: PredictionsFile
) -> pl.DataFrame:
    """Fills `position`. `choices` are those that the model saw, for each of `run.seen`."""
    said = (_SAID != "") & (pl.col("n_choices") > 0) & pl.col("position").is_null()
    as_letter = _SAID.replace_strict(_LETTERS, default=None, return_dtype=pl.Int64)
    rows = rows.with_columns(open=said.fill_null(False), as_letter=as_letter, number=_IS_NUMBER)
    # A model that answers in letters did not mean a choice's text by a stray "2".
    habits = (
        rows.filter("open")
        .group_by("model")
        .agg(in_letters=pl.col("as_letter").is_not_null().mean() > 0.5, in_numbers=pl.col("number").mean() > 0.5)
    )
    rows = rows.join(habits, on="model", how="left", maintain_order="left")
    format = source.answer_format
    by_letter = pl.col("open") & pl.col("as_letter").is_not_null() & pl.lit(format in (None, "letter"))
    by_letter &= pl.col("in_letters") | (pl.col("as_letter") < pl.col("n_choices"))
    stray = pl.col("number") & pl.col("in_letters") & pl.lit(format in (None, "letter"))
    rows = rows.with_columns(
        position=pl.when(by_letter & (pl.col("as_letter") < pl.col("n_choices")))
        .then("as_letter")
        .otherwise("position"),
        open=pl.col("open") & ~by_letter & ~stray,
        counted=pl.col("number") & pl.col("in_numbers") & pl.lit(run.plain),
    )
    texts = rows.filter("open").select("seen", "said", "counted").unique(maintain_order=True)
    cells = [keys.Cell(text, Choices(choices[seen])) for seen, text, _ in texts.iter_rows()]
    counted = [cell for cell, number in zip(cells, texts["counted"], strict=True) if number]
    numbers = format if format in keys.DESCRIPTIONS else _number_format(run.file, counted)
    found = [
        _position(cell, numbers if number or format not in (None, "letter") else None)
        for cell, number in zip(cells, texts["counted"], strict=True)
    ]
    read = texts.with_columns(open=True, read=pl.Series(found, dtype=pl.Int64))
    rows = rows.join(read, on=["seen", "said", "counted", "open"], how="left", maintain_order="left")
    return rows.with_columns(position=pl.coalesce("position", "read"))


def _number_format(file: str, cells: list[keys.Cell]) -> KeyFormat:
    formats = keys.candidates(cells)
    if len(formats) > 1:
        raise InputError(
            f"{file}: answers like {cells[0].value!r} may be {' or '.join(keys.DESCRIPTIONS[f] for f in formats)}. "
            f"Set `answer_format` to {' or '.join(formats)} in the config."
        )
    return formats[0]


def _position(cell: keys.Cell, format: KeyFormat | None) -> int | None:
    if format is None:
        return extract_answer(cell.value, cell.choices.texts)
    found = keys.read_key(cell, format)
    return found[0] if found and len(found) == 1 else None
