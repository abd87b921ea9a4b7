//! A sentence with its dropped words put back, each tied to what it stands for.

use goldlens_model::{Annotation, Arc, IndexedText, Offset, Range, Span};

use crate::prose::{Prose, surroundings};
use crate::{Element, Scene, element};

/// Code points shown on either side of an antecedent that lies before the sentence.
const AROUND: i32 = 50;
/// The style sheet has names for this many ends of ties.
const TIES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Words(Range),
    Referent(String),
}

impl Target {
    /// Where an arc of `annotation` ends.
    pub fn of(arc: &Arc, annotation: &Annotation) -> Target {
        annotation
            .span(&arc.to)
            .map_or_else(|| Target::Referent(arc.to.clone()), |to| Target::Words(to.range()))
    }

    /// What a dropped word stands for, if that has been said.
    pub fn from(dropped: &Span, annotation: &Annotation) -> Option<Target> {
        let arc = annotation.arcs.iter().find(|arc| dropped.id.as_ref() == Some(&arc.from))?;
        Some(Target::of(arc, annotation))
    }

    /// Long words are cut short.
    pub fn name(&self, text: &IndexedText) -> String {
        match self {
            Target::Referent(name) => name.clone(),
            Target::Words(range) => {
                let end = range.end.min(range.start + Offset(24));
                let words = text.slice(Range { end, ..*range }).unwrap_or("…");
                format!("{words}{}", if end < range.end { "…" } else { "" })
            }
        }
    }
}

/// What a picture leaves to the desk.
#[derive(Default)]
pub struct Setting<'a> {
    /// The antecedents, in the order of their numbers.
    pub antecedents: &'a [Range],
    pub first_number: usize,
    /// Stretches before the sentence to show as well.
    pub shown: Vec<Range>,
    /// The index of the dropped word under the cursor.
    pub current: Option<usize>,
    /// Where the options of a dispute are drawn in place of a dropped word that stands for nothing yet.
    pub replaced: Option<Range>,
    /// Whether dropped words and antecedents are named for the pointer.
    pub is_named: bool,
}

/// Adds those of the annotation's antecedents that are not yet among `known`.
pub fn add_antecedents(known: &mut Vec<Range>, annotation: &Annotation) {
    for range in annotation.spans.iter().map(Span::range).filter(|range| !range.is_empty()) {
        known.extend((!known.contains(&range)).then_some(range));
    }
}

/// A word that is put back, with its kind where the layer has several.
pub fn insertion(class: &str, kind: Option<&str>, stands_for: &str) -> Element {
    let sign = element("span", "kind").text(&kind.map_or("∅".into(), |kind| format!("∅ {kind}")));
    element("span", "dropped").class_if(true, class).child(sign).child(element("bdi", "").text(stands_for))
}

