-- The scripts here run in order on one benchmark, and fill `changes`. They are given old_NAME and new_NAME for some
-- tables of the two audits, and `pairs`: each item's old_id and item_id, either NULL where the item was added or removed.

create table finding_pairs as
with earlier as (
    select pairs.item_id, old_findings.* exclude (item_id)
    from old_findings
    join pairs on pairs.old_id = old_findings.item_id
),

joined as (
    select
        item_id,
        family,
        check_id,
        coalesce(later.is_flaw, earlier.is_flaw) as is_flaw,
        coalesce(later.from_predictions or earlier.from_predictions, false) as from_predictions,
        earlier.status as old_status,
        later.status as new_status,
        earlier.source as old_source,
        later.source as new_source,
        earlier.fingerprint as old_fingerprint,
        later.fingerprint as new_fingerprint,
        earlier.suggested_answer is distinct from later.suggested_answer as other_suggestion
    from earlier
    full join new_findings as later using (item_id, family, check_id, model)
)

select
    joined.*,
    pairs.edited,
    coalesce(old_status in ('flagged', 'clear'), false) as was_decided,
    coalesce(new_status in ('flagged', 'clear'), false) as is_decided,
    coalesce('human' in (old_source, new_source), false) as labelled,
    -- A judge that was only renamed keeps its fingerprint.
    was_decided and is_decided and not labelled
        and coalesce(old_fingerprint, old_source) <> coalesce(new_fingerprint, new_source)
        -- On the web, what a search finds decides whether code or the judge has the word.
        and not (family = 'contamination' and 'code' in (old_source, new_source)) as other_judge
from joined
join pairs using (item_id)
where pairs.old_id is not null;
