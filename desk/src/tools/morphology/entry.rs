//! The field: what it holds, how that is completed, and taking it into the work.

use goldlens_drawing::morphology::spans_on;
use goldlens_model::vocabulary::{FEATS, FORM, MORPHEMES};
use goldlens_model::{FeatureKind, FeatureSpec, Span};

use super::analyses::{self, build, prefers_universal};
use super::notation::{Notation, line, says};
use super::{MorphologyTool, Slot, Typing};
use crate::editor::{Editor, Outcome};

const COMPLETIONS: usize = 8;

/// The field at one moment.
pub struct Entry<'a> {
    pub text: String,
    pub is_typed: bool,
    pub offers: Vec<Vec<Span>>,
    /// The token's spans if it is taken, or why it cannot be.
    pub spans: Result<Vec<Span>, String>,
    pub completions: Vec<&'a String>,
    /// The bytes of `text` that a completion replaces.
    pub tag: Option<std::ops::Range<usize>>,
    /// Whether they already name a tag.
    pub is_complete: bool,
}

impl MorphologyTool {
    /// The other features of the token's words.
    pub(super) fn slots(&self, editor: &Editor) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (part, span) in spans_on(editor.spans(), self.token).iter().enumerate() {
            for (feature, spec) in editor.schema.features.iter().enumerate() {
                if analyses::takes(span, spec) {
                    slots.push(Slot::Feature { part, feature });
                }
            }
        }
        slots
    }

    pub(super) fn spec<'a>(&self, editor: &'a Editor) -> Option<&'a FeatureSpec> {
        match self.slot {
            Slot::Segments => editor.schema.feature(MORPHEMES),
            Slot::Feature { feature, .. } => editor.schema.features.get(feature),
        }
    }

    pub(super) fn typed(&self) -> Option<&str> {
        let here = self.typings.iter().find(|typing| (typing.token, typing.slot) == (self.token, self.slot));
        here.map(|typing| typing.text.as_str())
    }

    pub(super) fn set_typed(&mut self, text: Option<&str>) {
        let (token, slot) = (self.token, self.slot);
        self.typings.retain(|typing| (typing.token, typing.slot) != (token, slot));
        self.typings.extend(text.map(|text| Typing { token, slot, text: text.into() }));
        (self.highlighted, self.fault) = (0, String::new());
    }

    pub(super) fn entry<'a>(&self, editor: &'a Editor) -> Entry<'a> {
        let (surface, own) = (editor.passage.text(self.token), spans_on(editor.spans(), self.token));
        let (spec, typed) = (self.spec(editor), self.typed());
        let tags: &'a [String] = spec.map_or(&[], |spec| &spec.tags);
        let (notation, mut offers) = (Notation { tags, surface: &surface }, Vec::new());
        let (text, spans, tag) = match (self.slot, spec) {
            (Slot::Feature { part, .. }, Some(spec)) => {
                let stored = own.get(part).and_then(|span| span.feature(&spec.name));
                let text = typed.or(stored).unwrap_or_default();
                let tag = (spec.kind == FeatureKind::Tag).then_some(0..text.len());
                (text.into(), with_feature(own, part, spec, text.trim(), &notation), tag)
            }
            _ => {
                offers = analyses::offers(editor, &self.tokens, self.token);
                let offered = offers.get(self.offer).map_or(&[][..], |spans| spans);
                let text = typed.map_or_else(|| notation.write(offered), String::from);
                let reading = notation.read(&text);
                let spans = reading.words.map(|words| {
                    // Another place's features come along only with its very segments.
                    let is_from_offer =
                        says(offered, &words) || editor.review.is_some() && !offered.is_empty();
                    build(self.token, words, if is_from_offer { offered } else { own })
                });
                let tag = reading.tag.or(text.is_empty().then_some(0..0));
                (text, spans, tag)
            }
        };
        let begun = tag.clone().map(|tag| &text[tag]);
        let is_complete = begun.is_none_or(|begun| notation.tag(begun).is_some());
        let mut completions = match begun.filter(|_| typed.is_some_and(|typed| !typed.is_empty())) {
            Some(begun) => Notation { tags, surface: "" }.completions(begun, prefers_universal(editor)),
            None => Vec::new(),
        };
        completions.truncate(COMPLETIONS);
        Entry { text, is_typed: typed.is_some(), offers, spans, completions, tag, is_complete }
    }

    /// Puts a tag where one is being typed, or after the form.
    pub(super) fn insert_tag(&mut self, editor: &Editor, tag: &str) {
        let entry = self.entry(editor);
        let (text, is_untouched) = (&entry.text, !entry.is_typed && self.slot == Slot::Segments);
        let has_slash = |at: &std::ops::Range<usize>| text[..at.start].ends_with('/');
        let is_begun = entry.completions.iter().any(|completion| *completion == tag);
        let is_place = |at: &_| has_slash(at) || is_begun || is_untouched || self.slot != Slot::Segments;
        self.set_typed(Some(&match entry.tag.clone().filter(is_place) {
            Some(at) => format!("{}{tag}{}", &text[..at.start], &text[at.end..]),
            None if text.is_empty() || text.ends_with(['+', ' ']) => format!("{text}{tag}"),
            None => format!("{text}/{tag}"),
        }));
    }

    /// Takes the highlighted completion, if that changes anything. After a bare slash it is only a guess.
    pub(super) fn complete(&mut self, editor: &Editor, may_guess: bool) -> Option<String> {
        let entry = self.entry(editor);
        let is_begun = may_guess || entry.tag.is_some_and(|tag| !tag.is_empty());
        let tag = entry.completions.get(self.highlighted);
        let tag = tag.filter(|_| self.highlighted > 0 || is_begun && !entry.is_complete)?;
        self.insert_tag(editor, tag);
        Some(tag.to_string())
    }

    /// A fault stays at the field, and is not repeated below.
    pub(super) fn take(&mut self, editor: &mut Editor) -> Outcome {
        let (token, Entry { text, spans, .. }) = (self.token, self.entry(editor));
        let taken = spans.and_then(|spans| put(editor, token, &spans).map(|()| spans));
        let spans = taken.map_err(|fault| {
            self.fault = fault;
            String::new()
        })?;
        self.set_typed(None);
        let surface = editor.passage.text(token);
        let said =
            format!("{surface}: {}. ", if self.slot == Slot::Segments { line(&spans, false) } else { text });
        analyses::remember(surface, &spans);
        Ok(said)
    }
}

