//! The editors of the linguistic layers. A tool has a cursor, turns input into edits, and draws the work as plain
//! data. Saving, undo, suggestions and the walk through disputes are the desk's, and the same for all.

mod coreference;
mod dependencies;
mod label_picker;
mod morphology;
mod roles;
mod senses;
mod word_cursor;
mod word_row;
mod wordwise;
mod zero_anaphora;

use goldlens_drawing::Element;
use goldlens_model::{Annotation, Dispute, Entry, LayerKind, Link, Range};

use crate::editor::{Editor, Outcome};
use crate::keys::Press;

/// The work changes under a tool, by undo or a decision, so a tool keeps places and never span ids or indices.
///
/// These attributes in a drawing mean something to the desk:
/// - `data-name`: a click on the element, or a drag from or to it, is reported under this name.
/// - `data-follow`: the first such element is scrolled into view after a key.
/// - `data-field`: this `<input>` has the focus, and holds its `value`. When the attribute changes, its text is
///   selected, or the caret goes to the end if it also has `data-append`.
pub trait Tool {
    fn draw(&self, editor: &Editor) -> Element;

    /// What stands beside the text.
    fn draw_side(&self, editor: &Editor) -> Option<Element>;

    /// `None` leaves a key to the field that has the focus, or else to the desk.
    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome>;

    /// How many words it would hold a submission back for.
    fn unanswered(&self, _: &Editor) -> usize {
        0
    }

    /// Asked once nothing is left to decide. It may hold the submission back, and says why.
    fn before_submitting(&mut self, _: &mut Editor) -> Result<(), String> {
        Ok(())
    }

    /// The words under the cursor, which a question or a note is about.
    fn place(&self, editor: &Editor) -> Option<Range>;

    /// Moves the cursor there, and closes any field, so that the desk's keys work.
    fn go_to(&mut self, editor: &Editor, range: Range);

    /// The same for the dispute that has come on show.
    fn show_dispute(&mut self, editor: &Editor, dispute: &Dispute) {
        self.go_to(editor, dispute.range);
    }

    /// Starts the judge's own answer to the dispute on show.
    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome;

    /// Such as "Which head?".
    fn question(&self, editor: &Editor, dispute: &Dispute) -> String;

    /// What one of the dispute's options says, in a line that is also read aloud.
    fn describe(&self, editor: &Editor, dispute: &Dispute, option: &Annotation) -> String;

    /// A heading, and keys with what they do.
    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]);

    /// A lemma to look up in the layer's inventory. The answer comes as `Input::Entries`.
    fn wanted_lemma(&self) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Its `right_to_left` is not set: the tool knows how it has laid the words out.
    Key(Press<'a>),
    /// What the field holds now.
    Typed(&'a str),
    Click {
        name: &'a str,
        shift: bool,
    },
    /// The pointer is held, and has come to another name. In `Prose`, ↑ and ↓ come as a drag within the word that
    /// they reach, and with Shift as one from nothing.
    Drag {
        from: &'a str,
        to: &'a str,
    },
    /// It is let go. `to` is empty where that is on nothing.
    Drop {
        from: &'a str,
        to: &'a str,
    },
    /// The link picker's answer to `Editor::to_link`. `None` takes the link away.
    Link {
        spans: &'a [usize],
        link: Option<&'a Link>,
    },
    /// `None` where the server could not be asked.
    Entries {
        lemma: &'a str,
        found: Option<&'a [Entry]>,
    },
}

/// The tools that go word by word.
pub fn open_for_words(editor: &Editor) -> Option<Box<dyn Tool>> {
    Some(match editor.schema.kind {
        LayerKind::Dependencies => Box::new(dependencies::DependenciesTool::new(editor)),
        LayerKind::Morphology => Box::new(morphology::MorphologyTool::new(editor)),
        LayerKind::Roles => Box::new(roles::RolesTool::new(editor)),
        LayerKind::Senses => Box::new(senses::SensesTool::new(editor)),
        _ => return None,
    })
}

/// The tools that work in running text.
pub fn open_for_anaphora(editor: &Editor) -> Option<Box<dyn Tool>> {
    Some(match editor.schema.kind {
        LayerKind::Coreference => Box::new(coreference::CoreferenceTool::new(editor)),
        LayerKind::ZeroAnaphora => Box::new(zero_anaphora::ZeroAnaphoraTool::new(editor)),
        _ => return None,
    })
}
