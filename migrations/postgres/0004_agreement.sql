-- Agreement is kept as sums, which are derived from the versions and follow them a moment later.

-- `revision` goes up with every change to a layer's sums. `reading` holds the label merges under which units
-- are counted; when they change, the units after `recount_after` are counted again.
CREATE TABLE agreement_state (
    layer BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL,
    schema_version BIGINT NOT NULL,
    reading TEXT NOT NULL,
    recount_after BIGINT
);

-- Batch 0 is the whole layer. A slot says what is summed, and whether over gold units or over the others.
CREATE TABLE agreement_sum (
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    counts BYTEA NOT NULL,
    PRIMARY KEY (layer, batch, slot)
);

-- What a unit has added to the sums, so that it can be taken out again.
CREATE TABLE agreement_share (
    unit BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    body BYTEA NOT NULL
);
CREATE INDEX agreement_share_layer ON agreement_share (layer, unit);

-- The units behind each cell of the confusion matrix.
CREATE TABLE agreement_cell (
    unit BIGINT NOT NULL,
    cell BIGINT NOT NULL,
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    gold BIGINT NOT NULL,
    PRIMARY KEY (unit, cell)
);
CREATE INDEX agreement_cell_units ON agreement_cell (layer, cell, unit, batch, gold);
