-- Agreement is kept as sums, which are derived from the versions and follow them a moment later.

-- `revision` goes up with every change to a layer's sums. `reading` holds the label merges under which units
-- are counted; when they change, the units after `recount_after` are counted again.
CREATE TABLE agreement_state (
    layer INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    schema_version INTEGER NOT NULL,
    reading TEXT NOT NULL,
    recount_after INTEGER
);

-- Batch 0 is the whole layer. A slot says what is summed, and whether over gold units or over the others.
CREATE TABLE agreement_sum (
    layer INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    counts BLOB NOT NULL,
    PRIMARY KEY (layer, batch, slot)
);

-- What a unit has added to the sums, so that it can be taken out again.
CREATE TABLE agreement_share (
    unit INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX agreement_share_layer ON agreement_share (layer, unit);

-- The units behind each cell of the confusion matrix.
CREATE TABLE agreement_cell (
    unit INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    layer INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    gold INTEGER NOT NULL,
    PRIMARY KEY (unit, cell)
) WITHOUT ROWID;
CREATE INDEX agreement_cell_units ON agreement_cell (layer, cell, unit, batch, gold);
