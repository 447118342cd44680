-- A model on a subset, and the ranks that it may truly hold. A subset's intervals all hold together with 95% confidence.
create table rank_intervals (
    benchmark varchar, -- The benchmark's name.
    subset varchar, -- As in leaderboard.
    model varchar, -- The model's name.
    rank integer, -- As in leaderboard.
    rank_low integer, -- The best rank that it may hold: 1 more than the models that are distinguishably better.
    rank_high integer, -- The worst rank that it may hold.
    indistinguishable_from varchar[] -- The models that it cannot be told apart from, best first.
);
