-- A lens that a manager has defined. `rule` is JSON with label ids, and `pairs` a JSON object from entity to link.
CREATE TABLE custom_lens (
    layer INTEGER NOT NULL REFERENCES layer,
    name TEXT NOT NULL,
    rule TEXT NOT NULL,
    pair_count INTEGER NOT NULL,
    pairs TEXT NOT NULL,
    PRIMARY KEY (layer, name)
);

-- A release is 'filling', then 'frozen', and 'discarded' while its chunks are deleted. Only a frozen one is visible.
-- Its id is random, so that it is never given out again. `outline` is what a list shows, as JSON, and `manifest` all
-- else but the documents, as deflated JSON. `revision` goes up when a purge alters it.
CREATE TABLE corpus_release (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    heartbeat_at INTEGER NOT NULL,
    units INTEGER NOT NULL DEFAULT 0,
    units_done INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    outline TEXT,
    manifest BLOB
);
CREATE UNIQUE INDEX corpus_release_name ON corpus_release (project, name) WHERE state = 'frozen';

-- The release's documents after those of the chunk before, up to `last_document`, as deflated JSON.
CREATE TABLE release_chunk (
    release_id INTEGER NOT NULL REFERENCES corpus_release,
    last_document INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (release_id, last_document)
);
