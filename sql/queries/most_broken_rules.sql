-- Which writing rules are broken most often?
select benchmark, check_id, n_flagged, n_checked, rate
from check_rates
where family = 'writing' and n_flagged > 0
qualify row_number() over (partition by benchmark order by rate desc, check_id) <= 5
order by benchmark, rate desc, check_id;
