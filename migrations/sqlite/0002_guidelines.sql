-- A version never changes. `body` is the Markdown, as JSON with label ids; it is null where only examples changed.
CREATE TABLE guideline (
    layer INTEGER NOT NULL REFERENCES layer,
    version INTEGER NOT NULL,
    summary TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    body TEXT,
    PRIMARY KEY (layer, version)
);

-- It belongs to the versions from `added_in` up to, and without, `removed_in`. With no label, it shows words that
-- are not marked. One that was made from gold names its unit, its place in the document, and the decision.
CREATE TABLE guideline_example (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layer,
    added_in INTEGER NOT NULL,
    removed_in INTEGER,
    label INTEGER,
    link TEXT,
    quotation TEXT NOT NULL,
    note TEXT NOT NULL,
    unit INTEGER,
    start_at INTEGER NOT NULL,
    end_at INTEGER NOT NULL,
    decision INTEGER NOT NULL
);
CREATE INDEX guideline_example_layer ON guideline_example (layer, id);
CREATE INDEX guideline_example_unit ON guideline_example (unit);

-- The latest version that each person has seen.
CREATE TABLE guideline_reader (
    layer INTEGER NOT NULL REFERENCES layer,
    account INTEGER NOT NULL REFERENCES account,
    version INTEGER NOT NULL,
    PRIMARY KEY (layer, account)
) WITHOUT ROWID;

-- `answer` is the name of the label that was granted, or the reason for declining.
CREATE TABLE label_request (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layer,
    account INTEGER NOT NULL REFERENCES account,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    answer TEXT,
    answered_by INTEGER REFERENCES account,
    answered_at INTEGER
);
CREATE INDEX label_request_layer ON label_request (layer, state, id);
