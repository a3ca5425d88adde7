-- Tare's database. Times are milliseconds since 1970; states, verdicts and roles are the API's words.
-- A change here needs the next version and its migration; see docs/data.md.

PRAGMA application_id = 1413567045; -- "TARE"
PRAGMA user_version = 3;

-- ==== Projects, runs and their results ====

-- Patches and a tare.yml from outside a tree, as the JSON {"patches", "both", "config"} of the API,
-- and its "variants". A row never changes, so a run keeps the inputs that its project had when it
-- was queued.
CREATE TABLE inputs (
    id     INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    json   TEXT NOT NULL
);

CREATE TABLE projects (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    repo        TEXT NOT NULL,
    branch      TEXT,          -- the default branch; NULL until the repository has told us
    secret      TEXT NOT NULL, -- not hashed, since checking a signature needs the secret itself
    inputs_id   INTEGER REFERENCES inputs,
    error       TEXT, -- why the last fetch failed
    heard_forge TEXT  -- the kind that sent its last webhook
);

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- a revoked token's id is not used again
    sha256     TEXT NOT NULL UNIQUE,
    project_id INTEGER REFERENCES projects,       -- NULL: every project
    role       TEXT NOT NULL,
    name       TEXT,
    created_ms INTEGER NOT NULL
);

-- Webhooks that were acknowledged, reduced to what runs are made from.
CREATE TABLE deliveries (
    id            INTEGER PRIMARY KEY,
    project_id    INTEGER NOT NULL REFERENCES projects,
    sha256        TEXT NOT NULL, -- of the body, by which a repeat is known
    ref           TEXT NOT NULL,
    before_hash   TEXT NOT NULL,
    after_hash    TEXT NOT NULL,
    received_ms   INTEGER NOT NULL,
    due_ms        INTEGER, -- when to try next; NULL once its runs are made
    attempts      INTEGER NOT NULL DEFAULT 0,
    forge_id      TEXT, -- that stays the same when a forge repeats it
    -- Of a request, as in `requests`; after_hash is its head. A push has no number.
    number        INTEGER,
    updated_ms    INTEGER,
    open          INTEGER,
    draft         INTEGER,
    fork          INTEGER,
    target_branch TEXT,
    title         TEXT,
    url           TEXT,
    source_branch TEXT,
    source_repo   TEXT,
    UNIQUE (project_id, sha256)
);
CREATE INDEX deliveries_due ON deliveries (project_id, due_ms) WHERE due_ms IS NOT NULL;

-- The queue and the record of what came of it.
CREATE TABLE runs (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id         INTEGER NOT NULL REFERENCES projects,
    comparison         TEXT NOT NULL, -- a hash of all that decides what is measured and how
    base               TEXT NOT NULL,
    head               TEXT NOT NULL,
    against_parent     INTEGER NOT NULL, -- base is head's first parent
    threshold          REAL,
    filters            TEXT NOT NULL, -- a glob a line
    project_inputs_id  INTEGER REFERENCES inputs,
    inputs_id          INTEGER REFERENCES inputs,

    origin             TEXT NOT NULL,
    title              TEXT,
    branch             TEXT,
    parent_id          INTEGER REFERENCES runs,
    base_subject       TEXT,
    head_subject       TEXT,
    base_label         TEXT,
    head_label         TEXT,

    state              TEXT NOT NULL DEFAULT 'queued',
    priority           INTEGER NOT NULL,           -- the highest starts first
    lost_runners       INTEGER NOT NULL DEFAULT 0, -- how often a runner died on it
    runner             TEXT,
    embedded           INTEGER NOT NULL DEFAULT 0, -- its runner is the server's child
    lease_sha256       TEXT,
    created_ms         INTEGER NOT NULL,
    started_ms         INTEGER,
    finished_ms        INTEGER,

    verdict            TEXT,
    error              TEXT,
    worst_position     INTEGER, -- of the result that decided the verdict

    labels             TEXT NOT NULL DEFAULT '',   -- that its runner must have, with commas
    untrusted          INTEGER NOT NULL DEFAULT 0, -- a fork's code, or an upload
    held               INTEGER NOT NULL DEFAULT 0, -- it waits for approval
    official           INTEGER NOT NULL DEFAULT 0, -- it speaks for its head commit
    samples_thinned_ms INTEGER,                    -- when retention did so
    log_removed_ms     INTEGER,
    of_variants        INTEGER AS (origin = 'variants')
);
CREATE INDEX runs_of_project ON runs (project_id, id);
CREATE INDEX runs_of_commit ON runs (project_id, head);
CREATE INDEX runs_by_state ON runs (state, project_id);
CREATE INDEX runs_held ON runs (project_id) WHERE held;
CREATE INDEX runs_unthinned ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND samples_thinned_ms IS NULL;
CREATE INDEX runs_with_logs ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND log_removed_ms IS NULL;
CREATE INDEX runs_backfilled ON runs (project_id, state, verdict) WHERE origin = 'backfill';
CREATE INDEX runs_leased ON runs (lease_sha256) WHERE state = 'running';
-- The queued runs that the same runners can take form a line; see server/queue/scheduler.h.
CREATE INDEX runs_in_line ON runs (project_id, labels, untrusted, of_variants, priority DESC, id)
    WHERE state = 'queued' AND held = 0;

