-- A layer's senses for one language, or for any where that is empty. Only one that is 'ready' is read; one that
-- has been 'replaced', or whose loading has died, is cleared away in the background.
CREATE TABLE inventory (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL REFERENCES layer,
    language TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    entries BIGINT NOT NULL,
    senses BIGINT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    touched_at BIGINT NOT NULL
);

-- `lookup` is the lemma without case, and `body` the entry as JSON.
CREATE TABLE inventory_entry (
    inventory BIGINT NOT NULL,
    lookup TEXT NOT NULL,
    position BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (inventory, lookup, position)
);
