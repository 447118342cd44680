-- What did each audit cost? The dollars are NULL where the price of a call is unknown.
select
    started_at,
    model,
    count(*) filter (not cached and attempts > 0) as sent,
    count(*) filter (cached) as from_cache,
    case
        -- A failed call that got no reply has no cost, and that is no unknown price.
        when bool_and(cached or cost is not null or (error is not null and coalesce(prompt_tokens, 0) = 0))
            then coalesce(sum(cost) filter (not cached), 0)
    end as dollars
from history.calls
join runs using (run_id)
group by run_number, started_at, model
order by run_number, model;
