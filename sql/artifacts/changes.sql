-- What changed since each benchmark's previous audit, and why.
select benchmark, kind, cause, count(*) as n, min(message) as "for example"
from changes
where run_id = $run_id
group by benchmark, kind, cause, subject
order by benchmark, kind, cause, subject;
