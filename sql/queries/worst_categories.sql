-- In which subjects do the flaws gather?
select benchmark, category, n_flagged, n_checked, rate, ci_low, ci_high
from category_flaw_rates
where flaw = 'any' and rate is not null
order by ci_low desc, benchmark, category
limit 20;
