-- A benchmark and check.
create table check_rates (
    benchmark varchar, -- The benchmark's name.
    family varchar, -- The check's family.
    check_id varchar, -- The check or writing rule.
    model varchar, -- Set where the check is about one model.
    n_checked integer, -- Items that are flagged or clear.
    n_flagged integer, -- Items that are flagged.
    rate double, -- n_flagged / n_checked. NULL where nothing was checked.
    ci_low double, -- Lower end of the rate's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    n_unchecked integer, -- Items on which the check did not run.
    n_deferred integer, -- Those of them that were put off: outside the sample, past the budget, or waiting for a batch.
    n_error integer, -- Items on which it failed.
    unchecked_reason varchar, -- One reason why it did not run, which says how to turn it on.
    error_reason varchar -- One reason why it failed.
);

insert into check_rates by name
with counts as (
    select
        benchmark,
        family,
        check_id,
        model,
        count(*) filter (status in ('flagged', 'clear')) as n_checked,
        count(*) filter (status = 'flagged') as n_flagged,
        count(*) filter (status = 'unchecked') as n_unchecked,
        count(*) filter (deferred) as n_deferred,
        count(*) filter (status = 'error') as n_error,
        coalesce(min(evidence) filter (deferred), min(evidence) filter (status = 'unchecked')) as unchecked_reason,
        min(evidence) filter (status = 'error') as error_reason
    from findings
    group by benchmark, family, check_id, model
)

select
    counts.*,
    n_flagged / nullif(n_checked, 0) as rate,
    wilson_low(n_flagged, n_checked) as ci_low,
    wilson_high(n_flagged, n_checked) as ci_high
from counts
order by family, check_id, model;
