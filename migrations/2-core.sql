-- What `tare project set` has changed; server/settings/ has the keys and their defaults.
CREATE TABLE settings (
    project_id INTEGER NOT NULL REFERENCES projects,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL, -- secrets too, since they must be sent on as they are
    PRIMARY KEY (project_id, key)
) WITHOUT ROWID;

-- Sign-ins to the dashboard. Each has the rights of its token, and ends with it.
CREATE TABLE sessions (
    sha256     TEXT PRIMARY KEY, -- of the cookie
    token_id   INTEGER NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_ms INTEGER NOT NULL
) WITHOUT ROWID;

ALTER TABLE runs ADD COLUMN labels TEXT NOT NULL DEFAULT ''; -- that its runner must have, with commas
ALTER TABLE runs ADD COLUMN untrusted INTEGER NOT NULL DEFAULT 0; -- a fork's code, or an upload
ALTER TABLE runs ADD COLUMN held INTEGER NOT NULL DEFAULT 0; -- it waits for approval
ALTER TABLE runs ADD COLUMN official INTEGER NOT NULL DEFAULT 0; -- it speaks for its head commit
UPDATE runs SET untrusted = 1 WHERE inputs_id IS NOT NULL;

-- What a person has said about a run.
CREATE TABLE decisions (
    run_id     INTEGER NOT NULL REFERENCES runs,
    kind       TEXT NOT NULL, -- approve, accept or cancel
    who        TEXT,          -- NULL: the server itself
    reason     TEXT,
    decided_ms INTEGER NOT NULL,
    PRIMARY KEY (run_id, kind)
) WITHOUT ROWID;

-- Pull and merge requests, as last heard of.
CREATE TABLE requests (
    id            INTEGER PRIMARY KEY,
    project_id    INTEGER NOT NULL REFERENCES projects,
    number        INTEGER NOT NULL,
    title         TEXT,
    url           TEXT,
    open          INTEGER NOT NULL,
    draft         INTEGER NOT NULL,
    fork          INTEGER NOT NULL,
    head          TEXT NOT NULL,
    source_branch TEXT,
    target_branch TEXT,
    source_repo   TEXT,             -- GitLab's id of the project that a fork's status belongs to
    updated_ms    INTEGER NOT NULL, -- by the forge's clock
    UNIQUE (project_id, number)
);

-- One run can answer several requests.
CREATE TABLE request_runs (
    request_id INTEGER NOT NULL REFERENCES requests,
    run_id     INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (request_id, run_id)
) WITHOUT ROWID;
CREATE INDEX requests_of_run ON request_runs (run_id);

CREATE INDEX runs_held ON runs (project_id) WHERE held;

-- So that checking a queue's limit does not count the queue.
CREATE TABLE run_counts (
    project_id INTEGER NOT NULL REFERENCES projects,
    state      TEXT NOT NULL,
    runs       INTEGER NOT NULL,
    PRIMARY KEY (project_id, state)
) WITHOUT ROWID;
INSERT INTO run_counts SELECT project_id, state, count(*) FROM runs GROUP BY project_id, state;
CREATE TRIGGER count_new_run AFTER INSERT ON runs BEGIN
    INSERT INTO run_counts VALUES (new.project_id, new.state, 1)
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;
CREATE TRIGGER count_moved_run AFTER UPDATE OF state ON runs BEGIN
    UPDATE run_counts SET runs = runs - 1 WHERE project_id = old.project_id AND state = old.state;
    INSERT INTO run_counts VALUES (new.project_id, new.state, 1)
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

DROP INDEX runs_queued;
