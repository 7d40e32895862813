-- Stories and briefs for the ranked list, history, accounts, watches, and the desk's own fact-checks.

-- A removed queue can be restored until it is erased.
ALTER TABLE queues ADD removed_at TEXT;
ALTER TABLE queues ADD removed_by TEXT;

ALTER TABLE queue_rows ADD added_at TEXT;
UPDATE queue_rows SET added_at = (SELECT added_at FROM queues WHERE id = queue);
-- Both are set when the row is first scored. Exact copies have the same digest.
ALTER TABLE queue_rows ADD story INTEGER;
ALTER TABLE queue_rows ADD digest INTEGER;
CREATE INDEX rows_by_digest ON queue_rows (digest);

-- The gist is that of the story's first article.
CREATE TABLE stories (id INTEGER PRIMARY KEY AUTOINCREMENT, panel TEXT NOT NULL, gist BLOB NOT NULL) STRICT;

ALTER TABLE findings ADD brief TEXT;
-- The fingerprint of the archive that the article was looked up in.
ALTER TABLE findings ADD archive TEXT;

ALTER TABLE marks ADD note TEXT;
ALTER TABLE marks ADD link TEXT;
-- Whether the name is an account's, and was not typed.
ALTER TABLE marks ADD is_signed INTEGER NOT NULL DEFAULT 0;

-- A row's last one holds.
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue_row INTEGER NOT NULL REFERENCES queue_rows ON DELETE CASCADE,
    assignee TEXT,
    assigned_by TEXT NOT NULL,
    is_signed INTEGER NOT NULL,
    assigned_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    -- The row's last mark by then, which orders the two within a second.
    after_mark INTEGER NOT NULL
) STRICT;
CREATE INDEX assignments_by_row ON assignments (queue_row);

-- Every row that there is or was, under the number of its last change.
CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, queue_row INTEGER NOT NULL UNIQUE) STRICT;
INSERT INTO changes (queue_row) SELECT id FROM queue_rows;
CREATE TRIGGER row_added AFTER INSERT ON queue_rows BEGIN REPLACE INTO changes (queue_row) VALUES (new.id); END;
CREATE TRIGGER row_erased AFTER DELETE ON queue_rows BEGIN REPLACE INTO changes (queue_row) VALUES (old.id); END;
CREATE TRIGGER row_scored AFTER INSERT ON findings BEGIN REPLACE INTO changes (queue_row) VALUES (new.queue_row); END;
CREATE TRIGGER row_briefed AFTER UPDATE ON findings BEGIN REPLACE INTO changes (queue_row) VALUES (new.queue_row); END;
CREATE TRIGGER row_marked AFTER INSERT ON marks BEGIN REPLACE INTO changes (queue_row) VALUES (new.queue_row); END;
CREATE TRIGGER row_assigned AFTER INSERT ON assignments BEGIN REPLACE INTO changes (queue_row) VALUES (new.queue_row); END;

-- A feed or a folder whose new articles join a queue.
CREATE TABLE watches (
    queue INTEGER PRIMARY KEY REFERENCES queues ON DELETE CASCADE,
    address TEXT NOT NULL,
    -- Whether --watch named it. It is then watched only by a desk that names it again.
    is_named INTEGER NOT NULL,
    checked_at TEXT,
    succeeded_at TEXT,
    error TEXT
) STRICT;

-- Hashes of the articles and files that a watch has taken in.
CREATE TABLE seen (
    queue INTEGER NOT NULL REFERENCES queues ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (queue, key)
) STRICT, WITHOUT ROWID;

-- Its row is never erased.
CREATE TABLE fact_checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue_row INTEGER NOT NULL UNIQUE REFERENCES queue_rows,
    archive_id TEXT NOT NULL,
    claim_review TEXT NOT NULL
) STRICT;

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- The name without case or accents.
    name_key TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    -- Argon2id, as a PHC string.
    password TEXT NOT NULL
) STRICT;

-- A token that expires is a browser's session.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- BLAKE3 of the token.
    hash BLOB NOT NULL UNIQUE,
    purpose TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    expires_at TEXT
) STRICT;
