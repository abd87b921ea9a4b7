-- A project's local knowledge base. It is 'filling' while its chunks arrive, and only one that is 'ready' is read.
-- One that is 'dropped', or whose filling has died, is deleted in the background. The id is random, since it names
-- the servers' copies of the file, which may outlive the row or a restore.
CREATE TABLE knowledge_base (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    -- The lowest is asked first.
    position BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    -- Its counts, and how its files were read.
    report TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    touched_at BIGINT NOT NULL
);
CREATE INDEX knowledge_base_order ON knowledge_base (project, state, position);

CREATE TABLE knowledge_chunk (
    base BIGINT NOT NULL,
    place BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (base, place)
);

-- A layer without a row has the defaults.
CREATE TABLE linker_settings (
    layer BIGINT PRIMARY KEY REFERENCES layer,
    body TEXT NOT NULL
);

-- At most one row. The id is new at each saving, which makes every server load the model again.
CREATE TABLE embedding_model (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE linker_run (
    run BIGINT PRIMARY KEY REFERENCES run,
    layer BIGINT NOT NULL REFERENCES layer,
    request TEXT NOT NULL,
    mentions_run BIGINT,
    given_gold BIGINT NOT NULL,
    sources TEXT,
    job BIGINT NOT NULL REFERENCES job
);
CREATE INDEX linker_run_layer ON linker_run (layer);
CREATE INDEX linker_run_job ON linker_run (job);
