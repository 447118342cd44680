-- A model on the items with and without a flaw. Items whose flaw is not known are on neither side.
create table accuracy_by_flaw (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- A family, or any.
    model varchar, -- The model's name.
    n_flawed integer, -- Flawed items that the model answered.
    n_clean integer, -- Clean items that it answered.
    accuracy_flawed double, -- Its mean score on the flawed items.
    flawed_ci_low double, -- Lower end of that accuracy's 95% Wilson interval.
    flawed_ci_high double, -- Upper end of that interval.
    accuracy_clean double, -- Its mean score on the clean items.
    clean_ci_low double, -- Lower end of that accuracy's 95% Wilson interval.
    clean_ci_high double, -- Upper end of that interval.
    delta double, -- accuracy_flawed - accuracy_clean.
    delta_ci_low double, -- Lower end of the delta's 95% interval, by Newcombe's hybrid score method.
    delta_ci_high double -- Upper end of that interval.
);

insert into accuracy_by_flaw by name
with totals as (
    select
        item_scores.benchmark,
        flaw,
        model,
        count(*) filter (flawed) as n_flawed,
        count(*) filter (not flawed) as n_clean,
        exact_sum(if(flawed, score, null)) as right_flawed,
        exact_sum(if(flawed, null, score)) as right_clean
    from item_scores
    join flaw_states using (item_id)
    where flawed is not null
    group by item_scores.benchmark, flaw, model
),

sides as (
    select
        benchmark,
        flaw,
        model,
        n_flawed,
        n_clean,
        right_flawed / nullif(n_flawed, 0) as accuracy_flawed,
        wilson_low(right_flawed, n_flawed) as flawed_ci_low,
        wilson_high(right_flawed, n_flawed) as flawed_ci_high,
        right_clean / nullif(n_clean, 0) as accuracy_clean,
        wilson_low(right_clean, n_clean) as clean_ci_low,
        wilson_high(right_clean, n_clean) as clean_ci_high
    from totals
)

select
    sides.*,
    accuracy_flawed - accuracy_clean as delta,
    delta - sqrt((accuracy_flawed - flawed_ci_low) ** 2 + (clean_ci_high - accuracy_clean) ** 2) as delta_ci_low,
    delta + sqrt((flawed_ci_high - accuracy_flawed) ** 2 + (accuracy_clean - clean_ci_low) ** 2) as delta_ci_high
from sides
order by flaw, model;
