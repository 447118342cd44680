-- A category and flaw. Empty where no item has a category.
create table category_flaw_rates (
    benchmark varchar, -- The benchmark's name.
    category varchar, -- As in items. NULL gathers the items without one.
    flaw varchar, -- A family, or any.
    n_items integer, -- Items in the category.
    share double, -- The category's share of the benchmark's items.
    n_checked integer, -- Items that the rate rests on, as in flaw_rates.
    n_flagged integer, -- Those of them that have the flaw.
    rate double, -- n_flagged / n_checked. NULL where nothing was checked.
    ci_low double, -- Lower end of the rate's 95% Wilson interval.
    ci_high double -- Upper end of that interval.
);

insert into category_flaw_rates by name
with counts as (
    select
        items.benchmark,
        category,
        flaw,
        count(*) as n_items,
        count(*) filter (counted) as n_checked,
        count(*) filter (counted and flawed) as n_flagged
    from flaw_states
    join items using (item_id)
    where (select count(category) > 0 from items)
    group by items.benchmark, category, flaw
)

select
    counts.*,
    n_items / sum(n_items) over (partition by flaw) as share,
    n_flagged / nullif(n_checked, 0) as rate,
    wilson_low(n_flagged, n_checked) as ci_low,
    wilson_high(n_flagged, n_checked) as ci_high
from counts
order by category, flaw;
