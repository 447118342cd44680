-- Two ranked models, in both orders, and whether they were run the same way.
create table setup_pairs (
    benchmark varchar, -- The benchmark's name.
    model_a varchar, -- One model.
    model_b varchar, -- Another.
    like_for_like boolean, -- False where a part of the setup differs; true where the same parts are known and agree.
    setup_differences varchar -- The parts that differ.
);

insert into setup_pairs by name
with setups as (
    select distinct benchmark, model, setup
    from predictions
    semi join ranked_scores using (item_id, model)
    where variant = 'default' and setup is not null
),

-- A part can vary within a run, as when long items leave room for fewer shots.
parts as (
    select benchmark, model, part, list_sort(list(distinct setup ->> part) filter ((setup ->> part) is not null)) as used
    from setups
    cross join (select unnest(['shots', 'chain_of_thought', 'prompt']) as part)
    group by benchmark, model, part
),

pairs as (
    select
        a.benchmark,
        a.model as model_a,
        b.model as model_b,
        string_agg(a.part, ', ' order by a.part) filter (a.used <> b.used) as setup_differences,
        bool_and(a.used is not distinct from b.used) and count(a.used) > 0 as alike
    from parts as a
    join parts as b on a.part = b.part and a.model <> b.model
    group by a.benchmark, a.model, b.model
)

select
    benchmark,
    model_a,
    model_b,
    case when setup_differences is not null then false when alike then true end as like_for_like,
    setup_differences
from pairs;
