"""The named cues. Each is a way to single out one choice without reading the question."""

from typing import NamedTuple

import polars as pl

from itemlint.item import letter
from itemlint.tasks.text.meta_options import meta_kind

MUCH_LONGER = 1.5
# Beside "yes" and "no", half as long again means nothing.
MUCH_LONGER_CHARACTERS = 10

_TEXT, _BARE, _LENGTH = pl.col("text"), pl.col("bare"), pl.col("length")


class Cue(NamedTuple):
    description: str
    """Completes "The key is ..."."""
    marks: pl.Expr
    """True for the choices that the cue points at. It speaks of an item where that is exactly one."""


_LONGEST = pl.col("greatest_length")
_STARTS_SMALL = _BARE.str.contains(r"^\p{Ll}")

CUES = {
    "leading_space": Cue("the only choice that starts with a space", _TEXT.str.contains(r"^\s")),
    "trailing_space": Cue("the only choice that ends with a space", _TEXT.str.contains(r"\s$")),
    "odd_spacing": Cue(
        "the only choice with a double, hard or invisible space",
        _BARE.str.contains("  |[\t\n\u00a0\u200b-\u200d\u2060\ufeff]"),
    ),
    "no_padding": Cue("the only choice with no space around it", (_TEXT == _BARE) & (pl.col("size") > 2)),
    "only_capital": Cue(
        "the only choice that starts with a capital",
        _BARE.str.contains(r"^\p{Lu}") & _STARTS_SMALL.any().over("row"),
    ),
    "only_lower_case": Cue("the only choice that starts in lower case", _STARTS_SMALL),
    "only_stop": Cue("the only choice that ends in punctuation", _BARE.str.contains("[.!?;,。]$")),
    "only_no_stop": Cue("the only choice that does not end in punctuation", ~_BARE.str.contains("[.!?;,。]$")),
    "only_brackets": Cue("the only choice with brackets", _BARE.str.contains(r"[(\[]")),
    "only_comma": Cue("the only choice with a comma", _BARE.str.contains(", ", literal=True)),
    "all_of_the_above": Cue('"all of the above"', pl.col("meta") == "all"),
    "none_of_the_above": Cue('"none of the above"', pl.col("meta") == "none"),
    "combination": Cue("the only choice that combines others", pl.col("meta") == "combination"),
    "much_longer": Cue(
        "at least half as long again as any other choice",
        (_LONGEST < MUCH_LONGER * _LENGTH) | (_LONGEST < _LENGTH + MUCH_LONGER_CHARACTERS),
    ),
    "longest": Cue("the longest choice", _LENGTH.eq(_LONGEST)),
    "shortest": Cue("the shortest choice", _LENGTH.eq(_LENGTH.min().over("row"))),
}


def position_cues(most_choices: int) -> dict[str, Cue]:
    cues = {
        f"position_{letter(at)}": Cue(f"choice {letter(at)}", pl.col("position") == at)
        for at in range(most_choices)
    }
    return cues | {"position_last": Cue("the last choice", pl.col("position") == pl.col("size") - 1)}


def with_marks(choices: pl.DataFrame) -> pl.DataFrame:
    """Adds a boolean column for each of CUES, true where it points at this choice alone."""
    phrases = choices.filter(_TEXT.str.contains(r"\s"), ~_TEXT.str.contains("[0-9]"))["text"].unique()
    kinds = {text: kind for text in phrases if (kind := meta_kind(text))}
    meta = _TEXT.replace_strict(kinds, default="", return_dtype=pl.String)
    return (
        choices.with_columns(bare=_TEXT.str.strip_chars(), meta=meta)
        .with_columns(length=_BARE.str.len_chars())
        .with_columns(greatest_length=_LENGTH.max().over("row"))
        .with_columns(**{name: cue.marks for name, cue in CUES.items()})
        .with_columns(pl.col(*CUES) & (pl.col(*CUES).sum().over("row") == 1))
    )
