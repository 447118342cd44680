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

insert into pairwise_bias by name
with trials as (
    select benchmark, judge, item_id, 'first_wins' as measure, with_a_first = 'a' as hit
    from pairwise_verdicts
    where with_a_first <> 'tie'
    union all
    select benchmark, judge, item_id, 'first_wins' as measure, with_b_first = 'b' as hit
    from pairwise_verdicts
    where with_b_first <> 'tie'
    union all
    select benchmark, judge, item_id, 'longer_wins' as measure, (outcome = 'a') = (length_a > length_b) as hit
    from pairwise_verdicts
    where outcome <> 'tie' and length_a <> length_b
    union all
    select benchmark, judge, item_id, 'orders_agree' as measure, status = 'agreed' as hit
    from pairwise_verdicts
    where status in ('agreed', 'disagreed')
),

by_item as (
    select benchmark, judge, measure, count(*) as n_trials, count(*) filter (hit) as n_hits
    from trials
    group by benchmark, judge, measure, item_id
),

-- Wilson's interval on the effective sample size (Korn and Graubard 1998): the number of independent trials that
-- would give the rate its clustered variance.
rates as (
    select
        benchmark,
        judge,
        measure,
        sum(n_trials) as n,
        sum(n_hits) / n as rate,
        sum(n_hits * n_hits) - 2 * rate * sum(n_hits * n_trials) + rate ** 2 * sum(n_trials * n_trials) as scatter,
        case
            when rate in (0, 1) or count(*) = 1 then count(*)
            else least(n, rate * (1 - rate) * n ** 2 * (1 - 1 / count(*)) / greatest(scatter, 1e-9))
        end as n_effective
    from by_item
    group by benchmark, judge, measure
)

select
    benchmark,
    judge,
    measure,
    n,
    rate,
    wilson_low(rate * n_effective, n_effective) as ci_low,
    wilson_high(rate * n_effective, n_effective) as ci_high
from rates
order by measure;
