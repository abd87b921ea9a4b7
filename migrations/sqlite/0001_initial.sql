-- Times are milliseconds since 1970. Ids are given out under the write lock, so no table needs a sequence.
-- Annotation bodies are JSON, with document offsets and label ids.

CREATE TABLE account (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    admin INTEGER NOT NULL,
    disabled INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
-- Commands act as this account, which cannot sign in.
INSERT INTO account VALUES (0, 'command line', 'command line', NULL, 1, 1, 0);

CREATE TABLE session (
    hash TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES account,
    expires_at INTEGER NOT NULL
);

CREATE TABLE api_token (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    account INTEGER NOT NULL REFERENCES account,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

-- A one-time link that sets a password. With no account, it creates the first administrator.
CREATE TABLE invitation (
    hash TEXT PRIMARY KEY,
    account INTEGER REFERENCES account,
    expires_at INTEGER NOT NULL
);

CREATE TABLE sign_in_attempt (
    subject TEXT PRIMARY KEY,
    attempts INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);

CREATE TABLE project (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    seed INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE layer (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    adjudicators TEXT NOT NULL,
    schema_version INTEGER NOT NULL,
    guideline_version INTEGER NOT NULL DEFAULT 0,
    test_percent INTEGER NOT NULL DEFAULT 0,
    withheld_percent INTEGER NOT NULL DEFAULT 10,
    has_suggestions INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, name)
);

CREATE TABLE layer_schema (
    layer INTEGER NOT NULL REFERENCES layer,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (layer, version)
);

-- A row with no role is a former member, kept for the counts.
CREATE TABLE member (
    layer INTEGER NOT NULL REFERENCES layer,
    account INTEGER NOT NULL REFERENCES account,
    annotator INTEGER NOT NULL DEFAULT 0,
    judge INTEGER NOT NULL DEFAULT 0,
    manager INTEGER NOT NULL DEFAULT 0,
    languages TEXT NOT NULL DEFAULT '',
    annotated INTEGER NOT NULL DEFAULT 0,
    reviewed INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    active_at INTEGER,
    saw_gold_at INTEGER,
    cap INTEGER,
    PRIMARY KEY (layer, account)
) WITHOUT ROWID;

-- Nothing in a batch is visible until its state is 'released'.
CREATE TABLE batch (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    priority INTEGER NOT NULL,
    annotators INTEGER NOT NULL,
    pilot INTEGER NOT NULL,
    documents INTEGER NOT NULL DEFAULT 0,
    units INTEGER NOT NULL DEFAULT 0,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    heartbeat_at INTEGER NOT NULL
);

-- A purged document keeps its row and its units' rows, emptied, so that no id is ever given out again.
CREATE TABLE document (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    name TEXT NOT NULL,
    language TEXT,
    partition TEXT,
    meta TEXT,
    length INTEGER NOT NULL,
    digest BLOB NOT NULL,
    standing TEXT NOT NULL DEFAULT 'present',
    UNIQUE (project, name)
);
CREATE INDEX document_batch ON document (batch, id);
CREATE INDEX document_removed ON document (project, id) WHERE standing <> 'present';

-- The latest change of a document's standing. It is `unfinished` until all the units have followed.
CREATE TABLE document_change (
    document INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    created_at INTEGER NOT NULL,
    unfinished INTEGER NOT NULL
);
CREATE INDEX document_change_unfinished ON document_change (document) WHERE unfinished = 1;

-- A document's text in stretches of 4096 code points, so that a task never reads a whole book.
-- The id is the document's times 4096, plus the number of the stretch.
CREATE TABLE passage (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    tokens BLOB NOT NULL,
    sentences BLOB NOT NULL
);

CREATE TABLE document_set (
    document INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (document, name)
) WITHOUT ROWID;
CREATE INDEX document_set_name ON document_set (name, document);

-- `queue` and `people` are derived from `state`: what the unit waits for, and who may not take it.
-- A `_stale` flag says that what is derived from the unit has yet to catch up with it.
CREATE TABLE unit (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    document INTEGER NOT NULL,
    start_at INTEGER NOT NULL,
    end_at INTEGER NOT NULL,
    language TEXT NOT NULL,
    rank INTEGER NOT NULL,
    queue INTEGER NOT NULL,
    people TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL,
    decision INTEGER,
    lens_stale INTEGER NOT NULL,
    search_stale INTEGER NOT NULL,
    agreement_stale INTEGER NOT NULL DEFAULT 0,
    test INTEGER NOT NULL DEFAULT 0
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
    batch INTEGER NOT NULL REFERENCES batch,
    layer INTEGER NOT NULL,
    queue INTEGER NOT NULL,
    language TEXT NOT NULL,
    people TEXT NOT NULL,
    priority INTEGER NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (batch, layer, queue, language, people)
) WITHOUT ROWID;
CREATE INDEX tally_order ON tally (layer, queue, priority DESC, batch, people DESC) WHERE units > 0;

-- The released units of documents that have a partition, by status.
CREATE TABLE partition_tally (
    layer INTEGER NOT NULL,
    partition TEXT NOT NULL,
    status TEXT NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (layer, partition, status)
) WITHOUT ROWID;

-- A unit's suggestions are those of its latest released batch.
CREATE TABLE suggestion (
    unit INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (unit, batch)
);
CREATE INDEX suggestion_batch ON suggestion (batch, unit);

-- How often two annotators were given the same unit, in both directions.
CREATE TABLE pairing (
    layer INTEGER NOT NULL,
    account INTEGER NOT NULL,
    partner INTEGER NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (layer, account, partner)
) WITHOUT ROWID;

-- `test` marks a task on a hidden test unit, which leaves the unit as it is. `suggestions` is the batch whose
-- suggestions the task shows: 0 where they were withheld, and null where there were none.
-- `carried_from` is the task that this one continues, after a break was mended; an imported task names itself.
CREATE TABLE task (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    unit INTEGER NOT NULL REFERENCES unit,
    account INTEGER NOT NULL REFERENCES account,
    stage TEXT NOT NULL,
    purpose TEXT NOT NULL,
    turn INTEGER NOT NULL,
    shuffle INTEGER NOT NULL,
    state TEXT NOT NULL,
    claimed_at INTEGER NOT NULL,
    expires_at INTEGER,
    submitted_at INTEGER,
    revision INTEGER NOT NULL DEFAULT 0,
    draft TEXT,
    draft_revision INTEGER NOT NULL DEFAULT 0,
    test INTEGER NOT NULL DEFAULT 0,
    suggestions INTEGER,
    carried_from INTEGER
);
CREATE INDEX task_unit ON task (unit);
CREATE INDEX task_open ON task (layer, account, expires_at) WHERE state = 'held' OR state = 'parked';
CREATE INDEX task_history ON task (layer, account, submitted_at) WHERE submitted_at IS NOT NULL;

-- Submissions and decisions are only ever added.
CREATE TABLE version (
    task INTEGER NOT NULL REFERENCES task,
    revision INTEGER NOT NULL,
    body TEXT NOT NULL,
    uncounted_because TEXT,
    schema_version INTEGER NOT NULL,
    guideline_version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (task, revision)
);

CREATE TABLE decision (
    id INTEGER PRIMARY KEY,
    unit INTEGER NOT NULL REFERENCES unit,
    round INTEGER NOT NULL,
    kind TEXT NOT NULL,
    account INTEGER NOT NULL,
    task INTEGER,
    body TEXT NOT NULL,
    schema_version INTEGER NOT NULL,
    guideline_version INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX decision_unit ON decision (unit);

-- Why a reviewer ruled as they did on some words.
CREATE TABLE ruling_note (
    unit INTEGER NOT NULL REFERENCES unit,
    task INTEGER NOT NULL REFERENCES task,
    start_at INTEGER NOT NULL,
    end_at INTEGER NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    text TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (unit, task, start_at, end_at)
);

-- Imported gold for units that were already there. It takes effect once its batch is released.
CREATE TABLE arriving_gold (
    batch INTEGER NOT NULL REFERENCES batch,
    unit INTEGER NOT NULL,
    body TEXT NOT NULL,
    test INTEGER NOT NULL,
    PRIMARY KEY (batch, unit)
);

-- Imported versions, which go to routing once their batch is released.
CREATE TABLE arriving_version (
    batch INTEGER NOT NULL REFERENCES batch,
    unit INTEGER NOT NULL,
    annotator TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (batch, unit, annotator)
);

CREATE TABLE event (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    unit INTEGER,
    account INTEGER NOT NULL REFERENCES account,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX event_unit ON event (unit);

-- A question that parks a task or, with no task, an error reported in gold.
CREATE TABLE question (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    unit INTEGER NOT NULL REFERENCES unit,
    task INTEGER,
    account INTEGER NOT NULL REFERENCES account,
    text TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    answer TEXT,
    answered_by INTEGER REFERENCES account,
    answered_at INTEGER,
    start_at INTEGER,
    end_at INTEGER
);
CREATE INDEX question_unit ON question (unit);
CREATE INDEX question_open ON question (layer, id) WHERE answer IS NULL;

-- A distinct gold mention with its decomposition. The id is a hash of layer, language, surface, label
-- and entity; `name` is a hash of the first three. `open_uses` leaves out the overridden occurrences.
CREATE TABLE mention (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL,
    name INTEGER NOT NULL,
    language TEXT NOT NULL,
    surface TEXT NOT NULL,
    label TEXT NOT NULL,
    link TEXT,
    uses INTEGER NOT NULL,
    open_uses INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'whole',
    source TEXT,
    parts TEXT,
    ruled_by INTEGER REFERENCES account,
    ruled_at INTEGER
);
CREATE INDEX mention_name ON mention (name);
CREATE INDEX mention_stale ON mention (layer, id) WHERE stale = 1;
CREATE INDEX mention_status ON mention (layer, status, ruled_at DESC, open_uses DESC, id)
    WHERE status <> 'whole' AND open_uses > 0;

CREATE TABLE occurrence (
    unit INTEGER NOT NULL,
    position INTEGER NOT NULL,
    mention INTEGER NOT NULL,
    start_at INTEGER NOT NULL,
    overridden INTEGER NOT NULL,
    marked TEXT,
    PRIMARY KEY (unit, position)
) WITHOUT ROWID;
CREATE INDEX occurrence_mention ON occurrence (mention, unit);
CREATE INDEX occurrence_marked ON occurrence (mention, unit) WHERE marked IS NOT NULL;

-- The names that a mention's proposal depends on, so that it is made again when one turns gold.
CREATE TABLE name_query (
    name INTEGER NOT NULL,
    mention INTEGER NOT NULL,
    PRIMARY KEY (name, mention)
) WITHOUT ROWID;
