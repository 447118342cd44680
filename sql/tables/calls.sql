-- A request that the audit made of a model or a search service for an item, whether it was sent or found in the cache.
-- The run's bill is the sum of cost where not cached.
create table calls (
    benchmark varchar, -- The benchmark's name.
    purpose varchar, -- The check or step that asked.
    item_id varchar, -- The item, as in items.
    request_hash varchar, -- The request, as in replies and in findings.request_hashes.
    model varchar, -- The name of the model or the service.
    error varchar, -- Why there is no answer. NULL where there is one.
    cached boolean, -- An earlier run, or an identical request in this one, had paid for it. The columns that follow describe that call.
    prompt_tokens integer, -- Summed over the attempts. NULL for a search.
    cached_tokens integer, -- Those of prompt_tokens that the provider read from its own prompt cache.
    completion_tokens integer, -- Summed over the attempts, reasoning included. NULL for a search.
    cost double, -- US dollars, summed over the attempts. NULL where the price is unknown or no reply came.
    latency double, -- Seconds that the last attempt took. NULL for a reply from a batch.
    attempts integer -- How often it was tried. 0 where the model had been stopped before.
);
