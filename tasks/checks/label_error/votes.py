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
    votes = _votes(answers.join(described.drop("length"), on="item_id"))
    rivals = (
        votes.filter("against")
        .group_by("item_id", "pick")
        .agg(
            rival=pl.col("prediction").min(),
            rival_weight=_exact_sum(pl.col("weight")),
            n_rival=pl.col("model").n_unique(),
        )
        .sort("rival_weight", "n_rival", "pick", descending=[True, True, False])
        .unique("item_id", keep="first")
    )
    tallies = votes.group_by("item_id").agg(
        weight=_exact_sum(pl.col("weight")),
        # Some logs say only whether an answer was right.
        known_weight=_exact_sum(pl.col("weight") * (pl.col("pick").is_not_null() | (pl.col("right") > 0.5))),
        key_weight=_exact_sum(pl.col("weight") * pl.col("right")),
        balking=_exact_sum(pl.col("surprise") * pl.col("stake")) / _exact_sum(pl.col("stake")),
        n_models=pl.col("model").n_unique(),
        n_key=pl.col("model").filter(pl.col("right") > 0.5).n_unique(),
    )
    lead = pl.col("rival_weight") - pl.col("key_weight")
    length = (pl.col("length") + 1).log()
    return (
        described.join(tallies, on="item_id", maintain_order="left")
        .join(rivals, on="item_id", how="left", maintain_order="left")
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
    )


def _votes(answers: pl.DataFrame) -> pl.DataFrame:
    """A model's vote weighs the log of its odds of being right over the odds of a guess (Nitzan and Paroush 1982).

    That is 0 for a model at chance. Its repeats of an item share one vote.
    """
    accuracy = (_exact_sum(pl.col("score")) + 1) / (pl.len() + 2)
    chance = _exact_sum(pl.col("chance")) / pl.len()
    skills = answers.group_by("model").agg(skill=(_logit(accuracy) - _logit(chance)).clip(0))
    unparsed = pl.col("unparsed").fill_null(False)
    habit = ((unparsed.sum() + 0.5) / (pl.len() + 1)).over("model")
    here = ("model", "category")
    rate = (unparsed.sum().over(here) + UNPARSED_PRIOR_ITEMS * habit) / (pl.len().over(here) + UNPARSED_PRIOR_ITEMS)
    # A strict grader marks "paris." wrong beside "Paris", which is no vote against the key.
    pick, key = (pl.col(name).str.to_lowercase().str.strip_chars(" \t\r\n.") for name in ("prediction", "answer"))
    right = pl.when(pick == key).then(1.0).otherwise("score")
    stake = pl.col("skill") / pl.len().over("item_id", "model")
    return (
        answers.join(skills, on="model")
        .with_columns(stake=stake)
        .select(
            "item_id",
            "model",
            "prediction",
            pick=pick,
            right=right,
            against=(right < 0.5) & (pick != ""),
            stake="stake",
            weight=pl.when(unparsed).then(0).otherwise("stake"),
            surprise=pl.when(unparsed).then((USUAL_UNPARSED_RATE / rate).log().clip(0)).otherwise(0),
        )
    )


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
