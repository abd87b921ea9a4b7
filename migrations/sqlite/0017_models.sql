-- The model whose suggestions a claim hands out: the latest, if it is good enough and the layer's models are on.
ALTER TABLE layer ADD COLUMN suggesting_model INTEGER;

-- A layer without a row has the defaults. `threshold` is in thousandths, and `requested` asks for a training now.
CREATE TABLE model_settings (
    layer INTEGER PRIMARY KEY REFERENCES layer,
    enabled INTEGER NOT NULL DEFAULT 1,
    threshold INTEGER,
    requested INTEGER NOT NULL DEFAULT 0
);

-- Every training that came to an end, with its `report` or its `failure`. `gold`, `changes` and `setup` say what
-- it began from. A model is retired when it may no longer be used, or cannot be read.
CREATE TABLE model (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layer,
    schema_version INTEGER NOT NULL,
    gold INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    setup TEXT NOT NULL,
    report TEXT,
    failure TEXT,
    retired INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);
CREATE INDEX model_layer ON model (layer, id);

-- A layer's latest model. It has learnt from `documents`, stored as `,3,7,`, and from `units`: JSON, each unit with
-- its decision.
CREATE TABLE model_file (
    layer INTEGER PRIMARY KEY REFERENCES layer,
    model INTEGER NOT NULL REFERENCES model,
    token INTEGER NOT NULL,
    documents TEXT NOT NULL,
    units TEXT NOT NULL
);

CREATE TABLE model_chunk (
    token INTEGER NOT NULL,
    place INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (token, place)
);

-- The lease of the one training under way. Its token names the chunks that it writes. `done` is in thousandths.
CREATE TABLE model_training (
    token INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    done INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);

-- A model's suggestions are kept in `suggestion`, and named by a task, as the batch 2^40 plus the model's id.
CREATE INDEX task_suggested ON task (layer, suggestions, id) WHERE suggestions IS NOT NULL;
