-- Submitted tasks, counted in the background. `hour` counts from 1970, and `decided` is the units that a review
-- made gold.
CREATE TABLE activity_hour (
    layer INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    annotated INTEGER NOT NULL,
    reviewed INTEGER NOT NULL,
    decided INTEGER NOT NULL,
    PRIMARY KEY (layer, hour)
) WITHOUT ROWID;

-- Until when a person's submissions are counted, and how long they took: a histogram for each stage, as JSON.
CREATE TABLE activity_person (
    layer INTEGER NOT NULL,
    account INTEGER NOT NULL,
    counted_until INTEGER NOT NULL,
    durations TEXT NOT NULL,
    PRIMARY KEY (layer, account)
);
