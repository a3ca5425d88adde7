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
    machine    TEXT,                       -- this and the rest: of its latest run
    cpu        TEXT,
    cores      INTEGER,
    kernel     TEXT,
    toolchain  TEXT,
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
CREATE INDEX runs_leased ON runs (lease_sha256) WHERE state = 'running';

-- The queued runs that the same runners can take form a line; see server/queue/turns.h.
CREATE INDEX runs_in_line ON runs (project_id, labels, untrusted, priority DESC, id)
    WHERE state = 'queued' AND held = 0;
CREATE TABLE turns (
    project_id INTEGER NOT NULL REFERENCES projects,
    labels     TEXT NOT NULL,
    untrusted  INTEGER NOT NULL,
    last_turn  INTEGER NOT NULL, -- starts are numbered; this is its project's latest
    passed     INTEGER NOT NULL, -- how many starts in a row went before its background work
    PRIMARY KEY (project_id, labels, untrusted)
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
