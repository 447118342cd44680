-- A benchmark in a run. Where it failed, main still shows its last finished audit.
create table benchmark_runs (
    run_id varchar, -- The run, as in runs.
    benchmark varchar, -- The benchmark's name.
    status varchar, -- complete, incomplete or failed.
    message varchar -- Why the status is not complete.
);
