"""Tests each named cue against chance, and flags the items whose key a strong cue points at."""

from typing import Any

import polars as pl

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.checks.shortcut.chance import ALPHA, at_least, choice_table
from itemlint.tasks.checks.shortcut.cues import CUES, Cue, position_cues
from itemlint.tasks.stats.inference import holm

CHECK_ID = "choice_cue"

MIN_ITEMS = 10
# How far from chance towards always right a cue must be to flag items. With four choices that is a rate of 50%,
# from where most of its hits are more than luck. A large benchmark makes far weaker cues significant.
MIN_STRENGTH = 1 / 3
MAX_CUE_WARNINGS = 3


def run(context: Context) -> Outcome:
    items, choices = choice_table(context, MIN_ITEMS)
    positions = position_cues(max(len(item.choices) for item in items))
    pointers = {name: pl.col(name) for name in CUES} | {name: cue.marks for name, cue in positions.items()}
    pointed = pl.concat(
        choices.lazy().filter(marks).select("row", "group", "category", "size", "is_key", cue=pl.lit(name))
        for name, marks in pointers.items()
    ).collect()
    tests = _tests(pointed.filter(pl.col("row") == pl.col("group")), by_category=choices["category"].n_unique() > 1)

    giveaways = {row["row"]: row for row in _giveaways(pointed, tests).iter_rows(named=True)}
    findings = [_finding(item.item_id, giveaways.get(row)) for row, item in enumerate(items)]
    return Outcome(findings, {"cue_tests": tests}, _warnings(tests, positions))


def _tests(pointed: pl.DataFrame, by_category: bool) -> pl.DataFrame:
    scopes = [pointed.with_columns(category=pl.lit(None, pl.String))]
    if by_category:
        scopes.append(pointed.drop_nulls("category"))
    tallies = (
        pl.concat(scopes)
        .group_by("cue", "category")
        .agg(n_items=pl.len(), n_right=pl.col("is_key").sum(), chance=(1 / pl.col("size")).mean().round(9))
        # A test that cannot reach significance only weakens the others (Tarone 1990).
        .filter(pl.col("chance") ** pl.col("n_items") < ALPHA)
        .sort("cue", "category")
    )
    p_values = at_least(tallies["n_right"], tallies["n_items"], tallies["chance"])
    return (
        tallies.with_columns(
            rate=pl.col("n_right") / pl.col("n_items"), p_value=p_values, p_adjusted=holm(p_values)
        )
        .with_columns(significant=pl.col("p_adjusted") < ALPHA)
        .with_columns(gives_away=pl.col("significant") & (_strength() >= MIN_STRENGTH))
    )


def _strength() -> pl.Expr:
    return (pl.col("rate") - pl.col("chance")) / (1 - pl.col("chance"))


def _giveaways(pointed: pl.DataFrame, tests: pl.DataFrame) -> pl.DataFrame:
    """The surest cue for each item that has one. The key's position is a matter of storage, and no item's flaw."""
    strong = tests.filter("gives_away", pl.col("cue").is_in(list(CUES))).rename({"category": "scope"})
    return (
        pointed.filter("is_key")
        .join(strong, on="cue")
        .filter(pl.col("scope").is_null() | (pl.col("scope") == pl.col("category")))
        .sort(pl.col("p_value"), pl.col("cue"), pl.col("scope"))
        .unique("row", keep="first")
    )


def _finding(item_id: str, cue: dict[str, Any] | None) -> Finding:
    if cue is None:
        return Finding(item_id, CHECK_ID, "clear")
    evidence = (
        f"The key is {CUES[cue['cue']].description}. In {cue['scope'] or 'this benchmark'} such a choice is right "
        f"in {cue['n_right']} of {cue['n_items']} items, where chance gives {cue['chance']:.0%}."
    )
    return Finding(item_id, CHECK_ID, "flagged", evidence, cue["rate"], details={"cue": cue["cue"]})


def _warnings(tests: pl.DataFrame, positions: dict[str, Cue]) -> list[str]:
    """A line for the key's position, and for the surest cues that flag items."""
    surest = tests.filter("significant").sort(pl.col("category").is_not_null(), "p_value", -_strength(), "cue")
    is_position = pl.col("cue").is_in(list(positions))
    advice = "No item is flagged for that. Shuffle the choices before asking a model, if your harness does not."
    warnings = [f"{_sentence(test, positions)} {advice}" for test in surest.filter(is_position).head(1).to_dicts()]
    leaks = surest.filter(~is_position, "gives_away").unique("cue", keep="first", maintain_order=True)
    return warnings + [
        f"{_sentence(test, CUES)} See cue_tests." for test in leaks.head(MAX_CUE_WARNINGS).to_dicts()
    ]


def _sentence(test: dict[str, Any], cues: dict[str, Cue]) -> str:
    opening = f"In {test['category']}, the" if test["category"] else "The"
    return (
        f"{opening} key is {cues[test['cue']].description} in {test['n_right']} of the {test['n_items']} items "
        f"that have such a choice, where chance gives {test['chance']:.0%}."
    )


CHECK = Check(CHECK_ID, "shortcut", run)
