-- The item browser's data: a JSON array an item, which items.js reads by position.
-- `words`, `kinds`, `models` and `latest_changes` come from items.py.
with said as (
    select
        benchmark,
        item_id,
        list_sort(list(id)) as kinds,
        list_sort(
            list((id, evidence, suggested_answer, round(score, 4), details))
                filter (words.status = 'flagged' or words.source = 'human')
        ) as notes
    from words
    join kinds
        on kinds.check_id = words.check_id
        and kinds.family = words.family
        and kinds.status = words.status
        and kinds.decides = words.decides
        and kinds.source is not distinct from words.source
        and kinds.model is not distinct from words.model
        and kinds.reason is not distinct from words.reason
        and kinds.is_flaw is not distinct from words.is_flaw
    group by benchmark, item_id
),

camps as (
    select benchmark, item_id, prediction, round(score, 3) as score, unparsed, list_sort(list(id)) as models
    from predictions
    join models using (model)
    where variant = 'default'
    group by all
),

changed as (
    select benchmark, item_id, list_sort(list([concat_ws(':', kind, subject), message])) as changes
    from latest_changes
    where kind <> 'item_removed'
    group by benchmark, item_id
),

answers as (
    select benchmark, item_id, list_sort(list(json_array(prediction, score, unparsed, models)::varchar)) as camps
    from camps
    group by benchmark, item_id
)

select
    json_array(
        benchmark,
        item_id,
        category,
        passage,
        question,
        coalesce(choices, []),
        answer,
        ["any", contamination, shortcut, writing, label_error, duplicate]::integer[],
        coalesce(kinds, []),
        [json_array(note[1], note[2], note[3], note[4], note[5]) for note in coalesce(notes, [])],
        coalesce(camps, [])::json[],
        coalesce(changes, [])
    )::varchar
from items
left join item_flaws using (benchmark, item_id)
left join said using (benchmark, item_id)
left join answers using (benchmark, item_id)
left join changed using (benchmark, item_id)
order by lower(benchmark), benchmark, position
