-- An item in a two-parameter logistic (2PL) model of the predictions. Empty where fewer than 5 models answered.
create table item_parameters (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    n_models integer, -- The models that answered the item.
    difficulty double, -- The ability at which a model is right half of the time. Higher is harder only where discrimination is positive: to sort by hardness, use expected_accuracy. A discrimination within one standard error of 0 counts as that error here.
    discrimination double, -- How fast the log-odds of a right answer rise with ability. Negative where weaker models do better.
    discrimination_se double, -- The standard error of discrimination.
    expected_accuracy double, -- The fitted chance of a right answer, averaged over the models.
    information double -- Fisher information, averaged over the models' abilities: how well the item tells them apart.
);
