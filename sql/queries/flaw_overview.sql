-- How flawed is each benchmark, and how much of it was checked?
select benchmark, flaw, n_flagged, n_checked, rate, ci_low, ci_high, n_checks_run, n_checks
from flaw_rates
order by benchmark, rate desc nulls last;
