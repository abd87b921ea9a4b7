-- `requires` is the layer whose gold this one builds on. After it has changed, `base_sweep` is the last document
-- whose units have been looked at again.
ALTER TABLE layer ADD COLUMN requires INTEGER;
ALTER TABLE layer ADD COLUMN base_sweep INTEGER;

-- A stretch where the gold under `layer` has come or gone, and its units have yet to follow. Where that gold
-- replaced a different one, `changed_by` is who decided so.
CREATE TABLE base_check (
    layer INTEGER NOT NULL,
    document INTEGER NOT NULL,
    start_at INTEGER NOT NULL,
    end_at INTEGER NOT NULL,
    changed_by INTEGER,
    PRIMARY KEY (layer, document, start_at, end_at)
) WITHOUT ROWID;

-- A layer that was made after its project. `touched_at` is when it last gained units for older documents.
CREATE TABLE added_layer (
    layer INTEGER PRIMARY KEY,
    touched_at INTEGER NOT NULL
);

-- How far such a layer has units in a batch: up to `start_at` in `document`, which `documents` others come before.
CREATE TABLE layer_backfill (
    layer INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    document INTEGER NOT NULL,
    start_at INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    PRIMARY KEY (layer, batch)
) WITHOUT ROWID;
