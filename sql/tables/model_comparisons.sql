-- Two ranked models on a subset, compared item by item. Items that share a passage or are duplicates count as one cluster.
create table model_comparisons (
    benchmark varchar, -- The benchmark's name.
    subset varchar, -- As in leaderboard.
    model_a varchar, -- The model that is ahead on this subset; of tied models, the first by name.
    model_b varchar, -- The other model.
    neighbours boolean, -- No other model is listed between them.
    n integer, -- Items in the subset.
    n_clusters integer, -- Independent groups among those items.
    difference double, -- model_a's accuracy less model_b's.
    std_error double, -- The difference's cluster-robust standard error. NULL with a single cluster.
    ci_low double, -- Lower end of the difference's 95% interval, for this pair alone.
    ci_high double, -- Upper end of that interval.
    p_value double, -- Two-sided, for this pair alone.
    p_adjusted double, -- The p-value after Holm's correction for all pairs of the subset.
    distinguishable boolean, -- p_adjusted is at most 0.05.
    like_for_like boolean, -- False where the two were run under different setups; NULL where that is not known.
    setup_differences varchar -- Which of shots, chain_of_thought and prompt differ.
);
