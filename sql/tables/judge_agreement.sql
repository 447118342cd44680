-- How well one check, as code or a judge decides it, agreed with one set of people's labels in one run of calibrate.
-- A positive is a flagged item. The intervals are 95% ones, from resampling whole items.
create table judge_agreement (
    run_id varchar, -- The run, as in runs.
    labels varchar, -- The path of the label file, or reviews.
    label_set varchar, -- The part of the file: nlp or exam in the public files, else a dataset's or benchmark's name, or all.
    family varchar, -- The check's family.
    check_id varchar, -- A check or writing rule; pooled for the writing rules together; a family's name for the whole flaw.
    source varchar, -- Who spoke: code, judge:NAME or panel:NAMES, joined by + where several did.
    decides boolean, -- The audit's own word. False for one vote of a panel, code's word on a judged rule, and one source's part of the pool.
    fingerprint varchar, -- As in judged_rates. NULL where no judge spoke.
    n_items integer, -- Items behind the four counts.
    n_labels integer, -- Labels in all.
    n_unchecked integer, -- Labels on which the check did not run. pooled counts them as not flagged; other rows leave them out.
    n_deferred integer, -- Labels left out because a call on their item was put off, as it is past the budget.
    n_error integer, -- Labels left out because the check failed.
    true_positives integer, -- Flagged by people and by the check.
    false_positives integer, -- Flagged by the check alone.
    false_negatives integer, -- Flagged by people alone.
    true_negatives integer, -- Flagged by neither.
    "precision" double, -- The share of the check's flags that people share. NULL where it flagged nothing.
    precision_low double, -- Lower end of its interval.
    precision_high double, -- Upper end of its interval.
    recall double, -- The share of people's flags that the check found. NULL where they flagged nothing.
    recall_low double, -- Lower end of its interval.
    recall_high double, -- Upper end of its interval.
    f1 double, -- The harmonic mean of precision and recall. NULL where neither side flagged anything.
    f1_low double, -- Lower end of its interval.
    f1_high double, -- Upper end of its interval.
    kappa double, -- Cohen's kappa. NULL where both sides gave one and the same verdict throughout.
    kappa_low double, -- Lower end of its interval.
    kappa_high double, -- Upper end of its interval.
    n_calls integer, -- Calls behind the row, cached ones included. A call that covers several rules counts in full for each.
    prompt_tokens bigint, -- Of those calls.
    completion_tokens bigint, -- Of those calls.
    cost double -- What those calls cost when they were sent, in US dollars. NULL where a price is unknown.
);
