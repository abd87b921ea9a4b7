-- A layer's senses for one language, or for any where that is empty. Only one that is 'ready' is read; one that
-- has been 'replaced', or whose loading has died, is cleared away in the background.
CREATE TABLE inventory (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layer,
    language TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    entries INTEGER NOT NULL,
    senses INTEGER NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    touched_at INTEGER NOT NULL
);

-- `lookup` is the lemma without case, and `body` the entry as JSON.
CREATE TABLE inventory_entry (
    inventory INTEGER NOT NULL,
    lookup TEXT NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (inventory, lookup, position)
);
