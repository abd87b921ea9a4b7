//! Keeps the parts of a drawing that have not changed, so that a key costs little in a long document.

use std::cell::RefCell;
use std::sync::Arc;

use goldlens_drawing::{Element, Node};

/// All that a part's looks depend on.
pub type Stamp = Vec<i32>;
type Part = (Stamp, Arc<Element>);

#[derive(Default)]
pub struct Memo(RefCell<Vec<Option<Part>>>);

impl Memo {
    /// The part with this number, which is drawn again only if its stamp has changed.
    pub fn part(&self, number: usize, stamp: Stamp, draw: &dyn Fn() -> Element) -> Node {
        let mut parts = self.0.borrow_mut();
        while parts.len() <= number {
            parts.push(None);
        }
        parts[number].take_if(|(old, _)| *old != stamp);
        Node::Kept(parts[number].get_or_insert_with(|| (stamp, Arc::new(draw()))).1.clone())
    }
}
