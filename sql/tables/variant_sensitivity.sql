-- A model across the variants of one kind: how much the choice order or the prompt moves it.
create table variant_sensitivity (
    benchmark varchar, -- The benchmark's name.
    kind varchar, -- order, prompt or other.
    model varchar, -- The model's name.
    n_variants integer, -- Variants compared, the default one included.
    n integer, -- Items that they are compared on.
    accuracy_min double, -- Its lowest accuracy under a variant.
    accuracy_max double, -- Its highest.
    spread double, -- accuracy_max - accuracy_min.
    p_value double, -- Cochran's Q test that its accuracy is the same under every variant.
    consistency double, -- The chance that it picks the same choice under two variants; where there is no letter, gets the same score.
    consistency_ci_low double, -- Lower end of that chance's 95% Wilson interval over items.
    consistency_ci_high double, -- Upper end of that interval.
    sensitive boolean, -- consistency_ci_high is under 0.9, or p_value is at most 0.05 after Holm's correction for the models.
    best_rank integer, -- Its best rank under a variant; see variant_scores.
    worst_rank integer, -- Its worst.
    ranking_survives boolean -- No two models swap places between variants of this kind. NULL with one model.
);
