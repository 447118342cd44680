"""What the models' answers say against each key, as one row of signals per answered item."""

from collections.abc import Sequence

import polars as pl

from itemlint.item import Item

# The chance of hitting an open-ended item's reference by luck is unknown; this treats it like ten choices.
OPEN_ENDED_CHANCE = 0.1
# The share of the weighted vote from which the models count as agreed on a distractor.
AGREED = 0.75
# A category's share of such items is taken at the low end of a Wilson interval this wide, so that the luckiest of
# fifty ordinary categories gets no lift.
CATEGORY_Z = 3.0
# A model's rate of unparsed answers in a category is shrunk to its overall rate by this many items.
UNPARSED_PRIOR_ITEMS = 10
# An unparsed answer says nothing about the item unless it is rarer than this for that model and category.
USUAL_UNPARSED_RATE = 0.1


def key_signals(items: Sequence[Item], answers: pl.DataFrame, item_parameters: pl.DataFrame | None) -> pl.DataFrame:
    """Each of margin, balking, reversal, brevity and category_lift is higher where the key is more suspect."""
    described = _described(items)
    votes = _votes(answers, described)
    rivals = (
        votes.filter("against")
        .group_by("row", "pick")
        .agg(
            rival=pl.col("prediction").min(),
            rival_weight=_exact_sum(pl.col("weight")),
            n_rival=_count(pl.col("share")),
        )
        .sort("rival_weight", "n_rival", "pick", descending=[True, True, False])
        .unique("row", keep="first")
    )
    is_right = pl.col("right") > 0.5
    tallies = votes.group_by("row").agg(
        weight=_exact_sum(pl.col("weight")),
        # Some logs say only whether an answer was right.
        known_weight=_exact_sum(pl.col("weight") * (pl.col("pick").is_not_null() | is_right)),
        key_weight=_exact_sum(pl.col("weight") * pl.col("right")),
        balking=_exact_sum(pl.col("surprise") * pl.col("stake")) / _exact_sum(pl.col("stake")),
        n_models=_count(pl.col("share")),
        n_key=_count(pl.col("share") * is_right),
    )
    lead = pl.col("rival_weight") - pl.col("key_weight")
    length = (pl.col("length") + 1).log()
    return (
        described.join(tallies.collect(), on="row", maintain_order="left")
        .join(rivals.collect(), on="row", how="left", maintain_order="left")
        .join(_reversals(item_parameters), on="item_id", how="left", maintain_order="left")
        .with_columns(pl.col("rival_weight", "n_rival", "reversal").fill_null(0))
        .with_columns(lead=lead, margin=lead / pl.col("weight"))
        .with_columns(pl.col("margin", "balking").fill_nan(0))
        .with_columns(brevity=(length.median() - length).clip(-1, 1), category_lift=_category_lift())
    )


def _described(items: Sequence[Item]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "item_id": [item.item_id for item in items],
            "category": [item.category or "" for item in items],
            "answer": [item.answer for item in items],
            "chance": [1 / max(2, len(item.choices)) if item.choices else OPEN_ENDED_CHANCE for item in items],
            "length": [len(item.full_question) for item in items],
        },
        schema_overrides={"answer": pl.String},
    ).with_row_index("row")


def _votes(answers: pl.DataFrame, described: pl.DataFrame) -> pl.LazyFrame:
    """A row per answer, with numbers in place of names to keep millions of rows small. Repeats share one vote."""
    items = described.lazy().select(
        "item_id", "row", "chance", key=_loosely("answer"), group=pl.col("category").rank("dense")
    )
    # A strict grader marks "paris." wrong beside "Paris", which is no vote against the key.
    right = pl.when(_loosely("prediction") == pl.col("key")).then(1.0).otherwise("score")
    slim = (
        answers.lazy()
        .join(items, on="item_id")
        .select(
            "row",
            "group",
            "chance",
            "prediction",
            model=pl.col("model").cast(pl.Categorical).to_physical(),
            unparsed=pl.col("unparsed").fill_null(False),
            right=right,
        )
        .collect()
        .with_columns(share=1 / pl.len().over("row", "model"))
    )
    pick = _loosely("prediction")
    return (
        slim.lazy()
        .join(_habits(slim).lazy(), on=["model", "group"])
        .with_columns(
            pick=pick, against=(pl.col("right") < 0.5) & (pick != ""), stake=pl.col("skill") * pl.col("share")
        )
        .with_columns(
            weight=pl.col("stake") * ~pl.col("unparsed"), surprise=pl.col("surprise") * pl.col("unparsed")
        )
    )


def _habits(votes: pl.DataFrame) -> pl.DataFrame:
    """For a model and category: its skill, and how surprising an unparsed answer would be.

    Skill is the log of its odds of being right over the odds of a guess (Nitzan and Paroush 1982), so 0 at chance.
    """
    sums = votes.group_by("model", "group").agg(
        _exact_sum(pl.col("right", "chance")), pl.col("unparsed").sum(), n=pl.len()
    )
    right, chance, unparsed, n = (
        _exact_sum(pl.col(name)).over("model") for name in ("right", "chance", "unparsed", "n")
    )
    usual = (unparsed + 0.5) / (n + 1)
    rate = (pl.col("unparsed") + UNPARSED_PRIOR_ITEMS * usual) / (pl.col("n") + UNPARSED_PRIOR_ITEMS)
    return sums.select(
        "model",
        "group",
        skill=(_logit((right + 1) / (n + 2)) - _logit(chance / n)).clip(0),
        surprise=(USUAL_UNPARSED_RATE / rate).log().clip(0),
    )


def _loosely(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.strip_chars(" \t\r\n.")


def _count(shares: pl.Expr) -> pl.Expr:
    return _exact_sum(shares).round().cast(pl.Int32)


def _reversals(item_parameters: pl.DataFrame | None) -> pl.DataFrame:
    """How many standard errors an item's discrimination lies below 0."""
    if item_parameters is None:
        return pl.DataFrame(schema={"item_id": pl.String, "reversal": pl.Float64})
    below = -pl.col("discrimination") / pl.col("discrimination_se")
    return item_parameters.select("item_id", reversal=below.clip(0))


def _category_lift() -> pl.Expr:
    """The log of how much more often the models agree against the key in the item's category than overall.

    Wrong keys come in runs, from one bad source. No label enters this.
    """
    agreed = pl.col("margin") >= AGREED
    count, n, z = agreed.sum().cast(pl.Float64), pl.len(), CATEGORY_Z
    low = (count + z**2 / 2 - z * (count * (n - count) / n + z**2 / 4).sqrt()) / (n + z**2)
    overall = (count + 1) / (n + 2)
    return (low.over("category") / overall).clip(1).log()


def _logit(share: pl.Expr) -> pl.Expr:
    return (share / (1 - share)).log()


def _exact_sum(values: pl.Expr) -> pl.Expr:
    """A sum of floats depends on their order in its last bits, and one of integers does not."""
    return (values * 1e9).round().cast(pl.Int64).sum() / 1e9
