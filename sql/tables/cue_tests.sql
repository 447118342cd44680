-- A cue in the choices, tested against chance on a whole benchmark or on one category. Duplicates count once. A cue
-- that occurs too seldom to reach significance even if it were always right has no row.
create table cue_tests (
    benchmark varchar, -- The benchmark's name.
    cue varchar, -- Such as longest or leading_space. Those that start with position_ never flag an item.
    category varchar, -- NULL for the whole benchmark.
    n_items integer, -- The items in which the cue points at exactly one choice.
    n_right integer, -- Those in which that choice is the key.
    rate double, -- n_right / n_items.
    chance double, -- The rate that random keys would give.
    p_value double, -- One-sided binomial test of the rate against chance.
    p_adjusted double, -- After Holm's correction over all of this benchmark's rows.
    significant boolean, -- p_adjusted is below 0.001.
    gives_away boolean -- Significant, and at least a third of the way from chance to always right.
);
