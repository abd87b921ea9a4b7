-- A project that is being opened from an archive. It has no layers until it is whole, so nobody sees it. One whose
-- time has run out is cleared away in the background.
CREATE TABLE project_opening (
    token BIGINT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- The ids that its rows take in the table `subject`.
CREATE TABLE reserved_range (
    opening BIGINT NOT NULL REFERENCES project_opening,
    subject TEXT NOT NULL,
    first_id BIGINT NOT NULL,
    last_id BIGINT NOT NULL,
    PRIMARY KEY (opening, subject)
);
