ALTER TABLE layer ADD COLUMN work_order TEXT NOT NULL DEFAULT 'random';

-- A fresh unit with a `doubt`, in millionths, is in its batch's pool. `doubt_model` is the model that scored it, and
-- `chosen_by_model` says that it went out because of that score.
ALTER TABLE unit ADD COLUMN doubt BIGINT;
ALTER TABLE unit ADD COLUMN doubt_model BIGINT;
ALTER TABLE unit ADD COLUMN chosen_by_model BIGINT NOT NULL DEFAULT 0;
CREATE INDEX unit_pooled ON unit (batch, layer, language, doubt DESC, rank)
    WHERE doubt IS NOT NULL AND queue + 0 = 5 AND people = '';

-- How far the scoring of a batch's fresh units in one language has come. It has `reached` this rank, still `owes` this
-- many scores, and last saw this many `fresh` units. `scale` is what the model's errors on gold say of its confidence.
CREATE TABLE doubt_pool (
    layer BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    language TEXT NOT NULL,
    model BIGINT NOT NULL,
    scale TEXT NOT NULL,
    reached BIGINT NOT NULL,
    owes BIGINT NOT NULL,
    fresh BIGINT NOT NULL,
    PRIMARY KEY (layer, batch, language)
);

-- How far a layer's gold has been checked, by the numbers of `search_change`: upwards to `followed` as it changes, and
-- for each `model` once more from there down, with `unswept` still to do.
CREATE TABLE gold_check (
    layer BIGINT PRIMARY KEY REFERENCES layer,
    followed BIGINT NOT NULL,
    model BIGINT NOT NULL,
    unswept BIGINT NOT NULL
);

-- A model's annotation that contradicts a unit's gold, with a confidence in thousandths. It counts only while
-- `decision` is the unit's. `gold` is a hash of that gold without its links.
CREATE TABLE contradiction (
    unit BIGINT PRIMARY KEY REFERENCES unit,
    layer BIGINT NOT NULL,
    decision BIGINT NOT NULL,
    gold BIGINT NOT NULL,
    confidence BIGINT NOT NULL,
    body TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    upheld_by BIGINT REFERENCES account
);
CREATE INDEX contradiction_order ON contradiction (layer, confidence DESC, unit, decision, upheld_by);
