//! The workbench against a real database: a SQLite file or, when `GOLDLENS_TEST_POSTGRES` holds the URL of a
//! server, a new database on it. Every test has one of its own. The sample annotations are model-labelled.

mod database;
mod notation;
mod world;

mod main_path;
