-- Format 1. The tables of `main` are declared a file each, and any that a store lacks are added, columns too.
-- So a migration holds only what cannot be added that way. Still, every change of the declarations needs a new one,
-- if only an empty one, so that older releases refuse the store.

create schema history;
create schema archive;

create table archive.migrations (version integer, name varchar);
comment on table archive.migrations is 'Internal. A migration that was applied; the highest version is the format.';
comment on column archive.migrations.version is 'Its number.';
comment on column archive.migrations.name is 'Its file.';

create table archive.audits (run_number integer, run_id varchar, benchmark varchar, inputs varchar);
comment on table archive.audits is 'Internal. A finished audit of a benchmark that history still keeps.';
comment on column archive.audits.run_number is 'As in runs.';
comment on column archive.audits.run_id is 'As in runs.';
comment on column archive.audits.benchmark is 'The benchmark''s name.';
comment on column archive.audits.inputs is 'A hash of all that went into it. NULL where a check failed.';

create table archive.versions (benchmark varchar, table_name varchar, since_run integer, digest varchar);
comment on table archive.versions is 'Internal. Since when a benchmark''s rows in a table of main have been as they are.';
comment on column archive.versions.benchmark is 'The benchmark''s name.';
comment on column archive.versions.table_name is 'The table.';
comment on column archive.versions.since_run is 'The number of the run that wrote the rows.';
comment on column archive.versions.digest is 'A hash of the rows.';
