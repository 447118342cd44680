-- A benchmark and flaw. Where n_checks_run is below n_checks, the rate is a lower bound.
create table flaw_rates (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- A family, or any.
    n_items integer, -- Items in the benchmark.
    n_checked integer, -- Items that the rate rests on: the flaw is known, and none of its checks failed or was deferred.
    n_flagged integer, -- Those of them that have the flaw.
    rate double, -- n_flagged / n_checked. NULL where nothing was checked.
    ci_low double, -- Lower end of the rate's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    n_checks_run integer, -- The flaw's checks, or writing rules, that decided at least one item.
    n_checks integer -- The flaw's checks, or writing rules. One that runs only on request counts if it was requested, or if none of the flaw's checks was.
);

insert into flaw_rates by name
with counts as (
    select
        benchmark,
        flaw,
        count(*) as n_items,
        count(*) filter (counted) as n_checked,
        count(*) filter (counted and flawed) as n_flagged
    from flaw_states
    group by benchmark, flaw
),

each_check as (
    select
        family,
        bool_or(status in ('flagged', 'clear') and source <> 'human') as ran,
        check_id not in (select check_id from checks_not_asked_for) as expected
    from findings
    where is_flaw and check_id <> family
    group by family, check_id
),

-- A family in which nothing was asked for keeps all its checks, so that it still leaves `any` a lower bound.
checks as (
    select coalesce(family, 'any') as flaw, count(*) filter (ran) as n_checks_run, count(*) as n_checks
    from (from each_check qualify expected or not bool_or(expected) over (partition by family))
    group by rollup (family)
)

select
    benchmark,
    flaw,
    n_items,
    n_checked,
    n_flagged,
    n_flagged / nullif(n_checked, 0) as rate,
    wilson_low(n_flagged, n_checked) as ci_low,
    wilson_high(n_flagged, n_checked) as ci_high,
    coalesce(n_checks_run, 0) as n_checks_run,
    coalesce(n_checks, 0) as n_checks
from counts
left join checks using (flaw)
order by flaw;
