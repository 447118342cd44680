-- Accuracy on the items that all ranked models answered, and the rank without the flawed items.
select benchmark, whole.rank, model, whole.accuracy, clean.rank as "rank when clean"
from (select * from leaderboard where subset = 'all') as whole
left join (select * from leaderboard where subset = 'without_any') as clean using (benchmark, model)
semi join (select benchmark from benchmark_runs where run_id = $run_id and status <> 'failed') using (benchmark)
order by benchmark, whole.rank, model;
