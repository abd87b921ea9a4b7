//! What systems have made of the documents.
