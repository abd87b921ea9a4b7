//! The link picker: what it asks the server, what it lists, what a key takes, and how it looks.

pub mod answers;
pub mod names;
pub mod picker;
mod rows;
#[cfg(test)]
mod tests;
mod view;

use goldlens_model::Link;

use self::answers::Answers;
use crate::editor::Editor;
use crate::known_links::KnownLinks;

/// Where the picker's rows come from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub editor: &'a Editor,
    pub known: &'a KnownLinks,
    pub answers: &'a Answers,
}

/// The page about an entity, if it has one that is safe to open.
pub fn web_address(link: &Link) -> Option<String> {
    let address = link.expanded();
    (address.starts_with("https://") || address.starts_with("http://")).then(|| address.into_owned())
}
