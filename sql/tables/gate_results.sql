-- A gate of the config on a benchmark, in a run.
create table gate_results (
    run_id varchar, -- The run, as in runs.
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- The flaw that the gate limits, unless it limits a check.
    check_id varchar, -- The check that it limits.
    max_rate double, -- Its limit on the share of checked items that are flagged.
    max_count integer, -- Its limit on their number.
    n_checked integer, -- Items checked. NULL where the benchmark was not audited.
    n_flagged integer, -- Items flagged.
    passed boolean, -- False also where the gate could not be decided.
    message varchar -- Why it passed or failed.
);
