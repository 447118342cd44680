-- A model on a subset of the items that all ranked models answered.
create table leaderboard (
    benchmark varchar, -- The benchmark's name.
    subset varchar, -- all, or without_FLAW: less the items known to have that flaw. A flaw that was not checked has no subset.
    model varchar, -- The model's name.
    n integer, -- Items in the subset.
    accuracy double, -- The mean score.
    ci_low double, -- Lower end of the accuracy's 95% Wilson interval.
    ci_high double, -- Upper end of that interval.
    rank integer, -- 1 is best. Tied models share the best rank. See rank_intervals for how sure it is.
    chance_corrected double, -- The accuracy on a scale from 0, for guessing on these items, to 1.
    like_for_like boolean -- False where its setup differs from that of most other models; NULL where none can be compared.
);

insert into leaderboard by name
with checked_flaws as (
    select distinct flaw from flaw_states semi join ranked_scores using (item_id) where flawed is not null
),

subsets as (
    select 'all' as subset, item_id from items
    union all
    select 'without_' || flaw as subset, item_id
    from flaw_states
    join checked_flaws using (flaw)
    where flawed is not true
),

totals as (
    select benchmark, subset, model, count(*) as n, exact_sum(score) as n_right
    from ranked_scores
    join subsets using (item_id)
    group by benchmark, subset, model
),

guesses as (
    select subset, exact_sum(chance) as n_guessed
    from guess_chances
    join subsets using (item_id)
    semi join ranked_scores using (item_id)
    group by subset
),

setups as (
    select model_a as model, avg(like_for_like::integer) >= 0.5 as like_for_like from setup_pairs group by model_a
)

select
    benchmark,
    subset,
    model,
    n,
    n_right / n as accuracy,
    wilson_low(n_right, n) as ci_low,
    wilson_high(n_right, n) as ci_high,
    rank() over (partition by subset order by round(n_right, 6) desc) as rank,
    (n_right - n_guessed) / nullif(n - n_guessed, 0) as chance_corrected,
    like_for_like
from totals
join guesses using (subset)
left join setups using (model)
order by subset, rank, model;
