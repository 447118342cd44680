-- A ranked model's score on an item that every ranked model answered: a full matrix.
create table ranked_scores (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    model varchar, -- The model's name.
    score double -- As in item_scores.
);

insert into ranked_scores by name
with ranked_models as (
    select model from model_coverage where ranked
)

select benchmark, item_id, model, score
from item_scores
join ranked_models using (model)
qualify count(*) over (partition by item_id) = (select count(*) from ranked_models);
