-- A receiver of a project's events: 'active', 'paused' or 'removed'. A removed one keeps its row, so that no id is
-- reused. Decisions up to the id `followed` have become messages. `failures` counts those in a row, and `due_at` is
-- when to try again. The one server that is sending holds it as `holder`, until `held_until`.
CREATE TABLE webhook (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    events TEXT NOT NULL,
    state TEXT NOT NULL,
    followed INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL DEFAULT 0,
    holder INTEGER NOT NULL DEFAULT 0,
    held_until INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
);

-- Messages go out in the order of `after_decision`: the id of the last decision before their event. `name` is the id
-- that the receiver sees. One about the import of a `batch` waits until all of its gold has arrived.
CREATE TABLE webhook_message (
    id INTEGER PRIMARY KEY,
    webhook INTEGER NOT NULL REFERENCES webhook,
    name TEXT NOT NULL,
    event TEXT NOT NULL,
    body TEXT NOT NULL,
    after_decision INTEGER NOT NULL,
    batch INTEGER,
    created_at INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    attempts INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,
    tried_at INTEGER
);
CREATE INDEX webhook_message_waiting ON webhook_message (webhook, after_decision, id) WHERE state = 'waiting';
CREATE INDEX webhook_message_past ON webhook_message (webhook, tried_at, id) WHERE state <> 'waiting';
