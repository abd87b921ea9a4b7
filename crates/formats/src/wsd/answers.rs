//! What the key says of a document: its senses and, in Task 13's form, its links to Wikipedia.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::{LEMMA, OTHER_SENSES, POS, SENSE};
use goldlens_model::{Annotation, Link};

use super::{WIKIPEDIA, WORDNET};
use crate::losses::Losses;
use crate::token_grid::{Extent, TokenGrid};

#[derive(Default)]
pub(super) struct Answer<'a> {
    pub senses: Vec<String>,
    pub lemma: Option<&'a str>,
    pub pos: Option<&'a str>,
}

pub(super) type Answers<'a> = BTreeMap<Extent, Answer<'a>>;

/// Only Task 13's form has answers that overlap.
pub(super) fn of_senses<'a>(
    grid: &TokenGrid,
    annotation: &'a Annotation,
    is_task_13: bool,
    losses: &mut Losses,
) -> Answers<'a> {
    let mut placed: Vec<_> =
        annotation.spans.iter().filter_map(|span| Some((grid.extent(span, losses)?, span))).collect();
    placed.sort_by_key(|(_, span)| (span.range().reading_order(), span.morpheme));
    let all = placed.len();
    placed.dedup_by(|later, kept| later.0 == kept.0 || !is_task_13 && later.0.0 <= kept.0.1);
    losses.add("leaves out a sense on words that have another", all - placed.len());
    losses.add("cannot hold arcs or chains", annotation.arcs.len() + annotation.chains.len());
    let mut answers = Answers::new();
    for (extent, span) in placed {
        let first = span.feature(SENSE).map(str::trim).filter(|sense| !sense.is_empty());
        let has_spaces = first.is_some_and(|sense| sense.contains(char::is_whitespace));
        losses.add("writes _ for the white space in the id of a sense", has_spaces.into());
        losses.add("has no answer for a span without a sense", first.is_none().into());
        let has_others =
            span.features.keys().any(|name| ![SENSE, OTHER_SENSES, LEMMA, POS].contains(&name.as_str()));
        losses.add(
            "cannot hold the link or further features of a sense",
            (has_others || span.link.is_some()).into(),
        );
        let (lemma, pos) = (span.feature(LEMMA), span.feature(POS));
        losses.add(
            "cannot hold the lemma of a phrase",
            (is_task_13 && extent.0 != extent.1 && lemma.or(pos).is_some()).into(),
        );
        let senses = first
            .into_iter()
            .chain(span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace())
            .map(|sense| {
                let is_key = sense
                    .split_once('%')
                    .is_some_and(|(lemma, rest)| !lemma.contains(':') && rest.contains(':'));
                [if is_task_13 && is_key { WORDNET } else { "" }, &sense.replace(char::is_whitespace, "_")]
                    .concat()
            });
        answers.insert(extent, Answer { senses: senses.collect(), lemma, pos });
    }
    answers
}

/// Where the senses name no page already.
pub(super) fn add_links(
    answers: &mut Answers,
    grid: &TokenGrid,
    annotation: &Annotation,
    losses: &mut Losses,
) {
    losses.add("cannot hold arcs or chains", annotation.arcs.len() + annotation.chains.len());
    for span in &annotation.spans {
        let titles: Vec<String> = span.link.iter().chain(&span.other_links).filter_map(page).collect();
        if titles.is_empty() {
            losses.add("leaves out a mention that links to no Wikipedia page", 1);
        } else if let Some(extent) = grid.extent(span, losses) {
            let senses = &mut answers.entry(extent).or_default().senses;
            if !senses.iter().any(|sense| sense.starts_with(WIKIPEDIA)) {
                losses.add("holds only the Wikipedia pages of a mention, without its label or features", 1);
                senses.extend(titles);
            }
        }
    }
}

fn page(link: &Link) -> Option<String> {
    let is_page = link.resolved().contains("dbpedia.org/resource/");
    is_page.then(|| format!("{WIKIPEDIA}{}", link.short_name().replace(char::is_whitespace, "_")))
}
