//! The finder, the labeller and the linker, trained and run in turn.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Annotation, Chain, Document, LayerKind, Range, Span, limits};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::edges::Edges;
use super::finder::Finder;
use super::labeller::Labeller;
use super::linker::{Lesson, Linker};
use super::mentions::{Mention, pronouns};
use super::passage::{Key, Passage, Phrase, common_forms};
use super::views::{Bases, Covered, lies_in, part};
use crate::linear::{Classes, best};
use crate::training::{Failure, Training};

/// A mention joins a chain whose probability is above this share of that of being new.
const CAUTION: f32 = 0.7;
/// For given mentions, where the linker has learnt to leave many a phrase alone that is none.
const CAUTION_WITHOUT_SINGLETONS: f32 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Resolver {
    common: Vec<Key>,
    pronouns: Vec<Key>,
    labels: Classes<String>,
    keeps_singletons: bool,
    finder: Finder,
    edges: Edges,
    labeller: Labeller,
    linker: Linker,
}

struct Gold<'a> {
    span: &'a Span,
    phrase: Phrase,
    /// A singleton has a number of its own.
    chain: usize,
    is_alone: bool,
}

/// The covered mentions, in reading order.
fn gold<'a>((document, ranges): &Covered<'a>, passage: &Passage) -> Vec<Gold<'a>> {
    let Annotation { spans, chains, .. } = &document.layers[LayerKind::Coreference.name()].annotation;
    let numbered = chains.iter().enumerate().filter(|(_, chain)| chain.spans.len() > 1);
    let chain_of: FxHashMap<&String, usize> =
        numbered.flat_map(|(number, chain)| chain.spans.iter().map(move |id| (id, number))).collect();
    let covered = spans.iter().enumerate().filter(|(_, span)| lies_in(ranges, span.range()));
    let mut gold: Vec<Gold> = covered
        .filter_map(|(at, span)| {
            let chain = span.id.as_ref().and_then(|id| chain_of.get(id).copied());
            let phrase = passage.phrase_at(span.range())?;
            Some(Gold { span, phrase, chain: chain.unwrap_or(chains.len() + at), is_alone: chain.is_none() })
        })
        .collect();
    gold.sort_by_key(|gold| gold.span.range().reading_order());
    gold
}

impl Gold<'_> {
    /// Only such are found.
    fn is_plain(&self) -> bool {
        !self.span.range().is_empty() && self.span.fragments.is_empty()
    }
}

/// The probability from which a phrase is taken for a mention. Where singletons are dropped, the linker weeds.
fn least_chance(keeps_singletons: bool) -> f32 {
    if keeps_singletons { 0.35 } else { 0.15 }
}

