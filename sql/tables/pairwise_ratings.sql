-- A model's Bradley-Terry rating from the pairwise verdicts that count.
create table pairwise_ratings (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_wins integer, -- Pairs that it won.
    n_losses integer, -- Pairs that it lost.
    n_ties integer, -- Pairs that were tied, each half a win.
    rating double, -- On the Elo scale: the mean is 1000, and 400 more is odds of 10 to 1. NULL where no verdicts link it to the rest.
    ci_low double, -- Lower end of the rating's 95% interval, clustered by item.
    ci_high double, -- Upper end of that interval.
    rank integer -- 1 is best. Tied models share the best rank.
);
