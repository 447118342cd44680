-- A model under one variant of the benchmark. Within a kind, all rows rest on the same items.
create table variant_scores (
    benchmark varchar, -- The benchmark's name.
    kind varchar, -- order, prompt or other. The default variant is listed under each.
    variant varchar, -- As in predictions.
    model varchar, -- The model's name.
    n integer, -- Items that these models answered under each of their variants of this kind.
    accuracy double, -- The mean score.
    ci_low double, -- Lower end of the accuracy's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    rank integer -- Among the models that were run under this variant. 1 is best.
);

insert into variant_scores by name
with totals as (
    select benchmark, kind, variant, model, count(*) as n, exact_sum(score) as n_right
    from variant_answers
    group by benchmark, kind, variant, model
)

select
    benchmark,
    kind,
    variant,
    model,
    n,
    n_right / n as accuracy,
    wilson_low(n_right, n) as ci_low,
    wilson_high(n_right, n) as ci_high,
    rank() over (partition by kind, variant order by round(n_right, 6) desc) as rank
from totals
order by kind, variant, rank, model;
