-- An outside system that an administrator has registered. A removed one keeps only its id.
CREATE TABLE service (
    id INTEGER PRIMARY KEY,
    name TEXT UNIQUE,
    settings TEXT,
    credentials TEXT,
    changed_at INTEGER NOT NULL
);

-- How a run is filled by a service. `basis` is what of the service's settings shapes its answers, and `job` is the
-- latest to work on the run.
CREATE TABLE service_call (
    run INTEGER PRIMARY KEY REFERENCES run,
    layer INTEGER NOT NULL REFERENCES layer,
    service INTEGER NOT NULL REFERENCES service,
    request TEXT NOT NULL,
    basis TEXT NOT NULL,
    job INTEGER NOT NULL REFERENCES job
);
CREATE INDEX service_call_layer ON service_call (layer);
CREATE INDEX service_call_job ON service_call (job);
