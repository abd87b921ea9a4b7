-- The knowledge bases, as a list of ids, that a layer's lens proposals follow. While those that nobody has ruled on
-- are being marked as stale after a change, `reached` is the last mention that was looked at.
CREATE TABLE lens_knowledge (
    layer INTEGER PRIMARY KEY REFERENCES layer,
    bases TEXT NOT NULL,
    reached INTEGER
);
