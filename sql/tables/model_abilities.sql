-- A model in the two-parameter logistic fit behind item_parameters.
create table model_abilities (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_items integer, -- The items that it answered.
    ability double, -- Scaled to mean 0 and standard deviation 1 over this benchmark's models.
    ability_se double -- The standard error of ability, taking the items' parameters as known.
);
