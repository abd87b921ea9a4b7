-- One system's output for one layer. Its `state` is 'under_way', 'ready', 'discarded' while its rows are cleared
-- away in the background, or 'cleared'. The row stays, so that no id is reused. The counts include withdrawn documents.
CREATE TABLE run (
    id BIGINT PRIMARY KEY,
    layer BIGINT NOT NULL REFERENCES layer,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    granularity TEXT,
    state TEXT NOT NULL,
    documents BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    expected BIGINT,
    revision BIGINT NOT NULL DEFAULT 0,
    account BIGINT NOT NULL REFERENCES account,
    created_at BIGINT NOT NULL,
    -- Only while it is being imported: when that is taken to have died, unless it shows life before.
    expires_at BIGINT
);
CREATE INDEX run_name ON run (layer, name);
CREATE INDEX run_unsettled ON run (id) WHERE state = 'discarded' OR expires_at IS NOT NULL;

-- Either `body`, a layer as JSON with the system's own labels, or the `failure` that explains why there is none.
CREATE TABLE run_document (
    run BIGINT NOT NULL,
    document BIGINT NOT NULL,
    failure TEXT,
    body TEXT,
    PRIMARY KEY (run, document)
);
CREATE INDEX run_failure ON run_document (run, document) WHERE failure IS NOT NULL;
