-- An origin and flaw, over the benchmarks of that origin. Benchmarks differ far more than items do, so the range across
-- them stands in place of an interval.
create table origin_flaw_rates (
    origin varchar, -- As in benchmarks. NULL gathers the benchmarks without one.
    flaw varchar, -- A family, or any.
    n_benchmarks bigint, -- Benchmarks in which the flaw was checked.
    n_checked bigint, -- Their checked items.
    n_flagged bigint, -- Those of them that have the flaw.
    rate double, -- n_flagged / n_checked, in which large benchmarks weigh more.
    mean_rate double, -- The mean of the benchmarks' rates, in which each weighs the same.
    min_rate double, -- The lowest of the benchmarks' rates.
    max_rate double -- The highest.
);

select
    origin,
    flaw,
    count(rate) as n_benchmarks,
    sum(n_checked)::bigint as n_checked,
    sum(n_flagged)::bigint as n_flagged,
    sum(n_flagged) / nullif(sum(n_checked), 0) as rate,
    avg(rate order by rate) as mean_rate,
    min(rate) as min_rate,
    max(rate) as max_rate
from flaw_rates
join benchmarks using (benchmark)
group by origin, flaw
order by origin, flaw;
