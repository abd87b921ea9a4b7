-- Long work. `request` says what to do, and `result` and `details` what came of it; of these only `details`
-- can quote a text. A server holds a running job by its `heartbeat_at`, and `run` counts every taking-up, so that
-- a server which has lost the job can no longer write to it. A removed job keeps its row, so that no id is reused.
CREATE TABLE job (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL REFERENCES project,
    account BIGINT NOT NULL REFERENCES account,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    state TEXT NOT NULL,
    request TEXT NOT NULL,
    -- The names and sizes of the uploaded files, for as long as they are kept.
    files TEXT,
    result TEXT,
    details TEXT,
    message TEXT,
    done BIGINT NOT NULL DEFAULT 0,
    total BIGINT NOT NULL DEFAULT 0,
    run BIGINT NOT NULL DEFAULT 0,
    -- Runs since it was last queued.
    attempts BIGINT NOT NULL DEFAULT 0,
    stop BIGINT NOT NULL DEFAULT 0,
    -- 0 once its chunks and details have been given up.
    kept BIGINT NOT NULL DEFAULT 1,
    created_at BIGINT NOT NULL,
    queued_at BIGINT NOT NULL,
    started_at BIGINT,
    heartbeat_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX job_state ON job (state, project);
CREATE INDEX job_owner ON job (project, account, id);
CREATE INDEX job_expiry ON job (expires_at) WHERE expires_at IS NOT NULL;

-- Part 0 is a job's uploaded files, end to end. Any other is the file that the run of that number made.
CREATE TABLE job_chunk (
    job BIGINT NOT NULL,
    part BIGINT NOT NULL,
    place BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (job, part, place)
);
