//! What the formats that are made of JSON objects share.

mod groups;
mod marks;
mod open;
mod recognition;
mod values;
mod writing;

pub use self::groups::{Groups, key_of};
pub use self::marks::{Unread, add_arcs, details, id, name, offset, set_aside, span, words};
pub use self::open::Open;
pub use self::recognition::{is_opening, recognise};
pub use self::values::{Piece, Values};
pub use self::writing::{Details, arcs_between, span_ids, versions};

pub type Object = serde_json::Map<String, serde_json::Value>;

/// The first item of the list under `key`.
pub fn first_of<'a>(object: &'a Object, key: &str) -> Option<&'a serde_json::Value> {
    object.get(key)?.as_array()?.first()
}
