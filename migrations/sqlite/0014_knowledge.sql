-- A project's local knowledge base. It is 'filling' while its chunks arrive, and only one that is 'ready' is read.
-- One that is 'dropped', or whose filling has died, is deleted in the background. The id is random, since it names
-- the servers' copies of the file, which may outlive the row or a restore.
CREATE TABLE knowledge_base (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    -- The lowest is asked first.
    position INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    -- Its counts, and how its files were read.
    report TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    touched_at INTEGER NOT NULL
);
CREATE INDEX knowledge_base_order ON knowledge_base (project, state, position);

CREATE TABLE knowledge_chunk (
    base INTEGER NOT NULL,
    place INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (base, place)
);

-- A layer without a row has the defaults.
CREATE TABLE linker_settings (
    layer INTEGER PRIMARY KEY REFERENCES layer,
    body TEXT NOT NULL
);

-- At most one row. The id is new at each saving, which makes every server load the model again.
CREATE TABLE embedding_model (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

-- How the linker fills a run. `mentions_run` gave it its mentions, `given_gold` says that those are the gold's,
-- `sources` names the knowledge bases once a job has begun, and `job` is the latest to work on the run.
CREATE TABLE linker_run (
    run INTEGER PRIMARY KEY REFERENCES run,
    layer INTEGER NOT NULL REFERENCES layer,
    request TEXT NOT NULL,
    mentions_run INTEGER,
    given_gold INTEGER NOT NULL,
    sources TEXT,
    job INTEGER NOT NULL REFERENCES job
);
CREATE INDEX linker_run_layer ON linker_run (layer);
CREATE INDEX linker_run_job ON linker_run (job);
