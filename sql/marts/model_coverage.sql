-- A model on a benchmark: how much it answered, and whether that is enough to rank it.
create table model_coverage (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_answered integer, -- Items on which it has a score.
    n_missing integer, -- Items on which it has none.
    n_unparsed integer, -- Items with a reply from which no answer could be read. They count as wrong.
    accuracy double, -- On the items that it answered, so not comparable between models.
    ranked boolean -- False where it answered too few items; see statistics.min_coverage.
);

insert into model_coverage by name
with replies as (
    select benchmark, model, count(distinct item_id) filter (unparsed and variant = 'default') as n_unparsed
    from predictions
    group by benchmark, model
),

answered as (
    select model, count(*) as n_answered, exact_sum(score) / count(*) as accuracy
    from item_scores
    group by model
),

-- The upper median, so that neither one thin model nor one that alone covers everything sets the bar.
typical as (
    select -quantile_disc(-n_answered, 0.5) as n_typical from answered
)

select
    benchmark,
    model,
    coalesce(n_answered, 0) as n_answered,
    (select count(*) from items) - coalesce(n_answered, 0) as n_missing,
    n_unparsed,
    accuracy,
    coalesce(n_answered >= getvariable('min_coverage') * n_typical, false) as ranked
from replies
left join answered using (model)
cross join typical
order by model;
