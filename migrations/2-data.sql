ALTER TABLE runs ADD COLUMN samples_thinned_ms INTEGER; -- when retention did so
ALTER TABLE runs ADD COLUMN log_removed_ms INTEGER;
CREATE INDEX runs_unthinned ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND samples_thinned_ms IS NULL;
CREATE INDEX runs_with_logs ON runs (project_id, finished_ms)
    WHERE verdict IS NOT NULL AND log_removed_ms IS NULL;

-- Projects go on as they did: their builds may use the network, and nothing of theirs expires.
INSERT INTO settings (project_id, key, value) SELECT id, 'build-network', 'yes' FROM projects;
INSERT INTO settings (project_id, key, value) SELECT id, 'keep-samples', 'forever' FROM projects;
INSERT INTO settings (project_id, key, value) SELECT id, 'keep-logs', 'forever' FROM projects;
