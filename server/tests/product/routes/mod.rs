//! Tests that call every route. `rules.txt` says who may call each, and `things.txt` makes what the calls need.

mod blindness;
mod calls;
mod markup;
mod roles;
mod stage;
mod table;
