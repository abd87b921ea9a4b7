CREATE TABLE document_kept (
    document BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    compressed BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (document, batch)
);
CREATE INDEX document_kept_batch ON document_kept (batch, document);
