-- How many items have each flaw. Where not all checks ran, the rate is a lower bound.
select
    benchmark,
    flaw,
    n_flagged as flagged,
    n_checked as checked,
    coalesce(format('{:.1f}%', 100 * rate), 'unchecked') as rate,
    format('{:.1f}–{:.1f}%', 100 * ci_low, 100 * ci_high) as "95% interval",
    format('{} of {}', n_checks_run, n_checks) as checks
from flaw_rates
semi join (select benchmark from benchmark_runs where run_id = $run_id and status <> 'failed') using (benchmark)
order by benchmark, flaw = 'any', flaw;
