-- Ranks that moved, each with every change that can have moved it.

insert into changes by name
with moves as (
    select subset, model, earlier.rank as old_rank, later.rank as new_rank
    from old_leaderboard as earlier
    join new_leaderboard as later using (subset, model)
    where earlier.rank <> later.rank
),

own_moves as (
    from moves where subset = 'all'
    union all
    from moves anti join (from moves where subset = 'all') using (model, old_rank, new_rank)
),

scores as (
    select [
        if(exists (from pairs where edited or old_id is null or item_id is null), 'benchmark', null),
        if(changed('predictions'), 'predictions', null),
        if(exists (from changes where kind = 'settings_changed' and subject = 'statistics'), 'settings', null),
        if(changed('version'), 'version', null)
    ] as causes
),

subsets as (
    select 'without_' || coalesce(subject, 'any') as subset, flatten(list(distinct split(cause, '+'))) as causes
    from changes
    where starts_with(kind, 'flaw_')
    group by rollup (subject)
)

select
    'rank_moved' as kind,
    joined(scores.causes || coalesce(subsets.causes, [])) as cause,
    model as subject,
    subset,
    old_rank::varchar as before,
    new_rank::varchar as after,
    format('{} went from rank {} to {} on {}.', model, old_rank, new_rank, if(subset = 'all', 'all items', subset)) as message
from own_moves
cross join scores
left join subsets using (subset);
