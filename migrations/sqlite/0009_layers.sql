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
