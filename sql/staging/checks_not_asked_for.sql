-- A check that runs only on request, and was not requested for this benchmark.
create table checks_not_asked_for (
    benchmark varchar, -- The benchmark's name.
    check_id varchar -- The check.
);
