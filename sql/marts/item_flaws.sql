-- An item and its flaws. False means that the checks that ran found nothing; NULL, that none ran or one was cut short.
create table item_flaws (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    contamination boolean, -- Found on the web or in a training corpus.
    shortcut boolean, -- Can be answered from the choices alone.
    writing boolean, -- Fails two or more writing rules.
    label_error boolean, -- The key is wrong, or the item has no single right answer.
    duplicate boolean, -- Repeats another item.
    "any" boolean -- Has at least one of these flaws. The name is a word of SQL, so write it in double quotes.
);

insert into item_flaws by name
select
    benchmark,
    item_id,
    bool_or(flawed) filter (flaw = 'contamination') as contamination,
    bool_or(flawed) filter (flaw = 'shortcut') as shortcut,
    bool_or(flawed) filter (flaw = 'writing') as writing,
    bool_or(flawed) filter (flaw = 'label_error') as label_error,
    bool_or(flawed) filter (flaw = 'duplicate') as duplicate,
    bool_or(flawed) filter (flaw = 'any') as "any"
from flaw_states
group by benchmark, item_id
order by item_id;
