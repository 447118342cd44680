-- The text of a request and of its reply.
create table replies (
    benchmark varchar, -- The benchmark's name.
    request_hash varchar, -- A hash of the whole request, under which its reply is cached.
    prompt_hash varchar, -- The fixed part of the prompt, as in prompts. NULL for a search.
    prompt varchar, -- The part of the prompt that holds the item, or a search's query as JSON.
    reply varchar -- The reply as it came. For a failed call the last unreadable one, or NULL.
);
