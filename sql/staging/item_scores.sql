-- A model's score on an item in the default variant.
create table item_scores (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    model varchar, -- The model's name.
    score double -- The mean over epochs.
);

insert into item_scores by name
select benchmark, item_id, model, exact_sum(score) / count(*) as score
from predictions
where variant = 'default' and score is not null
group by benchmark, item_id, model;
