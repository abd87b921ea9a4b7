-- Each server searches an index in its own memory, which it builds from the gold and keeps current from this log.
-- `changes` is the last number given out. A purge raises `epoch`, and every index then starts again.
CREATE TABLE search_log (
    layer BIGINT PRIMARY KEY,
    epoch BIGINT NOT NULL,
    changes BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);

-- The latest change of each unit's gold.
CREATE TABLE search_change (
    unit BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    number BIGINT NOT NULL
);
CREATE INDEX search_change_order ON search_change (layer, number);

-- Words that a judge has set aside in the audit, with the treatments that they had then. Words and links are hashed.
CREATE TABLE audit_intended (
    layer BIGINT NOT NULL,
    words BIGINT NOT NULL,
    treatments TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (layer, words)
);

-- One change to many units. `digest` tells a repeated request.
CREATE TABLE fix (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    digest BIGINT NOT NULL,
    action TEXT NOT NULL,
    label BIGINT,
    link TEXT,
    note TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    undone_by BIGINT REFERENCES account,
    undone_at BIGINT
);
CREATE INDEX fix_order ON fix (layer, id);
CREATE INDEX fix_digest ON fix (digest);

-- What a fix is to do in one unit, and what came of it. `changed` counts hits.
CREATE TABLE fix_unit (
    fix BIGINT NOT NULL REFERENCES fix,
    unit BIGINT NOT NULL,
    hits TEXT NOT NULL,
    state TEXT NOT NULL,
    words TEXT NOT NULL DEFAULT '',
    changed BIGINT NOT NULL DEFAULT 0,
    reason TEXT,
    old_decision BIGINT,
    new_decision BIGINT,
    PRIMARY KEY (fix, unit)
);
CREATE INDEX fix_unit_unit ON fix_unit (unit);
CREATE INDEX fix_unit_open ON fix_unit (fix, unit) WHERE state = 'waiting' OR state = 'undoing';
