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
    -- 0 for a request, 1 for another verdict and 2 for the rest, so a long push holds up no request.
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

CREATE INDEX requests_of_commit ON requests (project_id, head);

-- The channels that are set up.
CREATE VIEW outbox_receivers AS
SELECT project_id,
       CASE key WHEN 'forge-token' THEN 'forge' WHEN 'notify-url' THEN 'webhook' ELSE 'slack' END
           AS channel
FROM settings WHERE key IN ('forge-token', 'notify-url', 'slack-url');

-- A subroutine for the triggers below: inserting a run's id makes due all that tells of that run.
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
-- A request that is fast-forwarded brings its finished run to the default branch.
CREATE TRIGGER outbox_on_landing AFTER UPDATE OF position ON commits
WHEN old.position IS NULL AND new.position IS NOT NULL BEGIN
    INSERT INTO outbox_news
    SELECT id FROM runs WHERE project_id = new.project_id AND head = new.hash AND verdict = 'regression';
END;
-- Open requests are brought in line with a new setting.
CREATE TRIGGER outbox_on_setting AFTER INSERT ON settings
WHEN new.key IN ('forge-token', 'status', 'status-name', 'status-strict', 'comment') BEGIN
    INSERT INTO outbox_news
    SELECT r.id FROM requests q JOIN request_runs l ON l.request_id = q.id JOIN runs r ON r.id = l.run_id
    WHERE q.project_id = new.project_id AND q.open AND r.head = q.head;
END;

-- An alert that a run raises is the same news as that run's regression.
CREATE TRIGGER outbox_on_alert AFTER INSERT ON alert_events BEGIN
    INSERT INTO outbox (project_id, channel, kind, number, due_ms)
    SELECT a.project_id, channel, 'alert', new.id, 0
    FROM alerts a JOIN outbox_receivers c ON c.project_id = a.project_id AND channel != 'forge'
    WHERE a.id = new.alert_id AND NOT (new.kind = 'opened' AND EXISTS (
        SELECT 1 FROM runs WHERE id = a.run_id AND official AND against_parent AND verdict = 'regression'))
    ON CONFLICT DO NOTHING;
END;
