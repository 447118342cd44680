-- Which models move when the flawed items are removed?
select benchmark, model, whole.rank as rank_before, clean.rank as rank_after, clean.accuracy - whole.accuracy as gain
from leaderboard as whole
join leaderboard as clean using (benchmark, model)
where whole.subset = 'all' and clean.subset = 'without_any' and whole.rank <> clean.rank
order by benchmark, rank_before, model;
