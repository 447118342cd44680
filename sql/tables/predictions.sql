-- A model's answer to an item. A model that gave none, or whose call failed, has no row.
create table predictions (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    model varchar, -- The model's name.
    variant varchar, -- The choice order or prompt template. Rankings use the variant named default.
    epoch integer, -- Which repeat of the same question this is, from 1.
    prediction varchar, -- The chosen letter in the benchmark's order, or the text of an open-ended answer. NULL if unparsed or only scored.
    score double, -- From 0 (wrong or unparsed) to 1 (right), against the benchmark's own key. NULL where the item has no key.
    unparsed boolean, -- The model replied, but no answer could be read from the reply.
    setup varchar -- How the model was run, as JSON with the known ones of shots, chain_of_thought and prompt.
);
