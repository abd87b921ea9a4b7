//! The editor of zero anaphora. The cursor is on a predicate, or else looking for what its dropped word stands for.

mod actions;
mod disputes;
mod edits;
#[cfg(test)]
mod tests;
mod view;

use goldlens_drawing::Element;
use goldlens_drawing::zero_anaphora::{Target, add_antecedents};
use goldlens_model::{Annotation, Dispute, IndexedText, Offset, Range, Span};

use super::word_cursor::WordCursor;
use super::{Input, Tool};
use crate::editor::{Editor, Outcome};

/// Sejong and universal tags that make a word a predicate.
const PREDICATE_TAGS: [&str; 8] = ["VV", "VA", "VCP", "VCN", "XSV", "XSA", "VERB", "AUX"];
/// Code points of the context that are in view at first, and that each step back adds.
const REACH: i32 = 300;

pub struct ZeroAnaphoraTool {
    /// The context before the sentence, and the sentence.
    text: String,
    origin: Offset,
    cursor: WordCursor,
    /// The word of the sentence that is being worked on.
    word: Range,
    predicates: Vec<Range>,
    /// The place, among the kinds of dropped word, of the one that keys act on.
    kind: usize,
    pointing: Option<Pointing>,
    /// Antecedents keep their keys, so this is in the order in which they were first used.
    used: Vec<Range>,
    reach: i32,
    /// Whether the last key was an Enter that the tool used.
    has_entered: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointing {
    BySelecting,
    /// From the predicate, to the one word on which the pointer is let go.
    ByDragging,
}

impl ZeroAnaphoraTool {
    pub fn new(editor: &Editor) -> Self {
        let task = &editor.task;
        let before = if editor.schema.context_spans { task.context.before.as_str() } else { "" };
        let (text, origin) = (format!("{before}{}", task.text), -Offset::end_of(before));
        let mut predicates = Vec::new();
        for word in task.words(&Annotation::default()) {
            let is_predicate =
                word.segments.iter().any(|segment| PREDICATE_TAGS.contains(&segment.tag.as_str()));
            predicates.extend((is_predicate && !predicates.contains(&word.range)).then_some(word.range));
        }
        let mut tool = ZeroAnaphoraTool {
            cursor: WordCursor::new(&text, origin, &[&task.context.tokens[..], &task.tokens].concat()),
            word: Range::default(),
            kind: 0,
            pointing: None,
            used: edits::recalled(task, origin),
            reach: REACH,
            has_entered: false,
            text,
            origin,
            predicates,
        };
        tool.go_to(editor, tool.predicates.first().copied().unwrap_or_default());
        tool
    }

    fn text(&self) -> IndexedText<'_> {
        IndexedText::starting_at(&self.text, self.origin)
    }

    /// The word of the sentence that something dropped at `at` belongs to.
    fn word_at(&self, at: Offset) -> Range {
        let mut words = self.cursor.words.iter().copied();
        let last = words.clone().next_back().unwrap_or_default();
        words.find(|word| word.end > at.max(Offset::ZERO)).unwrap_or(last)
    }

    fn kind<'a>(&self, editor: &'a Editor) -> &'a str {
        let kinds = kinds(editor);
        kinds.get(self.kind).or(kinds.first()).copied().unwrap_or_default()
    }

    /// The dropped word of the kind in use at the cursor's word.
    fn dropped(&self, editor: &Editor) -> Option<usize> {
        let kind = self.kind(editor);
        editor.spans().iter().position(|span| self.is_here(span) && span.label == kind)
    }

    fn is_here(&self, span: &Span) -> bool {
        span.range().is_empty() && self.word_at(span.start) == self.word
    }

    fn use_kind(&mut self, editor: &Editor, label: &str) {
        self.kind = kinds(editor).iter().position(|&kind| kind == label).unwrap_or(self.kind);
    }

    fn antecedents(&self, editor: &Editor) -> Vec<Range> {
        let mut antecedents = self.used.clone();
        add_antecedents(&mut antecedents, editor.annotation());
        antecedents
    }

    /// What the digits stand for, from 1.
    fn offers(&self, editor: &Editor) -> Vec<Target> {
        let referents = editor.schema.referents.iter().cloned().map(Target::Referent);
        referents.chain(self.antecedents(editor).into_iter().map(Target::Words)).collect()
    }

    fn describe_word(&self, editor: &Editor) -> String {
        let text = self.text();
        let mut said = text.slice(self.word).unwrap_or_default().to_string();
        for span in editor.spans().iter().filter(|span| self.is_here(span)) {
            let name = Target::from(span, editor.annotation()).map(|target| target.name(&text));
            said += &format!(", dropped {}: {}", span.label, name.as_deref().unwrap_or("not said"));
        }
        said
    }
}

/// The labels of dropped words.
fn kinds(editor: &Editor) -> Vec<&str> {
    let labels = editor.schema.usable_labels().map(|label| &label.name);
    labels.filter(|name| editor.schema.constraints.one_arc_from.contains(name)).map(String::as_str).collect()
}

impl Tool for ZeroAnaphoraTool {
    fn draw(&self, editor: &Editor) -> Element {
        self.view(editor)
    }

    fn draw_side(&self, editor: &Editor) -> Option<Element> {
        Some(self.side(editor))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let is_enter = matches!(input, Input::Key(press) if press.name() == "Enter");
        self.used = self.antecedents(editor);
        let outcome = self.respond(editor, input);
        let is_doubled = std::mem::replace(&mut self.has_entered, is_enter && outcome.is_some()) && is_enter;
        outcome.or_else(|| is_doubled.then(|| Err("Press Enter once more to submit.".into())))
    }

    fn before_submitting(&mut self, _: &mut Editor) -> Result<(), String> {
        self.pointing.map_or(Ok(()), |_| Err("Choose the antecedent first, or cancel.".into()))
    }

    fn place(&self, _: &Editor) -> Option<Range> {
        Some(self.word).filter(|word| !word.is_empty())
    }

    fn go_to(&mut self, _: &Editor, range: Range) {
        (self.word, self.pointing, self.reach) = (self.word_at(range.start), None, REACH);
        self.cursor.select(self.word);
    }

    fn show_dispute(&mut self, editor: &Editor, dispute: &Dispute) {
        self.use_kind(editor, disputes::kind(editor, dispute));
        self.go_to(editor, dispute.range);
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        self.show_dispute(editor, editor.dispute().ok_or("")?);
        self.begin_pointing(editor)
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        self.ask(editor, dispute)
    }

    fn describe(&self, _: &Editor, _: &Dispute, option: &Annotation) -> String {
        self.describe_option(option)
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        ("Dropped words", KEYS)
    }
}

const KEYS: &[(&str, &str)] = &[
    ("← → ↑ ↓", "Move by word or line"),
    ("V Shift+V", "Next or previous predicate"),
    ("M Shift+M", "Next or previous dropped word"),
    ("1…9", "Insert it here, standing for what has that number"),
    ("Space", "Insert it here and look for its antecedent; then take the selected words"),
    ("Ctrl+← Ctrl+→", "Look by sentence"),
    ("Shift+← Shift+→", "Select a word more or less"),
    ("Alt+← Alt+→", "Select a character more or less"),
    ("Esc", "Stop looking"),
    ("T", "Another kind of dropped word"),
    ("Delete", "Remove the dropped word"),
];
