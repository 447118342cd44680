-- A row for each row of judge_agreement, with the four counts of each item in `cells`.
with said as (
    select item_id, family, check_id, source, status, deferred, fingerprint, request_hashes, not advisory as decides
    from raw_findings
    where model is null
),

flaw_marks as (
    select flaw as family, fingerprint from judged_rates where check_id = flaw
),

flaw_evidence as (
    select
        item_id,
        family,
        list(source) filter (status in ('flagged', 'clear')) as sources,
        bool_or(deferred) as deferred,
        bool_or(status = 'error') as failed,
        flatten(list(request_hashes)) as request_hashes
    from said
    where decides
    group by item_id, family
),

verdicts as (
    select said.* exclude (source), [source] as sources from said
    union all by name
    select
        item_id,
        family,
        family as check_id,
        sources,
        case when failed then 'error' when flawed then 'flagged' when not flawed then 'clear' else 'unchecked' end
            as status,
        deferred,
        fingerprint,
        request_hashes,
        true as decides
    from flaw_evidence
    join (select item_id, flaw as family, flawed from flaw_states) using (item_id, family)
    left join flaw_marks using (family)
),

-- An item with a writing call put off is left out whole, or code's rules would outweigh a judge's in the pool.
pairs as (
    select
        label_set,
        item_id,
        family,
        check_id,
        flawed,
        sources,
        fingerprint,
        request_hashes,
        decides,
        if(deferred or bool_or(deferred and decides) over siblings, 'deferred', status) as status
    from expected
    join verdicts using (item_id, check_id)
    window siblings as (partition by item_id, if(family = 'writing', family, check_id))
),

rule_pairs as (
    select * from pairs where family = 'writing' and check_id <> family
),

-- Where people labelled most rules of an item, they have also said whether it fails two.
implied_flaws as (
    select
        label_set,
        item_id,
        family,
        family as check_id,
        count(*) filter (flawed) >= 2 as flawed,
        flatten(list(sources) filter (status in ('flagged', 'clear'))) as sources,
        any_value(flaw_marks.fingerprint) as fingerprint,
        flatten(list(request_hashes)) as request_hashes,
        true as decides,
        case
            when bool_or(status = 'deferred') then 'deferred'
            when bool_or(status = 'error') then 'error'
            when count(*) filter (status = 'flagged') >= 2 then 'flagged'
            when count(*) filter (status <> 'unchecked') >= 2 then 'clear'
            else 'unchecked'
        end as status
    from rule_pairs
    left join flaw_marks using (family)
    anti join (select item_id from expected where check_id = 'writing') using (item_id)
    where decides
    group by label_set, item_id, family
    having count(*) >= getvariable('min_labelled_rules')
),

one_source_pools as (
    select * replace ('pooled' as check_id, false as decides)
    from rule_pairs
    where status <> 'unchecked'
    qualify count(distinct sources) over () > 1
),

compared as (
    select
        *,
        if(decides, '', sources[1]) as voice,
        status in ('flagged', 'clear') as decided,
        decided or (status = 'unchecked' and check_id = 'pooled') as counted
    from (
        select * from pairs
        union all by name
        select * from implied_flaws
        union all by name
        select * replace ('pooled' as check_id) from rule_pairs where decides
        union all by name
        select * from one_source_pools
    )
),

by_item as (
    select
        label_set,
        check_id,
        voice,
        [
            count(*) filter (flawed and status = 'flagged'),
            count(*) filter (not flawed and status = 'flagged'),
            count(*) filter (flawed and status <> 'flagged'),
            count(*) filter (not flawed and status <> 'flagged')
        ] as counts
    from compared
    where counted
    group by label_set, check_id, voice, item_id
),

counts as (
    select label_set, check_id, voice, list(counts order by counts) as cells
    from by_item
    group by label_set, check_id, voice
),

requests as (
    select distinct label_set, check_id, voice, unnest(request_hashes) as request_hash
    from compared
    where status <> 'deferred'
),

bills as (
    select
        label_set,
        check_id,
        voice,
        count(*) as n_calls,
        sum(prompt_tokens)::bigint as prompt_tokens,
        sum(completion_tokens)::bigint as completion_tokens,
        bool_or(cost is null and error is null) as unpriced,
        sum(cost order by cost) as cost
    from requests
    join (select distinct on (request_hash) * from calls where attempts > 0) using (request_hash)
    group by label_set, check_id, voice
),

totals as (
    select
        label_set,
        family,
        check_id,
        voice,
        coalesce(
            flatten(list(sources) filter (decided)), flatten(list(sources) filter (status = 'error')), []
        ) as speakers,
        string_agg(distinct fingerprint, '+' order by fingerprint) filter (decided) as fingerprint,
        count(*) as n_labels,
        count(*) filter (status = 'unchecked') as n_unchecked,
        count(*) filter (status = 'deferred') as n_deferred,
        count(*) filter (status = 'error') as n_error,
        bool_or(decided) as any_decided
    from compared
    group by label_set, family, check_id, voice
)

select
    label_set,
    family,
    check_id,
    coalesce(nullif(voice, ''), nullif(array_to_string(list_sort(list_distinct(speakers)), '+'), '')) as source,
    voice = '' as decides,
    fingerprint,
    n_labels,
    n_unchecked,
    n_deferred,
    n_error,
    coalesce(n_calls, 0) as n_calls,
    coalesce(prompt_tokens, 0) as prompt_tokens,
    coalesce(completion_tokens, 0) as completion_tokens,
    if(unpriced, null, coalesce(cost, 0)) as cost,
    if(any_decided, cells, null) as cells
from totals
left join counts using (label_set, check_id, voice)
left join bills using (label_set, check_id, voice)
order by label_set, family, check_id = 'pooled', check_id = family, check_id, voice;
