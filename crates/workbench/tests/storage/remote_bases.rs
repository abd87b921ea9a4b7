//! Knowledge bases on other machines.
