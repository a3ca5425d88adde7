ALTER TABLE series ADD COLUMN benchmark TEXT; -- that gives it; NULL if it was only ever imported
ALTER TABLE series ADD COLUMN gate INTEGER NOT NULL DEFAULT 1;
ALTER TABLE series ADD COLUMN threshold REAL NOT NULL DEFAULT 2; -- percent, as tare.yml has it
CREATE INDEX series_of_benchmark ON series (project_id, benchmark);

-- The newest comparison of two commits, whether or not they are on the default branch yet.
CREATE TABLE links (
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    head_id    INTEGER NOT NULL REFERENCES commits,
    base_id    INTEGER NOT NULL REFERENCES commits,
    run_id     INTEGER NOT NULL REFERENCES runs,
    purpose    INTEGER NOT NULL, -- 0 a change, 1 the anchor, 2 a bisection, 3 a backfill, 4 schema 1
    outcome    INTEGER NOT NULL, -- 0 open, 1 worse, 2 better, 3 the same
    gate       INTEGER NOT NULL,
    ratio      REAL,             -- log(head / base); NULL if a side is zero
    error      REAL,             -- its standard error
    margin     REAL,             -- half the width of its interval
    PRIMARY KEY (series_id, machine_id, head_id, base_id)
) WITHOUT ROWID;

-- One series on one machine, with its small chart.
CREATE TABLE tracks (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    stale      INTEGER NOT NULL DEFAULT 1, -- how often it has changed since it was analysed
    total      INTEGER NOT NULL DEFAULT 0, -- its points, as analysed
    newest     INTEGER NOT NULL DEFAULT 0, -- the position of the last of them
    unit       TEXT,
    sketch     BLOB,                       -- see server/store/sketches.h
    changes    BLOB,                       -- see server/store/change_points.h
    UNIQUE (series_id, machine_id)
);
CREATE INDEX tracks_stale ON tracks (project_id) WHERE stale > 0;
INSERT INTO tracks (project_id, series_id, machine_id)
    SELECT DISTINCT project_id, series_id, machine_id FROM points JOIN series s ON s.id = series_id;

-- Runs from schema 1 whose links are yet to be made.
CREATE TABLE unlinked_runs (run_id INTEGER PRIMARY KEY REFERENCES runs);
INSERT INTO unlinked_runs SELECT id FROM runs WHERE state = 'done' AND inputs_id IS NULL;

-- Projects in which a known commit has joined or left the default branch.
CREATE TABLE moved_lines (project_id INTEGER PRIMARY KEY REFERENCES projects);
CREATE TRIGGER line_moves AFTER UPDATE OF position ON commits
WHEN old.position IS NOT new.position BEGIN
    INSERT INTO moved_lines SELECT new.project_id
    WHERE NOT EXISTS (SELECT 1 FROM moved_lines WHERE project_id = new.project_id);
END;

-- The losses of one machine that came after one commit, and no later than another.
CREATE TABLE alerts (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id      INTEGER NOT NULL REFERENCES projects,
    machine_id      INTEGER NOT NULL REFERENCES machines,
    from_id         INTEGER NOT NULL REFERENCES commits,
    to_id           INTEGER NOT NULL REFERENCES commits,
    source          TEXT NOT NULL,
    run_id          INTEGER REFERENCES runs,      -- that raised it
    gathers         INTEGER,                      -- wider losses of this run (0: of none) may join
    state           TEXT NOT NULL DEFAULT 'open', -- or accepted, fixed, merged
    merged_id       INTEGER REFERENCES alerts,
    news            INTEGER NOT NULL,             -- 0: found in the past, so nobody is told
    bisections_left INTEGER NOT NULL,             -- automatic ones, for it and what splits off it
    bisect_due      INTEGER NOT NULL DEFAULT 0,
    created_ms      INTEGER NOT NULL,
    fixed_ms        INTEGER,
    accepted_by     TEXT,
    accepted_reason TEXT,
    accepted_ms     INTEGER
);
CREATE INDEX alerts_by_state ON alerts (project_id, state);
CREATE INDEX alerts_of_commit ON alerts (to_id);
CREATE INDEX alerts_gathering ON alerts (gathers);
CREATE INDEX alerts_due ON alerts (id) WHERE bisect_due > 0;

