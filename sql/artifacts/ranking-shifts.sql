-- The ranking on all items against the ranking without the flawed ones.
select
    benchmark,
    flaw,
    n_removed as removed,
    spearman,
    kendall,
    p_value as p,
    case
        when reason is not null then reason
        when circular then 'circular'
        when significant then 'significant'
        else 'not significant'
    end as verdict
from ranking_shifts
semi join (select benchmark from benchmark_runs where run_id = $run_id and status <> 'failed') using (benchmark)
order by benchmark, flaw = 'any', flaw;
