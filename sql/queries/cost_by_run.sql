-- What did each audit cost? The dollars are NULL where the price of a call is unknown.
select
    started_at,
    model,
    count(*) filter (not cached and attempts > 0) as sent,
    count(*) filter (cached) as from_cache,
    case when bool_and(cached or cost is not null or error is not null) then sum(if(cached, 0, cost)) end as dollars
from history.calls
join runs using (run_id)
group by run_number, started_at, model
order by run_number, model;
