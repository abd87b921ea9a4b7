-- A knowledge base on another machine, which an administrator has enabled. A removed one keeps only its id.
-- `revision` grows with every change, which ends the use of what was cached before it.
CREATE TABLE remote_base (
    id INTEGER PRIMARY KEY,
    name TEXT UNIQUE,
    settings TEXT,
    credentials TEXT,
    revision INTEGER NOT NULL,
    changed_at INTEGER NOT NULL
);

-- A manager has switched the base on for the project.
CREATE TABLE remote_base_use (
    project INTEGER NOT NULL REFERENCES project,
    base INTEGER NOT NULL REFERENCES remote_base,
    PRIMARY KEY (project, base)
) WITHOUT ROWID;

-- What a base answered, as JSON. `question` is a hash of the base, its revision and what it was asked.
CREATE TABLE remote_reply (
    question TEXT PRIMARY KEY,
    answer TEXT NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE INDEX remote_reply_expiry ON remote_reply (expires_at);
