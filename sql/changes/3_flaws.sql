-- Flaws new and gone, each with the causes of the findings that turned.

create macro changed(what) as exists (from changes where kind = what || '_changed');
create macro items_changed() as
    exists (from pairs where edited or old_id is null or item_id is null) or getvariable('reordered');
create macro joined(causes) as
    coalesce(nullif(array_to_string(list_sort(list_distinct(causes)), '+'), ''), 'unknown');

create table finding_causes as
with families as (
    select family, bool_or(subject in (family, 'seed')) as other_settings
    from (select distinct family from finding_pairs)
    left join changes on kind = 'settings_changed'
    group by family
)

select
    item_id,
    family as flaw,
    labelled and check_id = family as settles,
    case
        when labelled then [if(edited and new_source is distinct from 'human', 'benchmark', 'labels')]
        when was_decided <> is_decided then [if(from_predictions and changed('predictions'), 'predictions', 'checks')]
        when other_judge then ['judge', if(edited, 'benchmark', null)]
        when edited then ['benchmark', if(other_settings, 'settings', null), if(changed('version'), 'version', null)]
        -- The same item, and another verdict.
        when new_source <> 'code' and not from_predictions and family <> 'contamination' then ['judge']
        when family = 'contamination' then [
            case when other_settings then 'settings' when changed('version') then 'version' else 'sources' end
        ]
        else [
            if(from_predictions and changed('predictions'), 'predictions', null),
            if(other_settings, 'settings', null),
            if(changed('version'), 'version', null),
            -- Twins, cues and suspect keys depend on the other items. Writing rules do not.
            if(family <> 'writing' and items_changed(), 'benchmark', null)
        ]
    end as causes
from finding_pairs
join families using (family)
where is_flaw and if(
    labelled and check_id = family,
    old_status is distinct from new_status,
    (old_status is not distinct from 'flagged') <> (new_status is not distinct from 'flagged')
);

insert into changes by name
with earlier as (
    from old_item_flaws unpivot include nulls (flawed for flaw in (columns(* exclude (item_id))))
),

later as (
    from new_item_flaws unpivot include nulls (flawed for flaw in (columns(* exclude (item_id))))
),

turned as (
    select
        old_id,
        pairs.item_id,
        flaws.flaw,
        earlier.flawed as was_flawed,
        later.flawed as is_flawed,
        case
            when is_flawed then 'flaw_new'
            when is_flawed is null and pairs.item_id is not null then 'flaw_unknown'
            else 'flaw_gone'
        end as kind
    from pairs
    cross join (select distinct flaw from later) as flaws
    left join earlier on earlier.item_id = pairs.old_id and earlier.flaw = flaws.flaw
    left join later on later.item_id = pairs.item_id and later.flaw = flaws.flaw
    where coalesce(earlier.flawed, false) <> coalesce(later.flawed, false)
),

reasons as (
    -- A label on the whole flaw decides alone.
    select item_id, flaw, joined(flatten(coalesce(list(causes) filter (settles), list(causes)))) as cause
    from finding_causes
    group by item_id, flaw
)

select
    kind,
    if(old_id is null or item_id is null, 'benchmark', coalesce(reasons.cause, 'checks')) as cause,
    coalesce(item_id, old_id) as item_id,
    flaw as subject,
    was_flawed::varchar as before,
    is_flawed::varchar as after,
    case
        when old_id is null then format('The new item has the flaw {}.', flaw)
        when turned.item_id is null then format('The flaw {} went with the item.', flaw)
        when kind = 'flaw_new' then format('The item is now flagged for {}.', flaw)
        when kind = 'flaw_gone' then format('The item is no longer flagged for {}.', flaw)
        else format('The item was flagged for {}, and now that is not known.', flaw)
    end as message
from turned
left join reasons using (item_id, flaw);
