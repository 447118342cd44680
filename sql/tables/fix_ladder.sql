-- A ranked model, graded again under a set of fixes. Every combination of the fixes that have something to fix is here.
create table fix_ladder (
    benchmark varchar, -- The benchmark's name.
    fixes varchar, -- none, or those of normalized, corrected and without_FLAW that apply, in that order and joined by +.
    n_fixes integer, -- How many fixes that is.
    fully_audited boolean, -- Every fix is applied.
    model varchar, -- The model's name.
    n integer, -- Items left.
    accuracy double, -- The mean score on them. NULL where none is left.
    rank integer, -- 1 is best. Tied models share the best rank.
    winner varchar, -- The model that leads by statistics.margin_points under these fixes, or tie. NULL with one model.
    lead double, -- The best accuracy less the second best.
    contender boolean, -- This model is the winner, or part of the tie.
    verdict varchar -- robust where the outcome agrees with the fully audited benchmark's, else artifact. NULL where either has none.
);
