//! Pictures of annotations, one module for each kind of layer. The desk adds its cursor to them, and pages show
//! them as they are. This crate does no I/O and builds for wasm.

pub mod arcs;
pub mod coreference;
pub mod dependencies;
pub mod morphology;
mod node;
pub mod prose;
pub mod relations;
pub mod roles;
pub mod senses;
pub mod zero_anaphora;

use goldlens_model::{Annotation, IndexedText, LayerKind, Range, Schema, Word};
pub use node::{Element, Node, element};

/// An annotation with its text. All offsets count alike, from wherever `text` says.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub schema: &'a Schema,
    /// The stretch to draw, and any context that spans lie in.
    pub text: &'a IndexedText<'a>,
    /// The stretch to draw.
    pub range: Range,
    /// Its words.
    pub words: &'a [Word],
    pub annotation: &'a Annotation,
    /// Words to point out, as where versions differ or a search has hit.
    pub stressed: &'a [Range],
}

impl Scene<'_> {
    /// The annotation in its layer's own view, for looking at.
    pub fn picture(&self) -> Element {
        match self.schema.kind {
            LayerKind::Morphology => morphology::picture(self),
            LayerKind::Senses => senses::picture(self),
            LayerKind::ZeroAnaphora => zero_anaphora::picture(self),
            LayerKind::Coreference => coreference::picture(self),
            LayerKind::Dependencies => dependencies::picture(self),
            LayerKind::Roles => roles::picture(self),
            LayerKind::Entities => relations::picture(self),
        }
    }

    pub fn slice(&self, range: Range) -> &str {
        self.text.slice(range).unwrap_or_default()
    }

    pub fn is_stressed(&self, range: Range) -> bool {
        self.stressed.iter().any(|stressed| stressed.overlaps(range) || *stressed == range)
    }

    pub fn is_right_to_left(&self) -> bool {
        runs_right_to_left(self.slice(self.range))
    }

    /// The value for a `dir` attribute.
    pub fn direction(&self) -> &'static str {
        if self.is_right_to_left() { "rtl" } else { "ltr" }
    }
}

/// Whether most of its letters are of a script that is written from right to left.
pub fn runs_right_to_left(text: &str) -> bool {
    let letters = text.chars().filter(|letter| letter.is_alphabetic());
    letters.map(|letter| if is_right_to_left(letter) { 1 } else { -1 }).sum::<i32>() > 0
}

pub fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}
