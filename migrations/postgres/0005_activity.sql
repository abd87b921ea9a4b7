-- Submitted tasks, counted in the background. `hour` counts from 1970, and `decided` is the units that a review
-- made gold.
CREATE TABLE activity_hour (
    layer BIGINT NOT NULL,
    hour BIGINT NOT NULL,
    annotated BIGINT NOT NULL,
    reviewed BIGINT NOT NULL,
    decided BIGINT NOT NULL,
    PRIMARY KEY (layer, hour)
);

-- Until when a person's submissions are counted, and how long they took: a histogram for each stage, as JSON.
CREATE TABLE activity_person (
    layer BIGINT NOT NULL,
    account BIGINT NOT NULL,
    counted_until BIGINT NOT NULL,
    durations TEXT NOT NULL,
    PRIMARY KEY (layer, account)
);
