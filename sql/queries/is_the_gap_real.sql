-- Is each model really better than the next one down?
select benchmark, model_a, model_b, difference, ci_low, ci_high, distinguishable, like_for_like
from model_comparisons
where subset = 'all' and neighbours
order by benchmark, difference desc, model_a;
