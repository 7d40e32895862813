-- Version 1 of the desk's database. docs/files.md describes it.

CREATE TABLE queues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    panel TEXT NOT NULL,
    name TEXT NOT NULL,
    is_pasted INTEGER NOT NULL,
    added_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
) STRICT;

CREATE TABLE queue_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue INTEGER NOT NULL REFERENCES queues,
    position INTEGER NOT NULL,
    article_id TEXT NOT NULL,
    opening TEXT NOT NULL,
    UNIQUE (queue, position)
) STRICT;

-- Apart from the rows, so that listing those reads no text.
CREATE TABLE articles (
    queue_row INTEGER PRIMARY KEY REFERENCES queue_rows ON DELETE CASCADE,
    kept TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE findings (
    queue_row INTEGER NOT NULL REFERENCES queue_rows ON DELETE CASCADE,
    judge TEXT NOT NULL,
    verdict TEXT,
    risk REAL,
    needs_review INTEGER NOT NULL,
    is_failed INTEGER NOT NULL,
    finding TEXT NOT NULL,
    scores TEXT NOT NULL,
    PRIMARY KEY (queue_row, judge)
) STRICT;

-- A row's last mark holds. One without a label takes the earlier ones back.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue_row INTEGER NOT NULL REFERENCES queue_rows ON DELETE CASCADE,
    label TEXT,
    reviewer TEXT NOT NULL,
    reviewed_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
) STRICT;

CREATE INDEX marks_by_row ON marks (queue_row);
