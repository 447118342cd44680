-- Changes in how the benchmark was audited. Only items that stayed the same can show them.

insert into changes by name
select
    'judge_changed' as kind,
    'judge' as cause,
    family as subject,
    concat_ws(' ', old_source, min(old_fingerprint)) as before,
    concat_ws(' ', new_source, min(new_fingerprint)) as after,
    format(
        '{} for {}. The benchmark is not the cause of what follows from it.',
        if(
            old_source = new_source,
            format('The model, prompt or parameters of {} changed', new_source),
            format('{} took the place of {}', new_source, old_source)
        ),
        string_agg(distinct check_id, ', ' order by check_id)
    ) as message
from finding_pairs
where other_judge and not edited
group by family, old_source, new_source;

insert into changes by name
select
    'checks_changed' as kind,
    'checks' as cause,
    family as subject,
    if(is_decided, 'unchecked', 'checked') as before,
    if(is_decided, 'checked', 'unchecked') as after,
    format(
        '{} checked on {:,} of the items: {}.',
        if(is_decided, 'Newly', 'No longer'),
        count(distinct item_id),
        string_agg(distinct check_id, ', ' order by check_id)
    ) as message
from finding_pairs
where was_decided <> is_decided and not labelled and not edited
group by family, is_decided;

insert into changes by name
select
    'labels_changed' as kind,
    'labels' as cause,
    family as subject,
    format(
        'People''s labels: {:,} new, {:,} changed, {:,} withdrawn, {:,} lapsed with an edit.',
        count(*) filter (old_source is distinct from 'human'),
        count(*) filter (old_source = new_source),
        count(*) filter (new_source is distinct from 'human' and not edited),
        count(*) filter (new_source is distinct from 'human' and edited)
    ) as message
from finding_pairs
where labelled and (old_source is distinct from new_source or old_status <> new_status or other_suggestion)
group by family;

insert into changes by name
with earlier as (
    select pairs.item_id, old_predictions.* exclude (item_id)
    from old_predictions
    join pairs on pairs.old_id = old_predictions.item_id
),

models as (
    select
        model,
        count(earlier.model) as n_before,
        count(later.model) as n_after,
        count(*) filter (
            not edited and (
                earlier.prediction is distinct from later.prediction
                or earlier.score is distinct from later.score
                or earlier.model is distinct from later.model
            )
        ) as n_changed
    from earlier
    full join new_predictions as later using (item_id, model, variant, epoch)
    join pairs using (item_id)
    where pairs.old_id is not null
    group by model
)

select
    'predictions_changed' as kind,
    'predictions' as cause,
    model as subject,
    case
        when n_before = 0 then format('{} is new.', model)
        when n_after = 0 then format('{} is gone.', model)
        else format('{:,} of the answers of {} are new, gone or different.', n_changed, model)
    end as message
from models
where n_changed > 0;
