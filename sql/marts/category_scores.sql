-- A ranked model in one category, on the items that all ranked models answered. Empty where no item has a category.
create table category_scores (
    benchmark varchar, -- The benchmark's name.
    category varchar, -- As in items. NULL gathers the items without one.
    model varchar, -- The model's name.
    n integer, -- Items in the category.
    accuracy double, -- The mean score.
    ci_low double, -- Lower end of the accuracy's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    rank integer -- Within the category. 1 is best, and tied models share the best rank.
);

insert into category_scores by name
with totals as (
    select items.benchmark, category, model, count(*) as n, exact_sum(score) as n_right
    from ranked_scores
    join items using (item_id)
    where (select count(category) > 0 from items)
    group by items.benchmark, category, model
)

select
    benchmark,
    category,
    model,
    n,
    n_right / n as accuracy,
    wilson_low(n_right, n) as ci_low,
    wilson_high(n_right, n) as ci_high,
    rank() over (partition by category order by round(n_right, 6) desc) as rank
from totals
order by category, rank, model;
