-- A benchmark as a measuring instrument. What rests on models' answers is NULL where no model is ranked.
create table benchmark_health (
    benchmark varchar, -- The benchmark's name.
    n_items integer, -- Items in the benchmark.
    n_open_ended integer, -- Those of them that have no choices.
    mean_choices double, -- Choices per multiple-choice item.
    guess_floor double, -- The accuracy of guessing: the mean of 1 / choices, with 0 for an open-ended item.
    top_key varchar, -- The letter that is the key most often, among items with one key.
    top_key_share double, -- The share of those items that have this key: what always answering it scores.
    top_key_expected double, -- Its share if keys were placed at random among each item's choices.
    key_balance_p double, -- The chi-square p-value of the keys' positions against random placing. NULL with too few items.
    n_categories integer, -- Categories, not counting items without one.
    largest_category varchar, -- The category with the most items.
    largest_category_share double, -- Its share of all items.
    effective_categories double, -- How many equal categories would be as mixed: 1 / the sum of squared shares.
    n_models integer, -- Ranked models.
    n_ranked_items integer, -- Items that all of them answered.
    n_clusters integer, -- Independent groups among those items, joined by passage and by duplicate group.
    best_accuracy double, -- The best model's accuracy.
    best_chance_corrected double, -- The same on a scale from 0 for guessing to 1; see leaderboard for each model's.
    saturation double, -- The share of ranked items that every ranked model gets right.
    unsolved double, -- The share on which every ranked model scores 0.
    saturated boolean, -- best_chance_corrected is 0.9 or more.
    detectable_gap double, -- The smallest true gap between typical neighbours that a 5% test finds 80% of the time. With no pair of models: between two unrelated ones near 50%.
    reliability double, -- Cronbach's alpha over clusters (KR-20 for single right-or-wrong items). Needs three models.
    like_for_like boolean -- False where two ranked models were run under different setups; NULL where that is not known.
);
