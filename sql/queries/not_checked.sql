-- What was not checked, and how do I turn it on?
select benchmark, check_id, n_unchecked, n_error, coalesce(error_reason, unchecked_reason) as reason
from check_rates
where n_checked = 0 or n_error > 0 or n_deferred > 0
order by benchmark, family, check_id;
