ALTER TABLE projects ADD COLUMN heard_forge TEXT; -- the kind that sent its last webhook

ALTER TABLE deliveries ADD COLUMN forge_id TEXT; -- that stays the same when a forge repeats it
-- Of a request, as in `requests`; after_hash is its head. A push has no number.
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

-- How far polling has come.
CREATE TABLE polls (
    project_id    INTEGER PRIMARY KEY REFERENCES projects,
    refs_sha256   TEXT NOT NULL,    -- of the last list of refs
    with_requests INTEGER NOT NULL, -- that list had the requests' refs too
    newest_ms     INTEGER NOT NULL, -- the latest change of a request that the API has shown
    paused_ms     INTEGER NOT NULL  -- a rate limit bars the API until then
);

CREATE TABLE polled_refs (
    project_id INTEGER NOT NULL REFERENCES projects,
    ref        TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (project_id, ref)
) WITHOUT ROWID;
