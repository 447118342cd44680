-- An item and flaw, the flaw any included: item_flaws in long form.
create table flaw_states (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    flaw varchar, -- A family, or any.
    flawed boolean, -- NULL where it is not known.
    counted boolean, -- Enters rates. An item whose checks were cut short stays out even if flagged, or the rate would lean up.
    cut_short boolean, -- One of its checks failed or was deferred.
    circular boolean -- Flagged only because of the ranked models' own answers.
);

insert into flaw_states by name
-- Where a part of the corpus could not be read, only the items that were found have a verdict.
with one_sided as (
    select distinct check_id from findings where check_id = 'corpus' and status = 'error'
),

tallies as (
    select
        benchmark,
        item_id,
        family as flaw,
        -- The BenchMarker paper calls an item's writing unacceptable from two failed rules on.
        if(family = 'writing', 2, 1) as needed,
        bool_or(status = 'flagged') filter (check_id = family and source = 'human') as settled,
        count(*) filter (status in ('flagged', 'clear')) as n_ran,
        count(*) filter (status = 'flagged') as n_flagged,
        count(*) filter (status = 'flagged' and not from_predictions) as n_independent,
        count(*) filter (status = 'error' or deferred) as n_cut_short,
        -- A check that picks its items by the predictions takes the suspects. Leaving those out would lean the rate down.
        count(*) filter ((status = 'error' or deferred) and not from_predictions) as n_missed_by_chance,
        bool_or(check_id in (from one_sided)) as is_one_sided
    from findings
    where is_flaw
    group by benchmark, item_id, family
),

families as (
    select
        benchmark,
        item_id,
        flaw,
        case
            when settled is not null then settled
            when n_flagged >= needed then true
            when n_ran >= needed and n_cut_short = 0 then false
        end as flawed,
        settled is null and n_cut_short > 0 as cut_short,
        settled is null and (n_missed_by_chance > 0 or is_one_sided) as left_out,
        settled is null and n_flagged >= needed and n_independent < needed as circular
    from tallies
),

any_flaw as (
    select
        benchmark,
        item_id,
        'any' as flaw,
        case when bool_or(flawed) then true when not bool_or(cut_short) then bool_or(flawed) end as flawed,
        bool_or(cut_short) as cut_short,
        bool_or(left_out) as left_out,
        coalesce(bool_and(circular) filter (flawed), false) as circular
    from families
    group by benchmark, item_id
),

known as (
    select * from families
    union all by name
    select * from any_flaw
),

flaws as (
    select unnest(['contamination', 'shortcut', 'writing', 'label_error', 'duplicate', 'any']) as flaw
)

select
    items.benchmark,
    items.item_id,
    flaws.flaw,
    known.flawed,
    known.flawed is not null and not known.left_out as counted,
    coalesce(known.cut_short, false) as cut_short,
    coalesce(known.circular, false) as circular
from items
cross join flaws
left join known on known.item_id = items.item_id and known.flaw = flaws.flaw;
