-- From schema 1 to 2. schema.sql explains the tables.

CREATE TABLE settings (
    project_id INTEGER NOT NULL REFERENCES projects,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (project_id, key)
) WITHOUT ROWID;

CREATE TABLE sessions (
    sha256     TEXT PRIMARY KEY,
    token_id   INTEGER NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_ms INTEGER NOT NULL
) WITHOUT ROWID;

ALTER TABLE runs ADD COLUMN labels TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN untrusted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN official INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET untrusted = 1 WHERE inputs_id IS NOT NULL;

CREATE TABLE decisions (
    run_id     INTEGER NOT NULL REFERENCES runs,
    kind       TEXT NOT NULL,
    who        TEXT,
    reason     TEXT,
    decided_ms INTEGER NOT NULL,
    PRIMARY KEY (run_id, kind)
) WITHOUT ROWID;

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
    source_repo   TEXT,
    updated_ms    INTEGER NOT NULL,
    UNIQUE (project_id, number)
);

CREATE TABLE request_runs (
    request_id INTEGER NOT NULL REFERENCES requests,
    run_id     INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (request_id, run_id)
) WITHOUT ROWID;
CREATE INDEX requests_of_run ON request_runs (run_id);

CREATE INDEX runs_held ON runs (project_id) WHERE held;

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

ALTER TABLE runs ADD COLUMN samples_thinned_ms INTEGER;
ALTER TABLE runs ADD COLUMN log_removed_ms INTEGER;
CREATE INDEX runs_unthinned ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND samples_thinned_ms IS NULL;
CREATE INDEX runs_with_logs ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND log_removed_ms IS NULL;

-- Projects go on as they did: their builds may use the network, and nothing of theirs expires.
INSERT INTO settings (project_id, key, value) SELECT id, 'build-network', 'yes' FROM projects;
INSERT INTO settings (project_id, key, value) SELECT id, 'keep-samples', 'forever' FROM projects;
INSERT INTO settings (project_id, key, value) SELECT id, 'keep-logs', 'forever' FROM projects;

ALTER TABLE series ADD COLUMN benchmark TEXT;
ALTER TABLE series ADD COLUMN gate INTEGER NOT NULL DEFAULT 1;
ALTER TABLE series ADD COLUMN threshold REAL NOT NULL DEFAULT 2;
CREATE INDEX series_of_benchmark ON series (project_id, benchmark);

CREATE TABLE links (
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    head_id    INTEGER NOT NULL REFERENCES commits,
    base_id    INTEGER NOT NULL REFERENCES commits,
    run_id     INTEGER NOT NULL REFERENCES runs,
    purpose    INTEGER NOT NULL,
    outcome    INTEGER NOT NULL,
    gate       INTEGER NOT NULL,
    ratio      REAL,
    error      REAL,
    margin     REAL,
    PRIMARY KEY (series_id, machine_id, head_id, base_id)
) WITHOUT ROWID;

CREATE TABLE packs (
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    part       INTEGER NOT NULL,
    unit       TEXT NOT NULL,
    points     BLOB NOT NULL,
    links      BLOB NOT NULL,
    PRIMARY KEY (series_id, machine_id, part)
);
CREATE TRIGGER point_added AFTER INSERT ON points BEGIN
    DELETE FROM packs
    WHERE series_id = new.series_id AND machine_id = new.machine_id AND part = new.commit_id / 512;
END;
CREATE TRIGGER point_changed AFTER UPDATE ON points BEGIN
    DELETE FROM packs
    WHERE series_id = new.series_id AND machine_id = new.machine_id AND part = new.commit_id / 512;
END;
CREATE TRIGGER link_added AFTER INSERT ON links BEGIN
    DELETE FROM packs
    WHERE series_id = new.series_id AND machine_id = new.machine_id AND part = new.head_id / 512;
END;
CREATE TRIGGER link_changed AFTER UPDATE ON links BEGIN
    DELETE FROM packs
    WHERE series_id = new.series_id AND machine_id = new.machine_id AND part = new.head_id / 512;
END;

CREATE TABLE tracks (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    stale      INTEGER NOT NULL DEFAULT 1,
    total      INTEGER NOT NULL DEFAULT 0,
    newest     INTEGER NOT NULL DEFAULT 0,
    unit       TEXT,
    sketch     BLOB,
    changes    BLOB,
    UNIQUE (series_id, machine_id)
);
CREATE INDEX tracks_stale ON tracks (project_id) WHERE stale > 0;
INSERT INTO tracks (project_id, series_id, machine_id)
    SELECT DISTINCT project_id, series_id, machine_id FROM points JOIN series s ON s.id = series_id;

