-- A model whose memory of the benchmark was probed.
create table memorisation (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_probed integer, -- Items on which a probe ran, and none failed or was put off.
    n_memorised integer, -- Those of them that a probe flagged.
    rate double, -- n_memorised / n_probed.
    ci_low double, -- Lower end of the rate's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    n_answered integer, -- Items with a prediction from a model of the same name.
    accuracy double, -- Its mean score on them.
    accuracy_memorised double, -- Its mean score on those that a probe flagged.
    accuracy_without double, -- Its mean score on the others, probed or not.
    n_completed integer, -- Items that it completed both with and without the benchmark's name.
    guided_overlap double, -- The mean share of the hidden words that came back with the name.
    unguided_overlap double, -- The same without the name.
    p_value double -- One-sided Wilcoxon signed-rank test that the name helps. NULL with fewer than 10 items.
);

insert into memorisation by name
with probes as (
    select
        model,
        item_id,
        bool_or(status = 'flagged') as memorised,
        bool_or(status in ('flagged', 'clear')) and not bool_or(status = 'error' or deferred) as probed
    from findings
    where family = 'contamination' and model is not null
    group by model, item_id
),

totals as (
    select
        model,
        count(*) filter (probed) as n_probed,
        count(*) filter (probed and memorised) as n_memorised,
        count(score) as n_answered,
        exact_sum(score) / count(score) as accuracy,
        exact_sum(if(memorised, score, null)) / count(score) filter (memorised) as accuracy_memorised,
        exact_sum(if(memorised, null, score)) / count(score) filter (not memorised) as accuracy_rest
    from probes
    left join item_scores using (model, item_id)
    group by model
)

select
    benchmark,
    model,
    n_probed,
    n_memorised,
    n_memorised / nullif(n_probed, 0) as rate,
    wilson_low(n_memorised, n_probed) as ci_low,
    wilson_high(n_memorised, n_probed) as ci_high,
    n_answered,
    accuracy,
    accuracy_memorised,
    if(n_probed > 0, accuracy_rest, null) as accuracy_without,
    n_completed,
    guided_overlap,
    unguided_overlap,
    p_value
from totals
join guidance_tests using (model)
order by model;
