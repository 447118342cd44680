-- What changed in the latest audit?
with latest as (
    select max_by(run_id, run_number) as run_id from runs where kind = 'audit'
)

select benchmark, kind, cause, item_id, subject, message
from changes
join latest using (run_id)
order by benchmark, kind, item_id;
