"""What differs between two audited versions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import binom

from itemlint.finding import FAMILIES
from itemlint.item import Item
from itemlint.tasks.compare.audits import Version, Versions
from itemlint.tasks.compare.matching import edited_parts
from itemlint.tasks.stats.inference import ALPHA, holm


def summarize(versions: Versions) -> dict[str, Any]:
    """Plain values only: this is the JSON that `compare` prints."""
    old, new, matching, problems, spent = versions
    edits = [edited_parts(*pair) for pair in matching.pairs]
    tests = paired_tests(versions)
    categories = category_mix(old.benchmark.items, new.benchmark.items)
    return {
        "old": _describe(old, [pair[0] for pair in matching.pairs]),
        "new": _describe(new, [pair[1] for pair in matching.pairs]),
        "n_paired": len(matching.pairs),
        "n_unchanged": sum(not set(parts) - {"category"} for parts in edits),
        "n_edited": dict(Counter(part for parts in edits for part in parts).most_common()),
        "checks": tests.filter(pl.col("n_pairs") > 0).to_dicts(),
        "not_compared": sorted({"contamination", *tests["name"]} - {*tests.filter(pl.col("n_pairs") > 0)["name"]}),
        "category_shift": categories["change"].abs().sum() / 2 if len(categories) else None,
        "categories": categories.to_dicts(),
        "problems": problems,
        "spent": spent,
        "pairs": [
            {"old_id": before.item_id, "new_id": after.item_id, "edited": parts}
            for (before, after), parts in zip(matching.pairs, edits, strict=True)
        ],
        "removed": [item.item_id for item in matching.removed],
        "added": [item.item_id for item in matching.added],
    }


def paired_tests(versions: Versions) -> pl.DataFrame:
    """A row for each flaw and check, over the pairs on which it is known in both versions."""
    ids = [(old.item_id, new.item_id) for old, new in versions.matching.pairs]
    pairs = pl.DataFrame(ids, {"old_id": pl.String, "new_id": pl.String}, orient="row")
    old, new = _states(versions.old), _states(versions.new)
    was, now = pl.col("flawed"), pl.col("flawed_right")
    counts = (
        pairs.join(old, left_on="old_id", right_on="item_id")
        .join(new.drop("family"), left_on=["new_id", "name"], right_on=["item_id", "name"])
        .group_by("family", "name")
        .agg(
            n_pairs=(was.is_not_null() & now.is_not_null()).sum(),
            n_old=was.filter(now.is_not_null()).sum(),
            n_new=now.filter(was.is_not_null()).sum(),
            n_fixed=(was & ~now).sum(),
            n_introduced=(~was & now).sum(),
            fixed=pl.col("new_id").filter(was & ~now).sort(),
            introduced=pl.col("new_id").filter(~was & now).sort(),
        )
        .sort("family", pl.col("name") != pl.col("family"), "name")
    )
    p_values = mcnemar(counts["n_fixed"].to_numpy(), counts["n_introduced"].to_numpy())
    return counts.with_columns(
        p_value=pl.Series(p_values).fill_nan(None), p_adjusted=pl.Series(holm(p_values)).fill_nan(None)
    ).with_columns(significant=(pl.col("p_adjusted") < ALPHA).fill_null(False))


def mcnemar(fixed: Any, introduced: Any) -> Any:
    """McNemar's (1947) test, exact and two-sided. NaN where no pair differs, as there is then nothing to test."""
    differing = fixed + introduced
    return np.where(
        differing > 0, np.minimum(1, 2 * binom.cdf(np.minimum(fixed, introduced), differing, 0.5)), np.nan
    )


def category_mix(old: Sequence[Item], new: Sequence[Item]) -> pl.DataFrame:
    """Each category's share, the largest change first. Empty unless both versions have categories."""
    before, after = (
        pl.Series("category", [item.category for item in items], pl.String).value_counts(normalize=True, name=name)
        for name, items in (("old_share", old), ("new_share", new))
    )
    mix = (
        before.join(after, on="category", how="full", coalesce=True, nulls_equal=True)
        .with_columns(pl.col("old_share", "new_share").fill_null(0))
        .with_columns(change=pl.col("new_share") - pl.col("old_share"))
        .sort(-pl.col("change").abs(), "category")
    )
    return mix if before["category"].count() and after["category"].count() else mix.clear()


def _states(version: Version) -> pl.DataFrame:
    families = dict(zip(FAMILIES, FAMILIES, strict=True))
    families |= dict(version.audit.findings.select("check_id", "family").unique().iter_rows())
    states = version.audit.states(list(families))
    return states.select("item_id", "flawed", name="flaw", family=pl.col("flaw").replace_strict(families))


def _describe(version: Version, paired: Sequence[Item]) -> dict[str, Any]:
    return {
        "source": version.benchmark.config.path,
        "all": _shape(version.benchmark.items, version.guess_chances),
        "paired": _shape(paired, version.guess_chances),
        "warnings": list(version.benchmark.warnings),
    }


def _shape(items: Sequence[Item], guess_chances: Mapping[str, float]) -> dict[str, float | None]:
    sizes = [len(item.choices) for item in items]
    return {
        "n_items": len(items),
        "mean_choices": fmean(sizes) if items else None,
        "guess_floor": fmean(guess_chances[item.item_id] for item in items) if items else None,
    }
