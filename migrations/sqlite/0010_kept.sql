-- What a document's files held that no layer does: JSON from format to text, under zlib where it is `compressed`.
-- For each format, the latest released batch stands.
CREATE TABLE document_kept (
    document INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    compressed INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (document, batch)
);
CREATE INDEX document_kept_batch ON document_kept (batch, document);