CREATE TABLE unlinked_runs (run_id INTEGER PRIMARY KEY REFERENCES runs);
INSERT INTO unlinked_runs SELECT id FROM runs WHERE state = 'done' AND inputs_id IS NULL;

CREATE TABLE moved_lines (project_id INTEGER PRIMARY KEY REFERENCES projects);
CREATE TRIGGER line_moves AFTER UPDATE OF position ON commits
WHEN old.position IS NOT new.position BEGIN
    INSERT INTO moved_lines SELECT new.project_id
    WHERE NOT EXISTS (SELECT 1 FROM moved_lines WHERE project_id = new.project_id);
END;

CREATE TABLE alerts (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id      INTEGER NOT NULL REFERENCES projects,
    machine_id      INTEGER NOT NULL REFERENCES machines,
    from_id         INTEGER NOT NULL REFERENCES commits,
    to_id           INTEGER NOT NULL REFERENCES commits,
    source          TEXT NOT NULL,
    run_id          INTEGER REFERENCES runs,
    gathers         INTEGER,
    state           TEXT NOT NULL DEFAULT 'open',
    merged_id       INTEGER REFERENCES alerts,
    news            INTEGER NOT NULL,
    bisections_left INTEGER NOT NULL,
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
    run_id    INTEGER REFERENCES runs,
    purpose   INTEGER NOT NULL,
    size      REAL,
    margin    REAL,
    pinned    INTEGER NOT NULL DEFAULT 0,
    placed    INTEGER NOT NULL DEFAULT 0,
    ending    TEXT,
    ending_id INTEGER REFERENCES commits
);
CREATE INDEX losses_of_track ON losses (track_id);
CREATE INDEX losses_of_alert ON losses (alert_id);
CREATE INDEX losses_of_run ON losses (run_id);
CREATE INDEX losses_unplaced ON losses (id) WHERE NOT placed;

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

