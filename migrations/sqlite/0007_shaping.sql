-- How a set was drawn. A set that came with its documents has no row. `report` is that of a core set.
CREATE TABLE set_record (
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    recipe TEXT NOT NULL,
    candidates INTEGER NOT NULL,
    report TEXT,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (project, name)
);

-- A set whose rows in `document_set` are being made equal to `documents`. The sets of a split share a token.
CREATE TABLE set_change (
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    token INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    documents TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- `document_set` without the sets that are being written or deleted.
CREATE VIEW whole_set AS SELECT s.document, s.name FROM document_set s WHERE NOT EXISTS (
    SELECT 1 FROM set_change c JOIN document d ON d.project = c.project WHERE c.name = s.name AND d.id = s.document);

-- Goes up whenever a project's sets or partitions change.
CREATE TABLE corpus_revision (
    project INTEGER PRIMARY KEY REFERENCES project,
    revision INTEGER NOT NULL
);

-- Figures that take long to count. `basis` is a digest of what they were counted from.
CREATE TABLE corpus_figures (
    project INTEGER NOT NULL REFERENCES project,
    subject TEXT NOT NULL,
    basis TEXT NOT NULL,
    counted_at INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, subject)
);

-- Work in the background, which no other server starts before `busy_until`.
CREATE TABLE corpus_chore (
    name TEXT PRIMARY KEY,
    busy_until INTEGER NOT NULL
);
