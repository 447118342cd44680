-- A benchmark and flaw: the ranking on all items against the ranking without the items that have the flaw.
create table ranking_shifts (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- A family, or any.
    n_models integer, -- Ranked models.
    n_items integer, -- Items that all of them answered.
    n_removed integer, -- Those of them that have the flaw. NULL where the flaw was not checked.
    spearman double, -- Spearman's correlation of the two rankings.
    kendall double, -- Kendall's tau-b of the two rankings.
    p_value double, -- The chance of a Spearman this low when as many items are removed at random.
    p_adjusted double, -- The p-value after Holm's correction for this benchmark's tests. NULL where circular.
    significant boolean, -- p_adjusted is at most 0.05. Never true where circular; NULL where there is no test.
    circular boolean, -- Some removed items were flagged from the ranked models' own answers, so the test proves nothing.
    p_independent double, -- Where circular: the unadjusted p-value of removing only the items flagged on other grounds.
    models varchar[], -- The ranked models, best first.
    ranks_before integer[], -- Their ranks on all items, in the order of models.
    ranks_after integer[], -- Their ranks without the flawed items, in the same order.
    winner_before varchar, -- The model of rank 1 on all items; tied models are joined by commas.
    winner_after varchar, -- The same, without the flawed items.
    winner_changed boolean, -- The two differ.
    reason varchar -- Why there is no test.
);
