//! Mentions in running text, each with the number and the colour of its chain.

use std::collections::BTreeMap;

use goldlens_model::{Annotation, Range, Span};

use crate::prose::Prose;
use crate::{Element, Scene, element};

/// The mentions of an annotation by what they refer to.
#[derive(Clone, Debug, Default)]
pub struct Chains {
    /// In the order of their first mentions. A mention that is in no chain is one of its own here.
    pub all: Vec<NumberedChain>,
    /// For each span, its place in `all`.
    pub of_span: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct NumberedChain {
    /// 0 until it has one.
    pub number: usize,
    /// Indices of spans, in order.
    pub members: Vec<usize>,
}

impl Chains {
    pub fn of(annotation: &Annotation) -> Chains {
        let mut listed: BTreeMap<&String, usize> = BTreeMap::new();
        for (index, chain) in annotation.chains.iter().enumerate() {
            listed.extend(chain.spans.iter().map(|id| (id, index)));
        }
        let (mut chains, mut places) = (Chains::default(), vec![None; annotation.chains.len()]);
        for (index, span) in annotation.spans.iter().enumerate() {
            let next = chains.all.len();
            let chain = span.id.as_ref().and_then(|id| listed.get(id));
            let place = chain.map_or(next, |&chain| *places[chain].get_or_insert(next));
            if place == next {
                chains.all.push(NumberedChain::default());
            }
            chains.all[place].members.push(index);
            chains.of_span.push(place);
        }
        chains
    }

    /// Gives the lowest free numbers to those that have none, and to lone mentions last.
    pub fn number_the_rest(&mut self) {
        let mut is_taken = vec![false; self.all.len() + 1];
        for chain in &self.all {
            is_taken.get_mut(chain.number).into_iter().for_each(|is_taken| *is_taken = true);
        }
        let mut free = (1..is_taken.len()).filter(|&number| !is_taken[number]);
        for is_lone in [false, true] {
            for chain in self.all.iter_mut().filter(|chain| chain.number == 0 && chain.is_lone() == is_lone) {
                chain.number = free.next().unwrap_or_default();
            }
        }
    }

    pub fn around(&self, span: usize) -> &NumberedChain {
        &self.all[self.of_span[span]]
    }

    pub fn numbered(&self, number: usize) -> Option<&NumberedChain> {
        self.all.iter().find(|chain| chain.number == number)
    }
}

impl NumberedChain {
    pub fn is_lone(&self) -> bool {
        self.members.len() == 1
    }

    /// The class of its colour. Grey is for lone mentions.
    pub fn hue(&self) -> &'static str {
        const HUES: [&str; 11] = [
            "hue-11", "hue-0", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5", "hue-6", "hue-7", "hue-9",
            "hue-10",
        ];
        if self.is_lone() { "hue-8 lone" } else { HUES[self.number % HUES.len()] }
    }

    pub fn tag(&self) -> Element {
        element("span", "run-tag").text(&self.number.to_string())
    }
}

/// Marks a mention, in each of its fragments. An empty one is drawn as ∅.
pub fn mark_mention(prose: &mut Prose, span: &Span, class: &str, tag: Element) {
    if span.range().is_empty() {
        let zero = element("span", class).class_if(true, "run opens closes zero");
        return prose.mark(span.range(), "", Some(zero.text("∅").child(tag)));
    }
    let count = span.fragments.len();
    for (index, &fragment) in span.fragments.iter().enumerate() {
        prose.mark(fragment, class, Some(tag.clone().text(&format!(" {}/{count}", index + 1))));
    }
    if count == 0 {
        prose.mark(span.range(), class, Some(tag));
    }
}

/// A mention's type and link, as far as it has them.
pub fn facts(span: &Span) -> String {
    let link = span.link.as_ref().map(|link| format!(", linked to {}", link.short_name()));
    format!("{}{}", span.label, link.unwrap_or_default())
}

pub fn picture(scene: &Scene) -> Element {
    let (mut prose, mut chains) = (Prose::new(scene.text), Chains::of(scene.annotation));
    chains.number_the_rest();
    let spans = &scene.annotation.spans;
    let is_marked = |range: &Range| spans.iter().any(|span| span.range() == *range);
    scene.stressed.iter().filter(|range| !is_marked(range)).for_each(|&at| prose.mark(at, "stressed", None));
    for (index, span) in spans.iter().enumerate() {
        let chain = chains.around(index);
        let tag = if chain.is_lone() { element("span", "run-tag").text("·") } else { chain.tag() };
        let stress = if scene.stressed.contains(&span.range()) { " stressed" } else { "" };
        mark_mention(&mut prose, span, &format!("{}{stress}", chain.hue()), tag.set("title", &facts(span)));
    }
    element("div", "running coreference").set("dir", &scene.direction()).children(prose.draw(&[scene.range]))
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Chain, IndexedText, Schema};

    use super::*;

    #[test]
    fn a_picture_numbers_chains_and_shows_fragments_and_empty_mentions() {
        let mention = |id: &str, start, end| Span {
            id: Some(id.into()),
            ..Span::new(Range::new(start, end), "mention")
        };
        let fragments = vec![Range::new(8, 13), Range::new(20, 24)];
        let spans = vec![mention("a", 0, 3), Span { fragments, ..mention("b", 8, 24) }, mention("c", 26, 26)];
        let chains = vec![Chain { spans: vec!["c".into(), "b".into()] }];
        let text = IndexedText::new("Ann saw a man today, Bob; left");
        let scene = Scene {
            schema: &Schema::preset("coreference").unwrap(),
            text: &text,
            range: text.range(),
            words: &[],
            annotation: &Annotation { spans, chains, arcs: Vec::new() },
            stressed: &[Range::new(0, 3)],
        };
        assert_eq!(scene.picture().text_content(), "Ann· saw a man1 1/2 today, Bob1 2/2; ∅1left");
        assert_eq!(scene.picture().with_class("stressed")[0].text_content(), "Ann·");
    }
}
