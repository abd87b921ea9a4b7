-- Each server searches an index in its own memory, which it builds from the gold and keeps current from this log.
-- `changes` is the last number given out. A purge raises `epoch`, and every index then starts again.
CREATE TABLE search_log (
    layer INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    changed_at INTEGER NOT NULL
);

-- The latest change of each unit's gold.
CREATE TABLE search_change (
    unit INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    number INTEGER NOT NULL
);
CREATE INDEX search_change_order ON search_change (layer, number);

-- Words that a judge has set aside in the audit, with the treatments that they had then. Words and links are hashed.
CREATE TABLE audit_intended (
    layer INTEGER NOT NULL,
    words INTEGER NOT NULL,
    treatments TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (layer, words)
) WITHOUT ROWID;

-- One change to many units. `digest` tells a repeated request.
CREATE TABLE fix (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    digest INTEGER NOT NULL,
    action TEXT NOT NULL,
    label INTEGER,
    link TEXT,
    note TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    undone_by INTEGER REFERENCES account,
    undone_at INTEGER
);
CREATE INDEX fix_order ON fix (layer, id);
CREATE INDEX fix_digest ON fix (digest);

-- What a fix is to do in one unit, and what came of it. `changed` counts hits.
CREATE TABLE fix_unit (
    fix INTEGER NOT NULL REFERENCES fix,
    unit INTEGER NOT NULL,
    hits TEXT NOT NULL,
    state TEXT NOT NULL,
    words TEXT NOT NULL DEFAULT '',
    changed INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    old_decision INTEGER,
    new_decision INTEGER,
    PRIMARY KEY (fix, unit)
) WITHOUT ROWID;
CREATE INDEX fix_unit_unit ON fix_unit (unit);
CREATE INDEX fix_unit_open ON fix_unit (fix, unit) WHERE state = 'waiting' OR state = 'undoing';
