-- Which models do better on the leaked items than on the rest?
select benchmark, model, n_flawed, accuracy_flawed, accuracy_clean, delta, delta_ci_low, delta_ci_high
from accuracy_by_flaw
where flaw = 'contamination' and delta is not null
order by delta desc, benchmark, model;
