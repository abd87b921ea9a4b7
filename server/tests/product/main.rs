//! Tests of the real binary, through its commands and over HTTP. They use SQLite, or scratch databases on the
//! PostgreSQL server that `GOLDLENS_TEST_POSTGRES` names.

mod access;
mod agree;
mod backups;
mod checking;
mod cluster;
mod commands;
mod corpus;
mod credentials;
mod demo;
mod durability;
mod full_disk;
mod jobs;
mod knowledge_files;
mod limits;
mod link;
mod operating;
mod releases;
mod routes;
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
