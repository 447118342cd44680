-- A run. One that failed or crashed publishes nothing, and is entered by the next that does.
create table runs (
    run_id varchar, -- The start time in UTC and a random suffix.
    run_number integer, -- Counts up from 1; order runs by it.
    kind varchar, -- audit, or the command that changed the store, such as calibrate.
    started_at timestamp, -- In UTC.
    finished_at timestamp, -- In UTC. NULL for a crashed run.
    status varchar, -- complete, gate_failed, incomplete (published with errors or work put off), failed or crashed.
    message varchar, -- Why the status is not complete.
    version varchar, -- The version of itemlint.
    flow_run_id varchar, -- The flow run in Prefect.
    config varchar -- The resolved config, as JSON. It never holds an API key.
);
