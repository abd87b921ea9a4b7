//! Text, links, schemas and what makes an annotation valid.

mod curation;
mod links;
mod schema;
mod structures;
mod text;
mod validation;
