-- A version never changes. `body` is the Markdown, as JSON with label ids; it is null where only examples changed.
CREATE TABLE guideline (
    layer BIGINT NOT NULL REFERENCES layer,
    version BIGINT NOT NULL,
    summary TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    body TEXT,
    PRIMARY KEY (layer, version)
);

-- It belongs to the versions from `added_in` up to, and without, `removed_in`. With no label, it shows words that
-- are not marked. One that was made from gold names its unit, its place in the document, and the decision.
CREATE TABLE guideline_example (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL REFERENCES layer,
    added_in BIGINT NOT NULL,
    removed_in BIGINT,
    label BIGINT,
    link TEXT,
    quotation TEXT NOT NULL,
    note TEXT NOT NULL,
    unit BIGINT,
    start_at BIGINT NOT NULL,
    end_at BIGINT NOT NULL,
    decision BIGINT NOT NULL
);
CREATE INDEX guideline_example_layer ON guideline_example (layer, id);
CREATE INDEX guideline_example_unit ON guideline_example (unit);

-- The latest version that each person has seen.
CREATE TABLE guideline_reader (
    layer BIGINT NOT NULL REFERENCES layer,
    account BIGINT NOT NULL REFERENCES account,
    version BIGINT NOT NULL,
    PRIMARY KEY (layer, account)
);

-- `answer` is the name of the label that was granted, or the reason for declining.
CREATE TABLE label_request (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL REFERENCES layer,
    account BIGINT NOT NULL REFERENCES account,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    answer TEXT,
    answered_by BIGINT REFERENCES account,
    answered_at BIGINT
);
CREATE INDEX label_request_layer ON label_request (layer, state, id);
