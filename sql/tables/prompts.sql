-- The part of a model's prompt that is the same for every item.
create table prompts (
    benchmark varchar, -- The benchmark's name.
    prompt_hash varchar, -- A hash of the model, the system message and the schema.
    system varchar, -- The system message.
    reply_schema varchar -- The JSON Schema that the reply had to follow. NULL for free text.
);
