//! Readers, writers and the checker.

mod brat;
mod checking;
mod iob;
mod nif;
mod pages;
mod reading;
mod tables;
mod tac;
mod webanno;
mod writing;
