-- The questions most worth a person's time, a row each: does this item have this flaw?
-- $1: the benchmarks. $2: a flaw or check to ask about, or NULL. $3: how many items. $4: whether to draw them at random.
-- $5: the benchmark, item_id and check_id of the reviews that no run has taken in yet.
with said as (
    select
        benchmark,
        item_id,
        family,
        check_id,
        status,
        evidence,
        suggested_answer,
        source,
        -- Writing is asked rule by rule, as that is how its judges are calibrated.
        if(family = 'writing' or check_id = $2, check_id, family) as flaw,
        if(score is null, 0.5, cume_dist() over (partition by benchmark, check_id order by score nulls first)) as strength
    from findings
    where benchmark in $1 and is_flaw and ($2 is null or $2 in (family, check_id))
),

settled as (
    select benchmark, item_id, check_id from findings where source = 'human'
    union
    select review[1], review[2], review[3] from unnest($5::varchar[][]) as answered(review)
),

disputed as (
    select distinct benchmark, item_id, check_id, true as disputed from outranked_findings where status = 'clear'
),

questions as (
    select
        benchmark,
        item_id,
        family,
        flaw,
        bool_or(status = 'flagged') as flagged,
        -- Each flag counts, the more where its score is high or the judges were split.
        coalesce(sum((strength + if(disputed, 0.5, 0))::decimal(12, 9)) filter (status = 'flagged'), max(strength)) as weight,
        string_agg(if(check_id = flaw, '', check_id || ': ') || evidence, e'\n' order by check_id)
            filter (status = 'flagged' or suggested_answer is not null) as evidence,
        first(suggested_answer order by source = 'code', check_id) filter (suggested_answer is not null) as suggested_answer
    from said
    left join disputed using (benchmark, item_id, check_id)
    where if($4, flaw <> 'writing', status = 'flagged' or suggested_answer is not null) and not exists (
        from settled
        where settled.benchmark = said.benchmark and settled.item_id = said.item_id
            and settled.check_id in (said.family, said.flaw)
    )
    group by benchmark, item_id, family, flaw
),

cases as (
    select benchmark, item_id, family, bool_or(flagged) as flagged, sum(weight::decimal(12, 9)) as weight
    from questions
    group by benchmark, item_id, family
),

turns as (
    -- Benchmarks and families take turns. A wrong key changes scores and only a person can settle it, so those get
    -- the most; a duplicate is rarely in doubt.
    select
        benchmark,
        item_id,
        family,
        row_number() over (partition by benchmark, family order by flagged desc, weight desc, md5(item_id))
            * case family when 'label_error' then 1 when 'duplicate' then 12 else 3 end as turn
    from cases
),

chosen as (
    select
        benchmark,
        item_id,
        min(turn) as first_turn,
        row_number() over (order by if($4, 0, min(turn)), md5(item_id), benchmark) as place
    from turns
    group by benchmark, item_id
    qualify place <= $3
)

select
    items.*,
    flaw,
    -- A random sample measures the checks, so the person must not see what they said.
    if($4, null, evidence) as evidence,
    if($4, null, suggested_answer) as suggested_answer,
    twin.question as twin_question,
    twin.choices as twin_choices
from chosen
join turns using (benchmark, item_id)
join questions using (benchmark, item_id, family)
join items using (benchmark, item_id)
left join duplicate_groups using (benchmark, item_id)
left join items as twin on family = 'duplicate' and twin.benchmark = items.benchmark
    and twin.item_id = group_id and group_id <> items.item_id
-- A chosen item's other flaws wait for their own turn.
where turn <= (select max(first_turn) from chosen)
order by place, family, flaw;