impl Resolver {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        covered: &[&Covered],
        bases: Bases,
    ) -> Result<Resolver, Failure> {
        let mut read = Vec::new();
        for covered in covered {
            training.report(shares.start)?;
            let passage = Passage::read(covered.0, &covered.1, bases);
            let gold = gold(covered, &passage);
            read.push((passage, gold));
        }
        let common = common_forms(read.iter().map(|(passage, _)| passage));
        read.iter_mut().for_each(|(passage, _)| passage.mark_common(&common));
        let all = || {
            let numbered = read.iter().enumerate();
            numbered
                .flat_map(|(number, (passage, gold))| gold.iter().map(move |gold| (number, passage, gold)))
        };
        let pronouns = pronouns(all().map(|(number, passage, it)| (passage, it.phrase, (number, it.chain))));
        let labels = Classes::of(all().map(|(.., gold)| gold.span.label.clone()), limits::LABELS);
        // A stray one is a slip, not a policy.
        let keeps_singletons = all().filter(|(.., gold)| gold.is_alone).count() * 50 > all().count();

        let plain = all().filter(|(.., gold)| gold.is_plain());
        let plain = plain.map(|(_, passage, gold)| (passage, gold.phrase, gold.span.range()));
        let edges = Edges::train(training, part(&shares, 0.0, 0.02), plain)?;
        let phrases: Vec<_> = (read.iter())
            .map(|(passage, gold)| {
                let mut phrases: Vec<_> =
                    gold.iter().filter(|it| it.is_plain()).map(|it| it.phrase).collect();
                phrases.sort_unstable();
                (passage, phrases)
            })
            .collect();
        let (finder, mistaken) =
            Finder::train(training, part(&shares, 0.02, 0.35), &phrases, least_chance(keeps_singletons))?;

        let mut lessons: Vec<Lesson> = (read.into_iter())
            .map(|(passage, gold)| {
                let mention = |gold: &Gold| Mention {
                    label: labels.number(&gold.span.label).unwrap_or(0),
                    ..Mention::new(&passage, gold.span.range(), gold.phrase, &pronouns)
                };
                let (mentions, chains) = gold.iter().map(|gold| (mention(gold), gold.chain)).unzip();
                Lesson { passage, mentions, chains }
            })
            .collect();
        let examples: Vec<_> = lessons
            .iter()
            .flat_map(|it| it.mentions.iter().map(move |mention| (&it.passage, mention)))
            .collect();
        let (labeller, guesses) =
            Labeller::train(training, part(&shares, 0.35, 0.5), &examples, labels.len())?;
        let mentions = lessons.iter_mut().flat_map(|lesson| &mut lesson.mentions);
        mentions.zip(guesses).for_each(|(mention, guess)| mention.label = guess);

        // Without singletons, the linker would never learn that a phrase may be left alone.
        for (lesson, mistaken) in lessons.iter_mut().zip(mistaken).filter(|_| !keeps_singletons) {
            let passage = &lesson.passage;
            let decoys = mistaken.into_iter().enumerate().map(|(number, phrase)| {
                let mention = Mention::new(passage, passage.range_of(phrase), phrase, &pronouns);
                let label = best(&labeller.chances(passage, &mention, labels.len()));
                (Mention { label, ..mention }, usize::MAX - number)
            });
            let mut all: Vec<_> =
                lesson.mentions.drain(..).zip(lesson.chains.drain(..)).chain(decoys).collect();
            all.sort_by_key(|(mention, _)| mention.range.reading_order());
            (lesson.mentions, lesson.chains) = all.into_iter().unzip();
        }
        let linker = Linker::train(training, part(&shares, 0.5, 1.0), &lessons)?;
        Ok(Resolver { common, pronouns, labels, keeps_singletons, finder, edges, labeller, linker })
    }

    pub fn read(&self, document: &Document, within: Range, bases: Bases) -> Passage {
        let mut passage = Passage::read(document, &[within], bases);
        passage.mark_common(&self.common);
        passage
    }

    /// With its likeliest label, and every label's probability.
    fn mention(&self, passage: &Passage, range: Range, phrase: Phrase) -> (Mention, Vec<f32>) {
        let mention = Mention::new(passage, range, phrase, &self.pronouns);
        let chances = self.labeller.chances(passage, &mention, self.labels.len());
        (Mention { label: best(&chances), ..mention }, chances)
    }

    pub fn annotate(&self, passage: &Passage) -> Annotation {
        if self.labels.is_empty() {
            return Annotation::default();
        }
        let found = self.finder.find(passage, least_chance(self.keeps_singletons)).into_iter();
        let mut found: Vec<_> = found
            .map(|(phrase, chance)| {
                let (range, cut) = self.edges.range_of(passage, phrase);
                // Without singletons, a mention that the linker keeps is likelier than the finder thought.
                (range, phrase, cut * if self.keeps_singletons { chance } else { chance.sqrt() })
            })
            .collect();
        found.sort_by_key(|(range, ..)| range.reading_order());
        let (mentions, labels): (Vec<_>, Vec<_>) =
            found.iter().map(|&(range, phrase, _)| self.mention(passage, range, phrase)).unzip();
        let links = self.linker.link(passage, &mentions, CAUTION);
        let mut annotation = Annotation::default();
        for members in chains(&links).filter(|members| self.keeps_singletons || members.len() > 1) {
            // A chain has one label, on which its mentions vote.
            let mean = |label: usize| {
                members.iter().map(|&at| labels[at][label]).sum::<f32>() / members.len() as f32
            };
            let votes: Vec<f32> = (0..self.labels.len()).map(mean).collect();
            let label = best(&votes);
            let spans = members.iter().map(|&at| {
                let confidence = Some(f64::from(found[at].2 * votes[label] * links[at].1).into());
                Span { confidence, ..Span::new(found[at].0, &self.labels[label]) }
            });
            add_chain(&mut annotation, spans);
        }
        annotation.sort();
        annotation
    }

    pub fn complete<'a>(&self, passage: &Passage, given: impl Iterator<Item = &'a Span>) -> Annotation {
        let bare = |span: &Span| Span {
            fragments: span.fragments.clone(),
            morpheme: span.morpheme,
            ..Span::new(span.range(), &span.label)
        };
        let order =
            |it: &Span| (it.range().reading_order(), it.morpheme, it.fragments.clone(), it.label.clone());
        let mut spans: Vec<Span> = given.map(bare).collect();
        spans.sort_by_cached_key(order);
        spans.dedup();
        let (mut annotation, mut placed, mut mentions) = (Annotation::default(), Vec::new(), Vec::new());
        for span in spans {
            let Some(phrase) = passage.phrase_at(span.range()) else {
                add_chain(&mut annotation, [Span { confidence: Some(0.0.into()), ..span }].into_iter());
                continue;
            };
            let (mention, _) = self.mention(passage, span.range(), phrase);
            let known = self.labels.number(&span.label).filter(|_| span.label != MENTION);
            mentions.push(Mention { label: known.unwrap_or(mention.label), ..mention });
            placed.push(span);
        }
        let caution = if self.keeps_singletons { CAUTION } else { CAUTION_WITHOUT_SINGLETONS };
        let links = self.linker.link(passage, &mentions, caution);
        for members in chains(&links) {
            let span =
                |&at: &usize| Span { confidence: Some(f64::from(links[at].1).into()), ..placed[at].clone() };
            add_chain(&mut annotation, members.iter().map(span));
        }
        annotation.sort();
        annotation
    }
}

/// The mentions of each, singletons too.
fn chains(links: &[(usize, f32)]) -> impl Iterator<Item = Vec<usize>> {
    let mut chains: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    links.iter().enumerate().for_each(|(at, (first, _))| chains.entry(*first).or_default().push(at));
    chains.into_values()
}

fn add_chain(annotation: &mut Annotation, spans: impl Iterator<Item = Span>) {
    let mut ids = Vec::new();
    for span in spans {
        ids.push(format!("m{}", annotation.spans.len()));
        annotation.spans.push(Span { id: ids.last().cloned(), ..span });
    }
    annotation.chains.extend((ids.len() > 1).then_some(Chain { spans: ids }));
}
