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
