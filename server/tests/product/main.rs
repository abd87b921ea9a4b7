//! Tests of the real binary, through its commands and over HTTP. They use SQLite, or scratch databases on the
//! PostgreSQL server that `GOLDLENS_TEST_POSTGRES` names.

mod access;
mod agree;
mod checking;
mod commands;
mod corpus;
mod demo;
mod durability;
mod jobs;
mod knowledge_files;
mod link;
mod releases;
mod runs;
mod score;
mod scores;
mod services;
mod shaping;
mod training;
mod transfer;
mod treebanks;
mod upgrading;
mod validating;
mod work_loop;
mod world;
