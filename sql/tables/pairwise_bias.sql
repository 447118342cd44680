-- A bias of the pairwise judge on a benchmark.
create table pairwise_bias (
    benchmark varchar, -- The benchmark's name.
    judge varchar, -- The judge's name.
    measure varchar, -- first_wins, of single verdicts that name a winner; longer_wins, of counted wins between unequal lengths; or orders_agree, of judged pairs.
    n integer, -- Verdicts or pairs that the rate rests on.
    rate double, -- With no bias, first_wins is 0.5. So is longer_wins, unless longer answers are truly better.
    ci_low double, -- Lower end of the rate's 95% interval, clustered by item.
    ci_high double -- Upper end of that interval.
);
