-- A benchmark and a check or flaw in which a judge had a say. corrected_rates sets it beside the judge's calibration.
create table judged_rates (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- The family.
    check_id varchar, -- The check or writing rule; the family's name for the whole flaw.
    calibrated_as varchar, -- The check_id of its calibration in judge_agreement.
    fingerprint varchar, -- The findings' fingerprint, joined by + if they differ. For a whole flaw, a hash of all its checks and theirs.
    n_checked integer, -- Items that are flagged or clear, without those that a person settled.
    n_exposed integer, -- Those of them that the calibrated step could get wrong: all, but for shortcuts only the right picks.
    n_flagged integer -- Those of them that are flagged.
);

insert into judged_rates by name
with decided as (
    select
        benchmark,
        item_id,
        family,
        check_id,
        status,
        fingerprint,
        -- A lone guesser's flags err only where the question-matching judge does.
        if(check_id = 'choices_only_model' and source like 'judge:%', details ->> 'match_fingerprint', null) as matcher
    from findings
    where status in ('flagged', 'clear') and source <> 'human' and model is null
),

checks as (
    select
        benchmark,
        family as flaw,
        check_id,
        string_agg(distinct fingerprint, '+' order by fingerprint) as fingerprints,
        min(matcher) as matcher,
        count(*) as n_checked,
        count(matcher) as n_matched,
        count(*) filter (status = 'flagged') as n_flagged
    from decided
    group by benchmark, family, check_id
),

judged_flaws as (
    select flaw, left(md5(string_agg(concat(check_id, ':', fingerprints), ',' order by check_id)), 16) as fingerprint
    from checks
    group by flaw
    having count(fingerprints) > 0
),

settled as (
    select item_id, family as flaw from findings where source = 'human' and check_id = family
)

select
    benchmark,
    flaw,
    check_id,
    if(matcher is null, check_id, 'question_match') as calibrated_as,
    coalesce(matcher, fingerprints) as fingerprint,
    n_checked,
    if(matcher is null, n_checked, n_matched) as n_exposed,
    n_flagged
from checks
where fingerprints is not null
union all by name
select
    benchmark,
    flaw,
    flaw as check_id,
    flaw as calibrated_as,
    fingerprint,
    count(*) as n_checked,
    count(*) as n_exposed,
    count(*) filter (flawed) as n_flagged
from flaw_states
join judged_flaws using (flaw)
anti join settled using (item_id, flaw)
where counted
group by benchmark, flaw, fingerprint
order by flaw, check_id;
