-- The deciding word on an item and check. A person's outranks a judge's or code's; see outranked_findings.
-- A person's label on a whole flaw stands beside the checks' rows here, and overrules them in item_flaws.
create table findings (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    family varchar, -- contamination, shortcut, writing, label_error or duplicate.
    check_id varchar, -- The check or writing rule. A person's label on a whole flaw has the family's name.
    status varchar, -- flagged, clear, unchecked or error.
    score double, -- Higher where the item is more suspect. Comparable only within a check.
    source varchar, -- Who says so: code, human, judge:NAME or panel:NAMES.
    evidence varchar, -- What was seen, or why nothing is known.
    details varchar, -- The evidence as JSON, for programs.
    suggested_answer varchar, -- The key that the source believes to be right.
    model varchar, -- Set where the finding is about one model, such as its memory.
    is_flaw boolean, -- Whether a flag counts in item_flaws. False for a finding about one model, and for overlap with another benchmark.
    fingerprint varchar, -- A hash of the judge's model, prompt and parameters.
    request_hashes varchar[], -- The calls behind the finding; see calls.
    deferred boolean, -- Unchecked for now: outside the sample, past the budget, or waiting for a batch.
    from_predictions boolean -- Derived from the ranked models' answers.
);

insert into findings by name
with labelled as (
    select item_id, check_id from raw_findings where source = 'human'
)

select raw_findings.* exclude (advisory)
from raw_findings
left join labelled using (item_id, check_id)
where not advisory and (source = 'human' or labelled.item_id is null);