pub fn draw(scene: &Scene, mut prose: Prose, setting: Setting) -> Element {
    let Setting { antecedents, first_number, mut shown, current, replaced, is_named } = setting;
    let place = |range| antecedents.iter().position(|&known| known == range).unwrap_or(0);
    let hue = |place: usize| format!("hue-{}", place % 8);
    let number = |place: usize| element("span", "run-tag filled").text(&(first_number + place).to_string());
    let has_kinds = scene.schema.constraints.one_arc_from.len() > 1;
    let mut ties = Vec::new();
    for (index, span) in scene.annotation.spans.iter().enumerate() {
        let range = span.range();
        if !range.is_empty() {
            let place = place(range);
            let mut tag = number(place).class_if(place < TIES, &format!("tie-end to-{place}"));
            if is_named {
                tag = tag.set("data-name", &format!("offer {}", first_number + place));
            }
            let stress = if scene.stressed.contains(&range) { " stressed" } else { "" };
            prose.mark(range, &format!("antecedent {}{stress}", hue(place)), Some(tag));
            shown.push(surroundings(scene.text, range, AROUND));
            continue;
        }
        let target = Target::from(span, scene.annotation);
        if target.is_none() && replaced == Some(range) {
            continue;
        }
        let name = target.as_ref().map_or("?".into(), |target| target.name(scene.text));
        let kind = has_kinds.then_some(span.label.as_str());
        let mut word = match target {
            Some(Target::Words(antecedent)) => {
                let (place, from) = (place(antecedent), format!("from-{}", ties.len()));
                let is_tied = place < TIES && ties.len() < TIES;
                let tie = element("span", &format!("tie {from} to-{place} {}", hue(place)));
                let lines = ["rise", "reach", "fall"].map(|line| element("i", line));
                ties.extend(
                    is_tied.then(|| tie.class_if(current == Some(index), "current").children(lines.into())),
                );
                insertion(&hue(place), kind, &name).class_if(is_tied, &from).child(number(place))
            }
            _ => insertion("hue-8 outside", kind, &name),
        };
        if is_named {
            word = word.set("data-name", &format!("dropped {index}"));
        }
        let is_stressed = scene.stressed.iter().any(|stressed| stressed.start == range.start);
        prose.mark(
            range,
            "",
            Some(word.class_if(current == Some(index), "current").class_if(is_stressed, "stressed")),
        );
    }
    let mut blocks = stretches(shown, scene.range.start);
    blocks.push(scene.range);
    let mut drawn = Vec::new();
    for (index, paragraph) in prose.draw(&blocks).into_iter().enumerate() {
        let follows_on = index.checked_sub(1).map_or(scene.text.range().start, |last| blocks[last].end);
        let class = if index + 1 == blocks.len() { "sentence" } else { "earlier" };
        drawn.push(paragraph.class_if(true, class).class_if(blocks[index].start > follows_on, "after-gap"));
    }
    element("div", "running zero-anaphora").set("dir", &scene.direction()).children(drawn).children(ties)
}

/// What the ranges cover before `limit`, in order.
fn stretches(ranges: Vec<Range>, limit: Offset) -> Vec<Range> {
    let mut joined: Vec<Range> = Vec::new();
    for range in ranges.into_iter().filter(|range| range.start < limit) {
        let mut range = Range { end: range.end.min(limit), ..range };
        joined.retain(|other| {
            let is_apart = other.end < range.start || range.end < other.start;
            range = if is_apart { range } else { range.union(*other) };
            is_apart
        });
        joined.insert(joined.iter().take_while(|other| other.start < range.start).count(), range);
    }
    joined
}

pub fn picture(scene: &Scene) -> Element {
    let (mut prose, mut antecedents) = (Prose::new(scene.text), Vec::new());
    add_antecedents(&mut antecedents, scene.annotation);
    for &range in scene.stressed.iter().filter(|range| !antecedents.contains(range)) {
        prose.mark(range, "stressed", None);
    }
    draw(scene, prose, Setting { antecedents: &antecedents, first_number: 1, ..Setting::default() })
}

#[cfg(test)]
mod tests {
    use goldlens_model::Schema;

    use super::*;

    #[test]
    fn a_far_antecedent_is_shown_in_its_own_words_and_the_text_between_is_left_out() {
        let before = format!("철수가 왔다. {}", "비가 온다. ".repeat(100));
        let (whole, start) = (format!("{before}먹고 잤다."), -Offset::end_of(&before));
        let mut annotation = Annotation::default();
        let name = annotation.intern(Span::new(Range::new(0, 2).shifted(start), "antecedent"));
        for (at, to) in [(0, name), (3, "speaker".into())] {
            let from = annotation.intern(Span::new(Range::new(at, at), "subject"));
            annotation.arcs.push(Arc { from, to, label: "refers-to".into() });
        }
        let scene = Scene {
            schema: &Schema::preset("zero-anaphora").unwrap(),
            text: &IndexedText::starting_at(&whole, start),
            range: Range::new(0, 6),
            words: &[],
            annotation: &annotation,
            stressed: &[],
        };
        let picture = scene.picture();
        let earlier = picture.with_class("earlier")[0].text_content();
        assert!(earlier.starts_with("철수1가 왔다.") && earlier.chars().count() < 60, "{earlier}");
        assert_eq!(picture.with_class("after-gap")[0].text_content(), "∅철수1먹고 ∅speaker잤다.");
        assert_eq!(picture.with_class("tie").len(), 1);
    }
}
