-- A lens that a manager has defined. `rule` is JSON with label ids, and `pairs` a JSON object from entity to link.
CREATE TABLE custom_lens (
    layer BIGINT NOT NULL REFERENCES layer,
    name TEXT NOT NULL,
    rule TEXT NOT NULL,
    pair_count BIGINT NOT NULL,
    pairs TEXT NOT NULL,
    PRIMARY KEY (layer, name)
);

-- A release is 'filling', then 'frozen', and 'discarded' while its chunks are deleted. Only a frozen one is visible.
-- Its id is random, so that it is never given out again. `outline` is what a list shows, as JSON, and `manifest` all
-- else but the documents, as deflated JSON. `revision` goes up when a purge alters it.
CREATE TABLE corpus_release (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    heartbeat_at BIGINT NOT NULL,
    units BIGINT NOT NULL DEFAULT 0,
    units_done BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL DEFAULT 0,
    outline TEXT,
    manifest BYTEA
);
CREATE UNIQUE INDEX corpus_release_name ON corpus_release (project, name) WHERE state = 'frozen';

-- The release's documents after those of the chunk before, up to `last_document`, as deflated JSON.
CREATE TABLE release_chunk (
    release_id BIGINT NOT NULL REFERENCES corpus_release,
    last_document BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (release_id, last_document)
);
