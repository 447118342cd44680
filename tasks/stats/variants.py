"""`variant_sensitivity`: does a model's answer depend on the order of the choices, or on the prompt?"""

import numpy as np
import polars as pl
from scipy import special

from itemlint.tasks.stats.inference import ALPHA, holm
from itemlint.tasks.warehouse.workspace import Workspace

# A convention: a model is sensitive if it surely changes more than one answer in ten.
MIN_CONSISTENCY = 0.9

_SENSITIVITY = """
with agreeing as (
    select kind, model, item_id, count(*) as n_same, exact_sum(score) as total, exact_sum(score * score) as squares
    from variant_answers
    join items using (item_id)
    group by kind, model, item_id, coalesce(if(len(choices) > 0, prediction, null), score::varchar)
),

by_item as (
    select
        kind,
        model,
        sum(n_same * (n_same - 1)) / (sum(n_same) * (sum(n_same) - 1)) as agreement,
        sum(n_same) * exact_sum(squares) - exact_sum(total) ** 2 as scatter
    from agreeing
    group by kind, model, item_id
),

by_model as (
    select kind, model, exact_sum(agreement) as n_consistent, exact_sum(scatter) as scatter
    from by_item
    group by kind, model
),

accuracies as (
    select
        kind,
        model,
        count(*) as n_variants,
        any_value(n) as n,
        min(accuracy) as accuracy_min,
        max(accuracy) as accuracy_max,
        var_pop(accuracy order by variant) as variance,
        min(rank) as best_rank,
        max(rank) as worst_rank
    from variant_scores
    group by kind, model
),

pairs as (
    select kind, bool_or(a.rank < b.rank) and bool_or(a.rank > b.rank) as swapped
    from variant_scores as a
    join variant_scores as b using (kind, variant)
    where a.model < b.model
    group by kind, a.model, b.model
    having count(*) > 1
),

rankings as (
    select kind, not bool_or(swapped) as ranking_survives from pairs group by kind
)

select
    accuracies.* exclude (variance),
    accuracy_max - accuracy_min as spread,
    if(scatter > 1e-9, (n_variants - 1) * (n_variants * n) ** 2 * variance / scatter, 0) as cochran_q,
    n_consistent / n as consistency,
    wilson_low(n_consistent, n) as consistency_ci_low,
    wilson_high(n_consistent, n) as consistency_ci_high,
    ranking_survives
from accuracies
join by_model using (kind, model)
left join rankings using (kind)
order by kind, model
"""


def variant_sensitivity(workspace: Workspace) -> pl.DataFrame:
    rows = workspace.query(_SENSITIVITY)
    p_values = special.chdtrc(rows["n_variants"].to_numpy() - 1, rows["cochran_q"].to_numpy())
    moved = np.zeros(len(rows), dtype=np.bool_)
    for kind in rows["kind"].unique():
        family = (rows["kind"] == kind).to_numpy()
        moved[family] = holm(p_values[family]) <= ALPHA
    return rows.drop("cochran_q").with_columns(
        p_value=p_values, sensitive=(pl.col("consistency_ci_high") < MIN_CONSISTENCY) | pl.Series(moved)
    )