CREATE TABLE losses (
    id        INTEGER PRIMARY KEY,
    track_id  INTEGER NOT NULL REFERENCES tracks,
    alert_id  INTEGER REFERENCES alerts,
    from_id   INTEGER NOT NULL REFERENCES commits,
    to_id     INTEGER NOT NULL REFERENCES commits,
    run_id    INTEGER REFERENCES runs,    -- NULL: a change point
    purpose   INTEGER NOT NULL,           -- as in links; 4 for a change point in the past
    size      REAL,                       -- the log of the factor lost; NULL if a side is zero
    margin    REAL,
    pinned    INTEGER NOT NULL DEFAULT 0, -- a bisection has set its commits
    placed    INTEGER NOT NULL DEFAULT 0, -- 0 until its alert has been brought up to date
    ending    TEXT,                       -- recovered, remeasured or rewritten
    ending_id INTEGER REFERENCES commits
);
CREATE INDEX losses_of_track ON losses (track_id);
CREATE INDEX losses_of_alert ON losses (alert_id);
CREATE INDEX losses_of_run ON losses (run_id);
CREATE INDEX losses_unplaced ON losses (id) WHERE NOT placed;

-- What is worth telling people: opened, culprit or fixed.
CREATE TABLE alert_events (
    id         INTEGER PRIMARY KEY,
    alert_id   INTEGER NOT NULL REFERENCES alerts,
    kind       TEXT NOT NULL,
    created_ms INTEGER NOT NULL
);

CREATE TRIGGER accept_alerts AFTER INSERT ON decisions WHEN new.kind = 'accept' BEGIN
    UPDATE alerts SET state = 'accepted', accepted_by = new.who, accepted_reason = new.reason,
                      accepted_ms = new.decided_ms
    WHERE state = 'open' AND (run_id = new.run_id
                              OR id IN (SELECT alert_id FROM losses WHERE run_id = new.run_id));
END;

-- A search is worked out anew from its runs at each step, so this is all that a restart needs.
CREATE TABLE bisections (
    alert_id  INTEGER PRIMARY KEY REFERENCES alerts,
    loss_id   INTEGER NOT NULL REFERENCES losses, -- that guides it
    from_id   INTEGER NOT NULL REFERENCES commits,
    to_id     INTEGER NOT NULL REFERENCES commits,
    like_id   INTEGER REFERENCES runs, -- whose machine class and inputs its runs take
    most_runs INTEGER NOT NULL,
    state     TEXT NOT NULL DEFAULT 'running',
    note      TEXT
);
CREATE INDEX bisections_running ON bisections (alert_id) WHERE state = 'running';

CREATE TABLE bisection_runs (
    alert_id INTEGER NOT NULL REFERENCES bisections ON UPDATE CASCADE ON DELETE CASCADE,
    run_id   INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (alert_id, run_id)
) WITHOUT ROWID;
CREATE INDEX bisections_of_run ON bisection_runs (run_id);

CREATE TABLE culprits (
    alert_id INTEGER NOT NULL REFERENCES bisections ON UPDATE CASCADE ON DELETE CASCADE,
    from_id  INTEGER NOT NULL REFERENCES commits,
    to_id    INTEGER NOT NULL REFERENCES commits,
    compare  REAL,
    PRIMARY KEY (alert_id, to_id)
) WITHOUT ROWID;

-- The commit that a project's branch is measured against, as last worked out.
CREATE TABLE anchors (
    project_id INTEGER PRIMARY KEY REFERENCES projects,
    due        INTEGER NOT NULL DEFAULT 0, -- how many runs have finished since
    name       TEXT,
    commit_id  INTEGER REFERENCES commits,
    error      TEXT
);

CREATE TABLE anchor_runs (
    run_id     INTEGER PRIMARY KEY REFERENCES runs,
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL
);
CREATE INDEX anchor_runs_of_project ON anchor_runs (project_id, run_id);

CREATE INDEX runs_backfilled ON runs (project_id, state, verdict) WHERE origin = 'backfill';