-- What lists do not read: the run's JSON without its results, and its log.
CREATE TABLE reports (
    run_id INTEGER PRIMARY KEY REFERENCES runs,
    json   TEXT NOT NULL,
    log    TEXT NOT NULL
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

CREATE TABLE verdict_counts (
    run_id  INTEGER NOT NULL REFERENCES runs,
    verdict TEXT NOT NULL,
    results INTEGER NOT NULL,
    PRIMARY KEY (run_id, verdict)
) WITHOUT ROWID;

CREATE TABLE results (
    run_id   INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    json     TEXT NOT NULL, -- as in the API, without its null members
    variant  TEXT,          -- the name of its column, if the run compares variants
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE samples (
    run_id   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    pairs    BLOB NOT NULL, -- see server/store/samples.h
    PRIMARY KEY (run_id, position),
    FOREIGN KEY (run_id, position) REFERENCES results
);

CREATE TABLE commits (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    hash       TEXT NOT NULL,
    position   INTEGER, -- along the default branch's first parents, from 1; NULL if not on them
    lacking    INTEGER NOT NULL DEFAULT 0, -- known from an import alone; placed by its date
    date_ms    INTEGER,
    subject    TEXT,
    UNIQUE (project_id, hash)
);
CREATE INDEX commits_in_order ON commits (project_id, position);

CREATE TABLE machines (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE, -- the API's "id"
    cpu  TEXT
);

-- One result name of one project, with its latest unit.
CREATE TABLE series (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    unit       TEXT NOT NULL,
    better     TEXT,
    benchmark  TEXT, -- that gives it; NULL if it was only ever imported
    gate       INTEGER NOT NULL DEFAULT 1,
    threshold  REAL NOT NULL DEFAULT 2, -- percent, as tare.yml has it
    UNIQUE (project_id, name)
);
CREATE INDEX series_of_benchmark ON series (project_id, benchmark);

-- The best figure that we have for a commit, so that a chart is one range of one table.
CREATE TABLE points (
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    commit_id  INTEGER NOT NULL REFERENCES commits,
    kind       INTEGER NOT NULL, -- 0 imported, 1 measured, 2 measured against the first parent
    value      REAL NOT NULL,
    unit       TEXT NOT NULL,
    better     TEXT,
    run_id     INTEGER REFERENCES runs,
    compare    REAL,
    low        REAL,
    high       REAL,
    verdict    TEXT,
    PRIMARY KEY (series_id, machine_id, commit_id)
) WITHOUT ROWID;

-- ==== Settings, sign-ins, decisions and pull requests ====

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

-- What a person has said about a run.
CREATE TABLE decisions (
    run_id     INTEGER NOT NULL REFERENCES runs,
    kind       TEXT NOT NULL, -- approve, accept, cancel, withdraw or submit
    who        TEXT,          -- NULL: the server itself
    reason     TEXT,
    decided_ms INTEGER NOT NULL,
    PRIMARY KEY (run_id, kind)
) WITHOUT ROWID;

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
CREATE INDEX requests_of_branch ON requests (project_id, source_branch) WHERE open AND NOT fork;
CREATE INDEX requests_of_commit ON requests (project_id, head);

-- One run can answer several requests.
CREATE TABLE request_runs (
    request_id INTEGER NOT NULL REFERENCES requests,
    run_id     INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (request_id, run_id)
) WITHOUT ROWID;
CREATE INDEX requests_of_run ON request_runs (run_id);

-- So that checking a queue's limit does not count the queue.
CREATE TABLE run_counts (
    project_id INTEGER NOT NULL REFERENCES projects,
    state      TEXT NOT NULL,
    runs       INTEGER NOT NULL,
    PRIMARY KEY (project_id, state)
) WITHOUT ROWID;
CREATE TRIGGER count_new_run AFTER INSERT ON runs BEGIN
    INSERT INTO run_counts VALUES (new.project_id, new.state, 1)
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;
CREATE TRIGGER count_moved_run AFTER UPDATE OF state ON runs BEGIN
    UPDATE run_counts SET runs = runs - 1 WHERE project_id = old.project_id AND state = old.state;
    INSERT INTO run_counts VALUES (new.project_id, new.state, 1)
    ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

-- ==== History: the chain, alerts, bisections and the anchor ====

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

-- A copy of a track's points and links for 512 commit ids, which is quicker to read; see
-- server/store/packs.h. Any row may be deleted.
CREATE TABLE packs (
    series_id  INTEGER NOT NULL REFERENCES series,
    machine_id INTEGER NOT NULL REFERENCES machines,
    part       INTEGER NOT NULL, -- the commit's id, or a link's head's, divided by 512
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
    sketch     BLOB,                       -- see server/store/sparklines.h
    changes    BLOB,                       -- see server/store/change_points.h
    UNIQUE (series_id, machine_id)
);
CREATE INDEX tracks_stale ON tracks (project_id) WHERE stale > 0;

-- Runs from schema 1 whose links are yet to be made.
CREATE TABLE unlinked_runs (run_id INTEGER PRIMARY KEY REFERENCES runs);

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
CREATE INDEX alerts_due ON alerts (id) WHERE bisect_due > 0;

-- What verdict/judge/losses.h last made of the evidence. The rows keep ids and alerts stable.
CREATE TABLE losses (
    id        INTEGER PRIMARY KEY,
    track_id  INTEGER NOT NULL REFERENCES tracks,
    alert_id  INTEGER REFERENCES alerts,
    from_id   INTEGER NOT NULL REFERENCES commits,
    to_id     INTEGER NOT NULL REFERENCES commits,
    run_id    INTEGER REFERENCES runs,    -- NULL: a change point that no run has confirmed
    purpose   INTEGER NOT NULL,           -- as in links; 4 for a change point in the past
    size      REAL,                       -- the log of the factor lost; NULL if a side is zero
    margin    REAL,
    pinned    INTEGER NOT NULL DEFAULT 0, -- a bisection's runs have narrowed it
    ending    TEXT,                       -- recovered, remeasured or rewritten
    ending_id INTEGER REFERENCES commits,
    detected  INTEGER NOT NULL DEFAULT 0, -- a change point shows it
    accepted_size REAL                    -- its size when its alert was accepted
);
CREATE INDEX losses_of_track ON losses (track_id);
CREATE INDEX losses_of_alert ON losses (alert_id);
CREATE INDEX losses_of_run ON losses (run_id);

-- What is worth telling people: opened, culprit or fixed.
CREATE TABLE alert_events (
    id         INTEGER PRIMARY KEY,
    alert_id   INTEGER NOT NULL REFERENCES alerts,
    kind       TEXT NOT NULL,
    created_ms INTEGER NOT NULL
);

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

-- Change points that wait for a paired run, or have had it; see server/store/suspects.h.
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

-- The repository's tags of commits, as of the last fetch.
CREATE TABLE tags (
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    subject    TEXT,
    date_ms    INTEGER,
    PRIMARY KEY (project_id, name)
) WITHOUT ROWID;
CREATE INDEX tags_of_commit ON tags (project_id, hash);

-- Projects whose runs or mainline have changed since they were held against each other.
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

-- ==== Polling ====

-- How far polling has come.
CREATE TABLE polls (
    project_id    INTEGER PRIMARY KEY REFERENCES projects,
    refs_sha256   TEXT NOT NULL,    -- of the last list of refs
    with_requests INTEGER NOT NULL, -- that list had the requests' refs too
    newest_ms     INTEGER NOT NULL, -- the latest change of a request that the API has shown
    paused_ms     INTEGER NOT NULL  -- a rate limit bars the API until then
);

-- The ETag of the first page of requests, as of the last poll that read all that was new.
CREATE TABLE poll_etags (
    project_id INTEGER PRIMARY KEY REFERENCES projects,
    etag       TEXT NOT NULL
);

CREATE TABLE polled_refs (
    project_id INTEGER NOT NULL REFERENCES projects,
    ref        TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (project_id, ref)
) WITHOUT ROWID;

-- ==== The outbox ====

-- What is to be posted, or was lately: a row for each subject, however often that changes.
CREATE TABLE outbox (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id  INTEGER NOT NULL REFERENCES projects,
    channel     TEXT NOT NULL,              -- forge, webhook or slack
    kind        TEXT NOT NULL,              -- status, comment, regression or alert
    commit_hash TEXT NOT NULL DEFAULT '',   -- of a status or a regression
    labels      TEXT NOT NULL DEFAULT '',   -- their machine class
    number      INTEGER NOT NULL DEFAULT 0, -- a comment's request, or an alert's event
    run_id      INTEGER,                    -- a regression's; the run may be gone
    version     INTEGER NOT NULL DEFAULT 0, -- counts the subject's changes
    -- When to try; NULL once delivered or, if there is an error, given up. A first attempt is due at
    -- 0, 1 or 2, which only orders them; see server/notify/schedule.c.
    due_ms      INTEGER,
    tried_ms    INTEGER NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    health      TEXT NOT NULL DEFAULT 'ok',
    error       TEXT,
    in_doubt    INTEGER NOT NULL DEFAULT 0, -- set before a write, and cleared once its fate is known
    sent_sha256 TEXT NOT NULL DEFAULT '',   -- of what was delivered last
    remote_id   INTEGER,                    -- the forge's id of a comment
    UNIQUE (project_id, channel, kind, commit_hash, labels, number)
);
CREATE INDEX outbox_due ON outbox (project_id, channel, due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX outbox_stuck ON outbox (project_id, tried_ms) WHERE error IS NOT NULL;
CREATE INDEX outbox_settled ON outbox (tried_ms) WHERE due_ms IS NULL AND kind != 'comment';

-- How posting to each receiver of a project has gone.
CREATE TABLE outbox_channels (
    project_id   INTEGER NOT NULL REFERENCES projects,
    channel      TEXT NOT NULL,
    address      TEXT NOT NULL, -- a hash of the settings that the rest of the row is about
    allowance    TEXT NOT NULL, -- a hash of host and token; rows that share it share a rate limit
    account      INTEGER,       -- the forge's id of the token's user
    failures     INTEGER NOT NULL DEFAULT 0,
    health       TEXT NOT NULL DEFAULT 'ok',
    error        TEXT,
    paused_ms    INTEGER NOT NULL DEFAULT 0,
    served_ms    INTEGER,
    delivered_ms INTEGER,
    PRIMARY KEY (project_id, channel)
) WITHOUT ROWID;

-- ==== Runners and Slurm ====

-- Runners as they last described themselves. One that is silent for 30 days is forgotten.
CREATE TABLE runners (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    project_id INTEGER NOT NULL, -- of its token; 0: every project
    embedded   INTEGER NOT NULL,
    labels     TEXT NOT NULL,    -- with commas
    sandbox    INTEGER NOT NULL,
    version    TEXT,
    seen_ms    INTEGER NOT NULL, -- up to an hour old, so that asking for work writes nothing
    finished   INTEGER NOT NULL DEFAULT 0, -- runs
    noise      REAL,                       -- the median of its latest runs'
    machine    TEXT,                       -- this and the next four: of its latest run
    cpu        TEXT,
    cores      INTEGER,
    kernel     TEXT,
    toolchain  TEXT,
    variants   INTEGER NOT NULL DEFAULT 0, -- it can measure a table of variants
    UNIQUE (name, project_id, embedded)
);

-- A run's latest start. It outlasts the run's return to the queue, since a result may still come.
CREATE TABLE leases (
    run_id     INTEGER PRIMARY KEY REFERENCES runs,
    runner_id  INTEGER NOT NULL, -- it may have been forgotten
    started_ms INTEGER NOT NULL,
    sandbox    INTEGER NOT NULL DEFAULT 1, -- whether the runner had one
    noise      REAL              -- percent: the median over the run's results
);
CREATE INDEX leases_with_noise ON leases (runner_id, started_ms) WHERE noise IS NOT NULL;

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

CREATE TABLE turns (
    project_id  INTEGER NOT NULL REFERENCES projects,
    labels      TEXT NOT NULL,
    untrusted   INTEGER NOT NULL,
    of_variants INTEGER NOT NULL,
    last_turn   INTEGER NOT NULL, -- starts are numbered; this is its project's latest
    passed      INTEGER NOT NULL, -- how many starts in a row went before its background work
    PRIMARY KEY (project_id, labels, untrusted, of_variants)
) WITHOUT ROWID;

-- What has been handed to Slurm. A row is written before sbatch runs, and goes when the job has.
CREATE TABLE slurm_jobs (
    id          INTEGER PRIMARY KEY,
    run_id      INTEGER NOT NULL REFERENCES runs,
    name        TEXT NOT NULL UNIQUE,  -- by which squeue's list is matched
    token_id    INTEGER UNIQUE,        -- good for this run alone; NULL once the job is withdrawn
    lost_before INTEGER NOT NULL,      -- the run's lost_runners when the job was made
    created_ms  INTEGER NOT NULL,
    lease       TEXT,                  -- the run's lease_sha256 when the job's runner took it
    number      INTEGER,               -- this and the rest: as Slurm last said
    state       TEXT,
    reason      TEXT
);
CREATE INDEX slurm_jobs_of_run ON slurm_jobs (run_id);

-- Why Slurm last refused a job of a machine class or could not be asked, until that passes.
CREATE TABLE slurm_refusals (
    project_id INTEGER NOT NULL REFERENCES projects,
    labels     TEXT NOT NULL,
    message    TEXT NOT NULL,
    refused_ms INTEGER NOT NULL,
    PRIMARY KEY (project_id, labels)
) WITHOUT ROWID;