pub fn put(editor: &mut Editor, token: goldlens_model::Range, spans: &[Span]) -> Result<(), String> {
    editor.edit(&|work| {
        work.spans.retain(|span| !span.range().overlaps(token));
        work.spans.extend_from_slice(spans);
    })
}

fn with_feature(
    own: &[Span],
    part: usize,
    spec: &FeatureSpec,
    typed: &str,
    notation: &Notation,
) -> Result<Vec<Span>, String> {
    let mut spans = own.to_vec();
    let span = spans.get_mut(part).ok_or("This word is gone. Press Esc, then Delete.")?;
    let value = match typed {
        "" if spec.name == FORM && span.morpheme.is_some() => return Err("This word needs its form.".into()),
        "" => typed,
        _ if spec.kind == FeatureKind::Tag => {
            notation.tag(typed).ok_or_else(|| format!("\"{typed}\" is not a tag for {}.", spec.name))?
        }
        _ if spec.name == FEATS && !typed.split('|').all(is_feature) => {
            return Err("Write features as Name=Value with capitals, and join them with |, as in Case=Nom|Number=Sing.".into());
        }
        _ => typed,
    };
    span.set_feature(&spec.name, value);
    Ok(spans)
}

/// As Universal Dependencies writes one.
fn is_feature(pair: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_uppercase() || first.is_ascii_digit())
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "[]".contains(letter))
    };
    pair.split_once('=').is_some_and(|(name, values)| is_word(name) && values.split(',').all(is_word))
}
