-- Something that a reader of the benchmark's results should know.
create table warnings (
    benchmark varchar, -- The benchmark's name.
    message varchar -- What happened, and what to do about it.
);
