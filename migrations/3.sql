-- From schema 2 to schema 3.

-- Each time that a run went back into the queue.
CREATE TABLE restarts (
    id       INTEGER PRIMARY KEY,
    run_id   INTEGER NOT NULL REFERENCES runs,
    runner   TEXT,
    cause    TEXT NOT NULL,    -- lost, stopped or base
    ended_ms INTEGER NOT NULL,
    log      TEXT              -- the end of what it had logged, until retention removes it
);
CREATE INDEX restarts_of_run ON restarts (run_id);

-- What is posted when, and which alerts an acceptance covers, is now decided in C.
DROP TRIGGER outbox_on_run;
DROP TRIGGER outbox_on_decision;
DROP TRIGGER outbox_on_request_run;
DROP TRIGGER outbox_on_request;
DROP TRIGGER outbox_on_landing;
DROP TRIGGER outbox_on_setting;
DROP TRIGGER outbox_on_alert;
DROP VIEW outbox_news;
DROP VIEW outbox_receivers;
DROP TRIGGER accept_alerts;

-- What a run that found a regression changes, whichever commits carry it. An acceptance holds for
-- all runs of one change; see server/store/acceptances.h.
CREATE TABLE run_changes (
    run_id INTEGER PRIMARY KEY REFERENCES runs,
    change TEXT NOT NULL -- git's patch id, a blank, and the id of the run's inputs
);
CREATE INDEX runs_of_change ON run_changes (change);

-- Runs that were moved to an ancestor of their base, since the base could not be measured.
CREATE TABLE broken_bases (
    run_id         INTEGER PRIMARY KEY REFERENCES runs,
    base           TEXT NOT NULL, -- this and the next two: as the run was first queued
    base_subject   TEXT,
    against_parent INTEGER NOT NULL,
    moves          INTEGER NOT NULL DEFAULT 1
);

-- Alerts are worked out anew from the evidence, so what placed losses one by one goes.
DROP INDEX alerts_of_commit;
DROP INDEX alerts_gathering;
DROP INDEX losses_unplaced;
ALTER TABLE alerts DROP COLUMN gathers;
ALTER TABLE losses DROP COLUMN placed;
ALTER TABLE losses ADD COLUMN detected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE losses ADD COLUMN accepted_size REAL;
UPDATE losses SET detected = 1
WHERE run_id IS NULL OR alert_id IN (SELECT id FROM alerts WHERE source = 'change');

-- A bisection's first run used to take over the link of the run that had raised its alert.
UPDATE links SET purpose = 0 WHERE purpose = 2 AND (base_id, head_id) IN (
    SELECT b.from_id, b.to_id FROM bisections b JOIN alerts a ON a.id = b.alert_id
    WHERE source = 'run');
DELETE FROM packs;

CREATE TABLE suspects (
    id        INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series,
    labels    TEXT NOT NULL,
    from_id   INTEGER NOT NULL REFERENCES commits,
    to_id     INTEGER NOT NULL REFERENCES commits,
    run_id    INTEGER REFERENCES runs,
    settled   INTEGER NOT NULL DEFAULT 0,
    UNIQUE (series_id, labels, from_id, to_id)
);

CREATE TABLE tags (
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    subject    TEXT,
    date_ms    INTEGER,
    PRIMARY KEY (project_id, name)
) WITHOUT ROWID;
CREATE INDEX tags_of_commit ON tags (project_id, hash);

CREATE TABLE unreconciled (project_id INTEGER PRIMARY KEY REFERENCES projects);
CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    INSERT INTO unreconciled SELECT new.project_id
    WHERE NOT EXISTS (SELECT 1 FROM unreconciled WHERE project_id = new.project_id);
END;
CREATE TRIGGER run_ended AFTER UPDATE OF state ON runs
WHEN new.state NOT IN ('queued', 'running') BEGIN
    INSERT INTO unreconciled SELECT new.project_id
    WHERE NOT EXISTS (SELECT 1 FROM unreconciled WHERE project_id = new.project_id);
END;

-- A GitHub App's installation tokens, which last an hour.
CREATE TABLE app_tokens (
    project_id  INTEGER PRIMARY KEY REFERENCES projects,
    app_sha256  TEXT NOT NULL, -- of the settings that they were made by
    write_token TEXT NOT NULL,
    read_token  TEXT NOT NULL, -- for git, and so for runners
    made_ms     INTEGER NOT NULL
);

-- Projects whose repository refuses a fetch with no login. Only their runners get forge-token.
CREATE TABLE closed_repos (project_id INTEGER PRIMARY KEY REFERENCES projects);
-- Until its next fetch tells, a repository may be closed.
INSERT INTO closed_repos SELECT project_id FROM settings WHERE key = 'forge-token';

-- The ETag of the first page of requests, as of the last poll that read all that was new.
CREATE TABLE poll_etags (
    project_id INTEGER PRIMARY KEY REFERENCES projects,
    etag       TEXT NOT NULL
);

-- The columns of a run that compares variants. What else they consist of is in the run's inputs.
CREATE TABLE variants (
    run_id         INTEGER NOT NULL REFERENCES runs,
    position       INTEGER NOT NULL, -- 0 is the baseline
    name           TEXT NOT NULL,
    hash           TEXT NOT NULL,    -- of its commit
    subject        TEXT,
    verdict        TEXT,             -- this and the rest: of its comparison with the baseline
    worst_position INTEGER,
    json           TEXT,             -- as in `reports`
    PRIMARY KEY (run_id, position)
);
ALTER TABLE results ADD COLUMN variant TEXT;

-- Not every runner can measure variants, so such runs form lines of their own.
ALTER TABLE runners ADD COLUMN variants INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN of_variants INTEGER AS (origin = 'variants');
DROP INDEX runs_in_line;
CREATE INDEX runs_in_line ON runs (project_id, labels, untrusted, of_variants, priority DESC, id)
    WHERE state = 'queued' AND held = 0;
ALTER TABLE turns RENAME TO old_turns;
CREATE TABLE turns (
    project_id  INTEGER NOT NULL REFERENCES projects,
    labels      TEXT NOT NULL,
    untrusted   INTEGER NOT NULL,
    of_variants INTEGER NOT NULL,
    last_turn   INTEGER NOT NULL, -- starts are numbered; this is its project's latest
    passed      INTEGER NOT NULL, -- how many starts in a row went before its background work
    PRIMARY KEY (project_id, labels, untrusted, of_variants)
) WITHOUT ROWID;
INSERT INTO turns SELECT project_id, labels, untrusted, 0, last_turn, passed FROM old_turns;
DROP TABLE old_turns;
