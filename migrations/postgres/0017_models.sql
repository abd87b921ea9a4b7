-- The model whose suggestions a claim hands out: the latest, if it is good enough and the layer's models are on.
ALTER TABLE layer ADD COLUMN suggesting_model BIGINT;

-- A layer without a row has the defaults. `threshold` is in thousandths, and `requested` asks for a training now.
CREATE TABLE model_settings (
    layer BIGINT PRIMARY KEY REFERENCES layer,
    enabled BIGINT NOT NULL DEFAULT 1,
    threshold BIGINT,
    requested BIGINT NOT NULL DEFAULT 0
);

-- Every training that came to an end, with its `report` or its `failure`. `gold`, `changes` and `setup` say what
-- it began from. A model is retired when it may no longer be used, or cannot be read.
CREATE TABLE model (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL REFERENCES layer,
    schema_version BIGINT NOT NULL,
    gold BIGINT NOT NULL,
    changes BIGINT NOT NULL,
    setup TEXT NOT NULL,
    report TEXT,
    failure TEXT,
    retired BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX model_layer ON model (layer, id);

-- A layer's latest model. It has learnt from `documents`, stored as `,3,7,`, and from `units`: JSON, each unit with
-- its decision.
CREATE TABLE model_file (
    layer BIGINT PRIMARY KEY REFERENCES layer,
    model BIGINT NOT NULL REFERENCES model,
    token BIGINT NOT NULL,
    documents TEXT NOT NULL,
    units TEXT NOT NULL
);

CREATE TABLE model_chunk (
    token BIGINT NOT NULL,
    place BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (token, place)
);

-- The lease of the one training under way. Its token names the chunks that it writes. `done` is in thousandths.
CREATE TABLE model_training (
    token BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    done BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- A model's suggestions are kept in `suggestion`, and named by a task, as the batch 2^40 plus the model's id.
CREATE INDEX task_suggested ON task (layer, suggestions, id) WHERE suggestions IS NOT NULL;
