-- Times are milliseconds since 1970. Ids are given out under the write lock, so no table needs a sequence.
-- Annotation bodies are JSON, with document offsets and label ids.

CREATE TABLE account (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    admin BIGINT NOT NULL,
    disabled BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
-- Commands act as this account, which cannot sign in.
INSERT INTO account VALUES (0, 'command line', 'command line', NULL, 1, 1, 0);

CREATE TABLE session (
    hash TEXT PRIMARY KEY,
    account BIGINT NOT NULL REFERENCES account,
    expires_at BIGINT NOT NULL
);

CREATE TABLE api_token (
    id BIGINT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    account BIGINT NOT NULL REFERENCES account,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- A one-time link that sets a password. With no account, it creates the first administrator.
CREATE TABLE invitation (
    hash TEXT PRIMARY KEY,
    account BIGINT REFERENCES account,
    expires_at BIGINT NOT NULL
);

CREATE TABLE sign_in_attempt (
    subject TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE project (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    seed BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE layer (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    adjudicators TEXT NOT NULL,
    schema_version BIGINT NOT NULL,
    guideline_version BIGINT NOT NULL DEFAULT 0,
    test_percent BIGINT NOT NULL DEFAULT 0,
    withheld_percent BIGINT NOT NULL DEFAULT 10,
    has_suggestions BIGINT NOT NULL DEFAULT 0,
    UNIQUE (project, name)
);

CREATE TABLE layer_schema (
    layer BIGINT NOT NULL REFERENCES layer,
    version BIGINT NOT NULL,
    body TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (layer, version)
);

-- A row with no role is a former member, kept for the counts.
CREATE TABLE member (
    layer BIGINT NOT NULL REFERENCES layer,
    account BIGINT NOT NULL REFERENCES account,
    annotator BIGINT NOT NULL DEFAULT 0,
    judge BIGINT NOT NULL DEFAULT 0,
    manager BIGINT NOT NULL DEFAULT 0,
    languages TEXT NOT NULL DEFAULT '',
    annotated BIGINT NOT NULL DEFAULT 0,
    reviewed BIGINT NOT NULL DEFAULT 0,
    skipped BIGINT NOT NULL DEFAULT 0,
    active_at BIGINT,
    saw_gold_at BIGINT,
    cap BIGINT,
    PRIMARY KEY (layer, account)
);

-- Nothing in a batch is visible until its state is 'released'.
CREATE TABLE batch (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    priority BIGINT NOT NULL,
    annotators BIGINT NOT NULL,
    pilot BIGINT NOT NULL,
    documents BIGINT NOT NULL DEFAULT 0,
    units BIGINT NOT NULL DEFAULT 0,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    heartbeat_at BIGINT NOT NULL
);

-- A purged document keeps its row and its units' rows, emptied, so that no id is ever given out again.
CREATE TABLE document (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    name TEXT NOT NULL,
    language TEXT,
    partition TEXT,
    meta TEXT,
    length BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    standing TEXT NOT NULL DEFAULT 'present',
    UNIQUE (project, name)
);
CREATE INDEX document_batch ON document (batch, id);
CREATE INDEX document_removed ON document (project, id) WHERE standing <> 'present';

-- The latest change of a document's standing. It is `unfinished` until all the units have followed.
CREATE TABLE document_change (
    document BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    unfinished BIGINT NOT NULL
);
CREATE INDEX document_change_unfinished ON document_change (document) WHERE unfinished = 1;

-- A document's text in stretches of 4096 code points, so that a task never reads a whole book.
-- The id is the document's times 4096, plus the number of the stretch.
CREATE TABLE passage (
    id BIGINT PRIMARY KEY,
    text TEXT NOT NULL,
    tokens BYTEA NOT NULL,
    sentences BYTEA NOT NULL
);

CREATE TABLE document_set (
    document BIGINT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (document, name)
);
CREATE INDEX document_set_name ON document_set (name, document);

-- `queue` and `people` are derived from `state`: what the unit waits for, and who may not take it.
-- A `_stale` flag says that what is derived from the unit has yet to catch up with it.
CREATE TABLE unit (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    document BIGINT NOT NULL,
    start_at BIGINT NOT NULL,
    end_at BIGINT NOT NULL,
    language TEXT NOT NULL,
    rank BIGINT NOT NULL,
    queue BIGINT NOT NULL,
    people TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL,
    decision BIGINT,
    lens_stale BIGINT NOT NULL,
    search_stale BIGINT NOT NULL,
    agreement_stale BIGINT NOT NULL DEFAULT 0,
    test BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX unit_document ON unit (document, layer);
CREATE INDEX unit_waiting ON unit (batch, layer, queue, language, people, rank) WHERE queue < 7;
CREATE INDEX unit_gold ON unit (layer, document, start_at) WHERE decision IS NOT NULL;
CREATE INDEX unit_lens_stale ON unit (layer, batch, id) WHERE lens_stale = 1;
CREATE INDEX unit_search_stale ON unit (layer, batch, id) WHERE search_stale = 1;
CREATE INDEX unit_agreement_stale ON unit (layer, id) WHERE agreement_stale = 1;
CREATE INDEX unit_test ON unit (layer, id) WHERE test = 1;

-- How many released units wait in the same way. Claims and progress read this, never the units.
CREATE TABLE tally (
    batch BIGINT NOT NULL REFERENCES batch,
    layer BIGINT NOT NULL,
    queue BIGINT NOT NULL,
    language TEXT NOT NULL,
    people TEXT NOT NULL,
    priority BIGINT NOT NULL,
    units BIGINT NOT NULL,
    PRIMARY KEY (batch, layer, queue, language, people)
);
CREATE INDEX tally_order ON tally (layer, queue, priority DESC, batch, people DESC) WHERE units > 0;

-- The released units of documents that have a partition, by status.
CREATE TABLE partition_tally (
    layer BIGINT NOT NULL,
    partition TEXT NOT NULL,
    status TEXT NOT NULL,
    units BIGINT NOT NULL,
    PRIMARY KEY (layer, partition, status)
);

-- A unit's suggestions are those of its latest released batch.
CREATE TABLE suggestion (
    unit BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (unit, batch)
);
CREATE INDEX suggestion_batch ON suggestion (batch, unit);

-- How often two annotators were given the same unit, in both directions.
CREATE TABLE pairing (
    layer BIGINT NOT NULL,
    account BIGINT NOT NULL,
    partner BIGINT NOT NULL,
    units BIGINT NOT NULL,
    PRIMARY KEY (layer, account, partner)
);

-- `test` marks a task on a hidden test unit, which leaves the unit as it is. `suggestions` is the batch whose
-- suggestions the task shows: 0 where they were withheld, and null where there were none.
-- `carried_from` is the task that this one continues, after a break was mended; an imported task names itself.
CREATE TABLE task (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    unit BIGINT NOT NULL REFERENCES unit,
    account BIGINT NOT NULL REFERENCES account,
    stage TEXT NOT NULL,
    purpose TEXT NOT NULL,
    turn BIGINT NOT NULL,
    shuffle BIGINT NOT NULL,
    state TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    expires_at BIGINT,
    submitted_at BIGINT,
    revision BIGINT NOT NULL DEFAULT 0,
    draft TEXT,
    draft_revision BIGINT NOT NULL DEFAULT 0,
    test BIGINT NOT NULL DEFAULT 0,
    suggestions BIGINT,
    carried_from BIGINT
);
CREATE INDEX task_unit ON task (unit);
CREATE INDEX task_open ON task (layer, account, expires_at) WHERE state = 'held' OR state = 'parked';
CREATE INDEX task_history ON task (layer, account, submitted_at, id) WHERE submitted_at IS NOT NULL;

-- Submissions and decisions are only ever added.
CREATE TABLE version (
    task BIGINT NOT NULL REFERENCES task,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    uncounted_because TEXT,
    schema_version BIGINT NOT NULL,
    guideline_version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (task, revision)
);

CREATE TABLE decision (
    id BIGINT PRIMARY KEY,
    unit BIGINT NOT NULL REFERENCES unit,
    round BIGINT NOT NULL,
    kind TEXT NOT NULL,
    account BIGINT NOT NULL,
    task BIGINT,
    body TEXT NOT NULL,
    schema_version BIGINT NOT NULL,
    guideline_version BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX decision_unit ON decision (unit);

-- Why a reviewer ruled as they did on some words.
CREATE TABLE ruling_note (
    unit BIGINT NOT NULL REFERENCES unit,
    task BIGINT NOT NULL REFERENCES task,
    start_at BIGINT NOT NULL,
    end_at BIGINT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (unit, task, start_at, end_at)
);

-- Imported gold for units that were already there. It takes effect once its batch is released.
CREATE TABLE arriving_gold (
    batch BIGINT NOT NULL REFERENCES batch,
    unit BIGINT NOT NULL,
    body TEXT NOT NULL,
    test BIGINT NOT NULL,
    PRIMARY KEY (batch, unit)
);

-- Imported versions, which go to routing once their batch is released.
CREATE TABLE arriving_version (
    batch BIGINT NOT NULL REFERENCES batch,
    unit BIGINT NOT NULL,
    annotator TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (batch, unit, annotator)
);

CREATE TABLE event (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    unit BIGINT,
    account BIGINT NOT NULL REFERENCES account,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX event_unit ON event (unit);

-- A question that parks a task or, with no task, an error reported in gold.
CREATE TABLE question (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    unit BIGINT NOT NULL REFERENCES unit,
    task BIGINT,
    account BIGINT NOT NULL REFERENCES account,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    answer TEXT,
    answered_by BIGINT REFERENCES account,
    answered_at BIGINT,
    start_at BIGINT,
    end_at BIGINT
);
CREATE INDEX question_unit ON question (unit);
CREATE INDEX question_open ON question (layer, id) WHERE answer IS NULL;

-- A distinct gold mention with its decomposition. The id is a hash of layer, language, surface, label
-- and entity; `name` is a hash of the first three. `open_uses` leaves out the overridden occurrences.
CREATE TABLE mention (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL,
    name BIGINT NOT NULL,
    language TEXT NOT NULL,
    surface TEXT NOT NULL,
    label TEXT NOT NULL,
    link TEXT,
    uses BIGINT NOT NULL,
    open_uses BIGINT NOT NULL,
    stale BIGINT NOT NULL,
    status TEXT NOT NULL DEFAULT 'whole',
    source TEXT,
    parts TEXT,
    ruled_by BIGINT REFERENCES account,
    ruled_at BIGINT
);
CREATE INDEX mention_name ON mention (name);
CREATE INDEX mention_stale ON mention (layer, id) WHERE stale = 1;
CREATE INDEX mention_status ON mention (layer, status, ruled_at DESC, open_uses DESC, id)
    WHERE status <> 'whole' AND open_uses > 0;

CREATE TABLE occurrence (
    unit BIGINT NOT NULL,
    position BIGINT NOT NULL,
    mention BIGINT NOT NULL,
    start_at BIGINT NOT NULL,
    overridden BIGINT NOT NULL,
    marked TEXT,
    PRIMARY KEY (unit, position)
);
CREATE INDEX occurrence_mention ON occurrence (mention, unit);
CREATE INDEX occurrence_marked ON occurrence (mention, unit) WHERE marked IS NOT NULL;

-- The names that a mention's proposal depends on, so that it is made again when one turns gold.
CREATE TABLE name_query (
    name BIGINT NOT NULL,
    mention BIGINT NOT NULL,
    PRIMARY KEY (name, mention)
);
