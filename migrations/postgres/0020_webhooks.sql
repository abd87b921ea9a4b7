-- A receiver of a project's events: 'active', 'paused' or 'removed'. A removed one keeps its row, so that no id is
-- reused. Decisions up to the id `followed` have become messages. `failures` counts those in a row, and `due_at` is
-- when to try again. The one server that is sending holds it as `holder`, until `held_until`.
CREATE TABLE webhook (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    events TEXT NOT NULL,
    state TEXT NOT NULL,
    followed BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT NOT NULL DEFAULT 0,
    holder BIGINT NOT NULL DEFAULT 0,
    held_until BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

-- Messages go out in the order of `after_decision`: the id of the last decision before their event. `name` is the id
-- that the receiver sees. One about the import of a `batch` waits until all of its gold has arrived.
CREATE TABLE webhook_message (
    id BIGINT PRIMARY KEY,
    webhook BIGINT NOT NULL REFERENCES webhook,
    name TEXT NOT NULL,
    event TEXT NOT NULL,
    body TEXT NOT NULL,
    after_decision BIGINT NOT NULL,
    batch BIGINT,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    attempts BIGINT NOT NULL DEFAULT 0,
    outcome TEXT,
    tried_at BIGINT
);
CREATE INDEX webhook_message_waiting ON webhook_message (webhook, after_decision, id) WHERE state = 'waiting';
CREATE INDEX webhook_message_past ON webhook_message (webhook, tried_at, id) WHERE state <> 'waiting';
