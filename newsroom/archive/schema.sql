-- Version 1 of the archive. docs/files.md describes it.

-- One row. The vectors mean nothing beside another model's, and the revision changes with each write.
CREATE TABLE about (model TEXT, revision TEXT NOT NULL) STRICT;
INSERT INTO about VALUES (NULL, '');

CREATE TABLE fact_checks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    claim TEXT NOT NULL,
    title TEXT,
    rating TEXT,
    publisher TEXT,
    date TEXT,
    url TEXT,
    -- The file or address that it was last added from.
    origin TEXT NOT NULL,
    -- Of claim and title: an ISO 639 code, or und.
    language TEXT NOT NULL,
    -- The embedding of claim and title, scaled to fill a signed byte for each dimension.
    vector BLOB NOT NULL
) STRICT;

CREATE INDEX fact_checks_by_id ON fact_checks (id);

-- A bit for each dimension of the vector. These are few enough to be searched in memory.
CREATE TABLE signs (
    number INTEGER PRIMARY KEY REFERENCES fact_checks ON DELETE CASCADE,
    bits BLOB NOT NULL
) STRICT;

-- The stems of claim and title, under the fact-check's number.
CREATE VIRTUAL TABLE terms USING fts5(stems, tokenize = 'ascii');
CREATE VIRTUAL TABLE term_counts USING fts5vocab(terms, row);

CREATE TRIGGER remove_terms AFTER DELETE ON fact_checks BEGIN
    DELETE FROM terms WHERE rowid = old.number;
END;
