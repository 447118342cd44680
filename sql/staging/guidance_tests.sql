-- A probed model's completions with and without the benchmark's name. The memory check fills it.
create table guidance_tests (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_completed integer, -- As in memorisation.
    guided_overlap double, -- As in memorisation.
    unguided_overlap double, -- As in memorisation.
    p_value double -- As in memorisation.
);
