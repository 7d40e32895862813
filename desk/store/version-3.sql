-- Where and when a row's article appeared, and whether it asserts a claim that was refuted.

ALTER TABLE queue_rows ADD url TEXT;
ALTER TABLE queue_rows ADD source TEXT;
ALTER TABLE queue_rows ADD date TEXT;
ALTER TABLE findings ADD is_refuted INTEGER NOT NULL DEFAULT 0;
-- Why an article has no text, as when its link failed.
ALTER TABLE articles ADD unread TEXT;
