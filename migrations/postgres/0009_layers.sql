-- `requires` is the layer whose gold this one builds on. After it has changed, `base_sweep` is the last document
-- whose units have been looked at again.
ALTER TABLE layer ADD COLUMN requires BIGINT;
ALTER TABLE layer ADD COLUMN base_sweep BIGINT;

-- A stretch where the gold under `layer` has come or gone, and its units have yet to follow. Where that gold
-- replaced a different one, `changed_by` is who decided so.
CREATE TABLE base_check (
    layer BIGINT NOT NULL,
    document BIGINT NOT NULL,
    start_at BIGINT NOT NULL,
    end_at BIGINT NOT NULL,
    changed_by BIGINT,
    PRIMARY KEY (layer, document, start_at, end_at)
);

-- A layer that was made after its project. `touched_at` is when it last gained units for older documents.
CREATE TABLE added_layer (
    layer BIGINT PRIMARY KEY,
    touched_at BIGINT NOT NULL
);

-- How far such a layer has units in a batch: up to `start_at` in `document`, which `documents` others come before.
CREATE TABLE layer_backfill (
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    document BIGINT NOT NULL,
    start_at BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    finished BIGINT NOT NULL,
    PRIMARY KEY (layer, batch)
);
