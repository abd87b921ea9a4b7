//! The workbench against a real database: a SQLite file or, when `GOLDLENS_TEST_POSTGRES` holds the URL of a
//! server, a new database on it. Every test has one of its own. The sample annotations are model-labelled.
//! `GOLDLENS_TEST_SEEDS` sets how many runs the simulation makes.

mod database;
mod invariants;
mod notation;
mod world;

mod access;
mod accounts;
mod activity;
mod added_layers;
mod agreement;
mod assignment;
mod bases;
mod blindness;
mod concurrency;
mod defining;
mod documents;
mod doubts;
mod export;
mod guidelines;
mod import;
mod inbox;
mod interventions;
mod jobs;
mod kinds;
mod knowledge;
mod labels;
mod leases;
mod lenses;
mod link_audit;
mod linker_runs;
mod linking;
mod main_path;
mod mending;
mod models;
mod nil_clusters;
mod offsets;
mod releases;
mod remote_bases;
mod reviews;
mod runs;
mod scores;
mod search;
mod services;
mod shaping;
mod simulation;
mod submissions;
mod suggestions;
mod test_units;
mod validating;
mod versions;