CREATE TABLE bisections (
    alert_id  INTEGER PRIMARY KEY REFERENCES alerts,
    loss_id   INTEGER NOT NULL REFERENCES losses,
    from_id   INTEGER NOT NULL REFERENCES commits,
    to_id     INTEGER NOT NULL REFERENCES commits,
    like_id   INTEGER REFERENCES runs,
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

CREATE TABLE anchors (
    project_id INTEGER PRIMARY KEY REFERENCES projects,
    due        INTEGER NOT NULL DEFAULT 0,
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

ALTER TABLE projects ADD COLUMN heard_forge TEXT;

ALTER TABLE deliveries ADD COLUMN forge_id TEXT;
ALTER TABLE deliveries ADD COLUMN number INTEGER;
ALTER TABLE deliveries ADD COLUMN updated_ms INTEGER;
ALTER TABLE deliveries ADD COLUMN open INTEGER;
ALTER TABLE deliveries ADD COLUMN draft INTEGER;
ALTER TABLE deliveries ADD COLUMN fork INTEGER;
ALTER TABLE deliveries ADD COLUMN target_branch TEXT;
ALTER TABLE deliveries ADD COLUMN title TEXT;
ALTER TABLE deliveries ADD COLUMN url TEXT;
ALTER TABLE deliveries ADD COLUMN source_branch TEXT;
ALTER TABLE deliveries ADD COLUMN source_repo TEXT;
DROP INDEX deliveries_due;
CREATE INDEX deliveries_due ON deliveries (project_id, due_ms) WHERE due_ms IS NOT NULL;

CREATE INDEX requests_of_branch ON requests (project_id, source_branch) WHERE open AND NOT fork;

CREATE TABLE polls (
    project_id    INTEGER PRIMARY KEY REFERENCES projects,
    refs_sha256   TEXT NOT NULL,
    with_requests INTEGER NOT NULL,
    newest_ms     INTEGER NOT NULL,
    paused_ms     INTEGER NOT NULL
);

CREATE TABLE polled_refs (
    project_id INTEGER NOT NULL REFERENCES projects,
    ref        TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (project_id, ref)
) WITHOUT ROWID;

CREATE TABLE outbox (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id  INTEGER NOT NULL REFERENCES projects,
    channel     TEXT NOT NULL,
    kind        TEXT NOT NULL,
    commit_hash TEXT NOT NULL DEFAULT '',
    labels      TEXT NOT NULL DEFAULT '',
    number      INTEGER NOT NULL DEFAULT 0,
    run_id      INTEGER,
    version     INTEGER NOT NULL DEFAULT 0,
    due_ms      INTEGER,
    tried_ms    INTEGER NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    health      TEXT NOT NULL DEFAULT 'ok',
    error       TEXT,
    in_doubt    INTEGER NOT NULL DEFAULT 0,
    sent_sha256 TEXT NOT NULL DEFAULT '',
    remote_id   INTEGER,
    UNIQUE (project_id, channel, kind, commit_hash, labels, number)
);
CREATE INDEX outbox_due ON outbox (project_id, channel, due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX outbox_stuck ON outbox (project_id, tried_ms) WHERE error IS NOT NULL;
CREATE INDEX outbox_settled ON outbox (tried_ms) WHERE due_ms IS NULL AND kind != 'comment';

CREATE TABLE outbox_channels (
    project_id   INTEGER NOT NULL REFERENCES projects,
    channel      TEXT NOT NULL,
    address      TEXT NOT NULL,
    allowance    TEXT NOT NULL,
    account      INTEGER,
    failures     INTEGER NOT NULL DEFAULT 0,
    health       TEXT NOT NULL DEFAULT 'ok',
    error        TEXT,
    paused_ms    INTEGER NOT NULL DEFAULT 0,
    served_ms    INTEGER,
    delivered_ms INTEGER,
    PRIMARY KEY (project_id, channel)
) WITHOUT ROWID;

CREATE INDEX requests_of_commit ON requests (project_id, head);

CREATE VIEW outbox_receivers AS
SELECT project_id,
       CASE key WHEN 'forge-token' THEN 'forge' WHEN 'notify-url' THEN 'webhook' ELSE 'slack' END
           AS channel
FROM settings WHERE key IN ('forge-token', 'notify-url', 'slack-url');

CREATE VIEW outbox_news AS SELECT NULL AS run_id WHERE 0;
CREATE TRIGGER outbox_on_news INSTEAD OF INSERT ON outbox_news BEGIN
    INSERT INTO outbox (project_id, channel, kind, commit_hash, labels, number, due_ms)
    SELECT project_id, 'forge', kind, commit_hash, labels, number, due_ms FROM (
        SELECT project_id, 'status' AS kind, head AS commit_hash, labels, 0 AS number,
               CASE WHEN EXISTS (SELECT 1 FROM request_runs WHERE run_id = r.id) THEN 0
                    WHEN finished_ms THEN 1 ELSE 2 END AS due_ms
        FROM runs r WHERE id = new.run_id AND official
        UNION ALL
        SELECT r.project_id, 'comment', '', '', q.number, 0
        FROM runs r JOIN requests q ON q.project_id = r.project_id AND q.head = r.head
        WHERE r.id = new.run_id AND r.official) n
    WHERE EXISTS (SELECT 1 FROM outbox_receivers WHERE project_id = n.project_id AND channel = 'forge')
    ON CONFLICT DO UPDATE SET version = version + 1, attempts = 0,
        due_ms = CASE WHEN due_ms IS NULL THEN excluded.due_ms WHEN in_doubt AND NOT attempts THEN due_ms
                      ELSE min(due_ms, excluded.due_ms) END;

    INSERT INTO outbox (project_id, channel, kind, commit_hash, labels, run_id, due_ms)
    SELECT r.project_id, channel, 'regression', head, labels, r.id, 0
    FROM runs r JOIN outbox_receivers c ON c.project_id = r.project_id AND channel != 'forge'
    WHERE r.id = new.run_id AND official AND against_parent AND verdict = 'regression'
        AND NOT EXISTS (SELECT 1 FROM decisions WHERE run_id = r.id AND kind = 'accept')
        AND EXISTS (SELECT 1 FROM commits
                    WHERE project_id = r.project_id AND hash = r.head AND position IS NOT NULL)
    ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER outbox_on_run AFTER UPDATE OF state, held, official ON runs
WHEN new.official AND NOT (old.state = 'queued' AND new.state = 'running') BEGIN
    INSERT INTO outbox_news VALUES (new.id);
END;
CREATE TRIGGER outbox_on_decision AFTER INSERT ON decisions BEGIN
    INSERT INTO outbox_news VALUES (new.run_id);
END;
CREATE TRIGGER outbox_on_request_run AFTER INSERT ON request_runs BEGIN
    INSERT INTO outbox_news VALUES (new.run_id);
END;
CREATE TRIGGER outbox_on_request AFTER UPDATE OF open, head ON requests
WHEN new.open != old.open OR new.head != old.head BEGIN
    INSERT INTO outbox_news
    SELECT r.id FROM request_runs l JOIN runs r ON r.id = l.run_id
    WHERE l.request_id = new.id AND r.head IN (old.head, new.head);
END;
CREATE TRIGGER outbox_on_landing AFTER UPDATE OF position ON commits
WHEN old.position IS NULL AND new.position IS NOT NULL BEGIN
    INSERT INTO outbox_news
    SELECT id FROM runs WHERE project_id = new.project_id AND head = new.hash AND verdict = 'regression';
END;
CREATE TRIGGER outbox_on_setting AFTER INSERT ON settings
WHEN new.key IN ('forge-token', 'status', 'status-name', 'status-strict', 'comment') BEGIN
    INSERT INTO outbox_news
    SELECT r.id FROM requests q JOIN request_runs l ON l.request_id = q.id JOIN runs r ON r.id = l.run_id
    WHERE q.project_id = new.project_id AND q.open AND r.head = q.head;
END;

CREATE TRIGGER outbox_on_alert AFTER INSERT ON alert_events BEGIN
    INSERT INTO outbox (project_id, channel, kind, number, due_ms)
    SELECT a.project_id, channel, 'alert', new.id, 0
    FROM alerts a JOIN outbox_receivers c ON c.project_id = a.project_id AND channel != 'forge'
    WHERE a.id = new.alert_id AND NOT (new.kind = 'opened' AND EXISTS (
        SELECT 1 FROM runs WHERE id = a.run_id AND official AND against_parent AND verdict = 'regression'))
    ON CONFLICT DO NOTHING;
END;

CREATE TABLE runners (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    project_id INTEGER NOT NULL,
    embedded   INTEGER NOT NULL,
    labels     TEXT NOT NULL,
    sandbox    INTEGER NOT NULL,
    version    TEXT,
    seen_ms    INTEGER NOT NULL,
    finished   INTEGER NOT NULL DEFAULT 0,
    noise      REAL,
    machine    TEXT,
    cpu        TEXT,
    cores      INTEGER,
    kernel     TEXT,
    toolchain  TEXT,
    UNIQUE (name, project_id, embedded)
);

CREATE TABLE leases (
    run_id     INTEGER PRIMARY KEY REFERENCES runs,
    runner_id  INTEGER NOT NULL,
    started_ms INTEGER NOT NULL,
    sandbox    INTEGER NOT NULL DEFAULT 1,
    noise      REAL
);
CREATE INDEX leases_with_noise ON leases (runner_id, started_ms) WHERE noise IS NOT NULL;
CREATE INDEX runs_leased ON runs (lease_sha256) WHERE state = 'running';

CREATE INDEX runs_in_line ON runs (project_id, labels, untrusted, priority DESC, id)
    WHERE state = 'queued' AND held = 0;
CREATE TABLE turns (
    project_id INTEGER NOT NULL REFERENCES projects,
    labels     TEXT NOT NULL,
    untrusted  INTEGER NOT NULL,
    last_turn  INTEGER NOT NULL,
    passed     INTEGER NOT NULL,
    PRIMARY KEY (project_id, labels, untrusted)
) WITHOUT ROWID;

CREATE TABLE slurm_jobs (
    id          INTEGER PRIMARY KEY,
    run_id      INTEGER NOT NULL REFERENCES runs,
    name        TEXT NOT NULL UNIQUE,
    token_id    INTEGER UNIQUE,
    lost_before INTEGER NOT NULL,
    created_ms  INTEGER NOT NULL,
    lease       TEXT,
    number      INTEGER,
    state       TEXT,
    reason      TEXT
);
CREATE INDEX slurm_jobs_of_run ON slurm_jobs (run_id);

CREATE TABLE slurm_refusals (
    project_id INTEGER NOT NULL REFERENCES projects,
    labels     TEXT NOT NULL,
    message    TEXT NOT NULL,
    refused_ms INTEGER NOT NULL,
    PRIMARY KEY (project_id, labels)
) WITHOUT ROWID;
