-- A model's answer under a variant, on the items that all of a kind's runs cover. A run is a model under a variant.
create table variant_answers (
    benchmark varchar, -- The benchmark's name.
    kind varchar, -- order, prompt or other.
    variant varchar, -- As in predictions.
    model varchar, -- The model's name.
    item_id varchar, -- The item, as in items.
    prediction varchar, -- The answer of the first epoch.
    score double -- The mean over epochs.
);

insert into variant_answers by name
with varied_models as (
    select distinct model from predictions where variant <> 'default'
),

answers as (
    select
        benchmark,
        variant,
        model,
        item_id,
        arg_min_null(prediction, epoch) as prediction,
        exact_sum(score) / count(*) as score
    from predictions
    semi join varied_models using (model)
    where score is not null
    group by benchmark, variant, model, item_id
),

variants as (
    select
        coalesce(nullif(regexp_extract(variant, '^(order|prompt)_', 1), ''), 'other') as kind,
        variant,
        model,
        count(*) as n_answered
    from answers
    where variant <> 'default'
    group by variant, model
),

defaults as (
    select kind, variant, model, count(*) as n_answered
    from answers
    join (select distinct kind, model from variants) using (model)
    where variant = 'default'
    group by kind, variant, model
),

-- As in model_coverage, a thin run is left out so that it cannot shrink the others' items.
full_runs as (
    select kind, variant, model
    from (from variants union all by name from defaults)
    qualify n_answered >= getvariable('min_coverage') * -quantile_disc(-n_answered, 0.5) over (
        partition by kind, variant = 'default'
    )
),

runs as (
    select kind, variant, model, count(*) over (partition by kind) as n_runs
    from (from full_runs qualify count(*) over (partition by kind, model) > 1)
)

select benchmark, kind, variant, model, item_id, prediction, score
from answers
join runs using (variant, model)
qualify count(*) over (partition by kind, item_id) = n_runs;
