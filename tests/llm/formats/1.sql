-- A reply cache as its format's release wrote it. The script of a released format never changes.
BEGIN TRANSACTION;
CREATE TABLE batched (request_hash text primary key, batch_id text not null) without rowid;
CREATE TABLE failed (request_hash text primary key) without rowid;
CREATE TABLE replies (
    request_hash text primary key,
    prompt_hash text,
    stored_at real not null,
    reply text not null,
    prompt_tokens integer,
    cached_tokens integer,
    completion_tokens integer,
    cost real,
    latency real,
    attempts integer not null
);
INSERT INTO "replies" VALUES('85cc2b3d2b925c4d0d47122a74f01e35','31f67966b0a4876d301ec83021dc3951',1.79821826735983753206e+09,'{"verdict": "pass"}',40,0,5,NULL,0.246,1);
COMMIT;
PRAGMA user_version = 1;
