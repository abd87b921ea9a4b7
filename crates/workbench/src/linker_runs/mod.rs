//! The linker's runs, and its web service.
