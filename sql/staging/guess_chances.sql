-- An item and the chance of guessing it.
create table guess_chances (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    chance double -- 1 / choices; with several keys, 1 / the ways to pick that many; 0 for an open-ended item.
);

insert into guess_chances by name
with sizes as (
    select benchmark, item_id, len(choices) as n, coalesce(len(string_split(answer, ',')), 1) as k
    from items
)

select
    benchmark,
    item_id,
    case
        when n = 0 then 0
        when k = 1 then 1 / n
        else exp(lgamma(k + 1) + lgamma(n - k + 1) - lgamma(n + 1))
    end as chance
from sizes;
