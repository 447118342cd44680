-- An item that has an exact or near twin in its own benchmark. The first of each group is here too.
create table duplicate_groups (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    group_id varchar -- The item_id of the group's first item, which is not flagged.
);
