-- Is the benchmark getting better from run to run?
select benchmark, started_at, n_checked, rate, n_checks_run
from history.flaw_rates
join runs using (run_id)
where flaw = 'any'
order by benchmark, run_number;
