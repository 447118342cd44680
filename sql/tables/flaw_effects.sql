-- A flaw's association with the ranked models' accuracy, with the other flaws and the category held fixed. It shows no cause.
create table flaw_effects (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- A family.
    n_flawed integer, -- Ranked items with the flaw.
    n_clean integer, -- Ranked items that are known not to have it.
    raw_difference double, -- The mean score on the flawed items less that on the clean ones, with no controls.
    association double, -- The same difference with the controls: the flaw's coefficient in a linear regression.
    std_error double, -- Its standard error, clustered by item, or by passage or duplicate group where there is one.
    ci_low double, -- Lower end of its 95% interval.
    ci_high double, -- Upper end of that interval.
    p_value double, -- Two-sided, for this flaw alone.
    p_adjusted double, -- The p-value after Holm's correction for this benchmark's flaws. NULL where circular.
    significant boolean, -- p_adjusted is at most 0.05. Never true where circular; NULL where there is no test.
    circular boolean, -- Some of the items were flagged from the ranked models' own answers.
    reason varchar -- Why there is no estimate or no test.
);
