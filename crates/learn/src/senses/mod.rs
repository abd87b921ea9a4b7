//! Learns which words, phrases and morphemes get a sense, and ranks the senses that each may have.

mod choice;
mod context;
mod glosses;
mod lessons;
mod memory;
mod places;
#[cfg(test)]
mod tests;

use goldlens_model::vocabulary::{LEMMA, NOT_IN_INVENTORY, POS, SENSE};
use goldlens_model::{Annotation, Document, IndexedText, Range, SenseOffer, Span};
use serde::{Deserialize, Serialize};

use self::choice::Choice;
use self::memory::{Answer, Candidate, Memory, Source};
use self::places::{Passage, Place, key};
use crate::linear::{Feature, Scorer, Weights, best, feature, softmax};
use crate::morphology::lexicon::{Fold, band, share};
use crate::sentences::{Depth, Sentence, sentences};
use crate::training::{Failure, Knowledge, Learner, Training};

/// A sense that is less likely than this is no help as a suggestion.
const LEAST_CHANCE: f32 = 0.15;

#[derive(Serialize, Deserialize)]
pub struct Senses {
    memory: Memory,
    targets: Weights,
    senses: Weights,
}

impl Learner for Senses {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        lessons::learn(training)
    }

    fn predict(
        &self,
        document: &Document,
        within: Range,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        let (text, sentences) =
            (IndexedText::new(&document.text), sentences(document, &[within], Depth::Morphology));
        let (offers, mut spans) = (offers(document, &sentences, knowledge), Vec::new());
        for sentence in &sentences {
            let (passage, mut after_phrase) = (Passage::new(sentence, &text, &offers), 0);
            for (place, features) in targets(&passage, &self.memory, Fold::NEW_TEXT) {
                let (score, is_phrase) = (self.targets.score(&features), place.words.len() > 1);
                if score <= 0.0 || (is_phrase && place.words.start < after_phrase) {
                    continue;
                }
                let candidates = self.memory.candidates(&place, Fold::NEW_TEXT, knowledge.senses.is_some());
                let Some((candidate, chance)) = self.choose(&passage, &place, candidates) else { continue };
                if chance >= if candidate.source == Source::Pattern { 0.5 } else { LEAST_CHANCE } {
                    after_phrase = if is_phrase { place.words.end } else { after_phrase };
                    let span = Span { morpheme: place.morpheme, ..Span::new(place.range, SENSE) };
                    spans.push(self.answered(span, &candidate.answer, chance / (1.0 + (-score).exp())));
                }
            }
        }
        Ok(Annotation::of_spans(spans))
    }
}

impl Senses {
    /// Gives a sense to each given span in `within`. Of its features only the lemma and the part of speech are
    /// read. One for which nothing is known gets `NONE`, with no confidence.
    pub(crate) fn complete(
        &self,
        document: &Document,
        within: Range,
        given: &Annotation,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        let (text, sentences) =
            (IndexedText::new(&document.text), sentences(document, &[within], Depth::Morphology));
        let offers = offers(document, &sentences, knowledge);
        let mut asked: Vec<&Span> = given.spans.iter().filter(|span| within.contains(span.range())).collect();
        asked.sort_by_key(|span| (span.range().reading_order(), span.morpheme));
        asked.dedup_by(|a, b| a.is_at(b));
        let sentence_of =
            |span: &Span| sentences.partition_point(|sentence| sentence.range.end <= span.start);
        let mut spans = Vec::new();
        for own in asked.chunk_by(|a, b| sentence_of(a) == sentence_of(b)) {
            let passage =
                sentences.get(sentence_of(own[0])).map(|sentence| Passage::new(sentence, &text, &offers));
            for span in own {
                let known = Answer { sense: NOT_IN_INVENTORY.into(), ..Answer::of(span) };
                let chosen = passage.as_ref().and_then(|passage| {
                    let mut place = passage.place(span.range(), span.morpheme)?;
                    if !known.lemma.is_empty() {
                        place.lemma = key(&known.lemma);
                    }
                    let mut candidates =
                        self.memory.candidates(&place, Fold::NEW_TEXT, knowledge.senses.is_some());
                    narrow(&mut candidates, |answer| {
                        !known.lemma.is_empty() && key(&answer.lemma) == place.lemma
                    });
                    narrow(&mut candidates, |answer| !known.pos.is_empty() && answer.pos == known.pos);
                    self.choose(passage, &place, candidates)
                });
                let (answer, chance) =
                    chosen.map_or((known, 0.0), |(candidate, chance)| (candidate.answer, chance));
                let bare =
                    Span { id: span.id.clone(), morpheme: span.morpheme, ..Span::new(span.range(), SENSE) };
                let mut answered = self.answered(bare, &answer, chance);
                for name in [LEMMA, POS] {
                    span.feature(name).inspect(|value| answered.set_feature(name, value));
                }
                spans.push(answered);
            }
        }
        Ok(Annotation::of_spans(spans))
    }

    fn choose<'a>(
        &self,
        passage: &Passage,
        place: &Place,
        mut candidates: Vec<Candidate<'a>>,
    ) -> Option<(Candidate<'a>, f32)> {
        let mut chances =
            Choice::new(passage, place, &candidates, &self.memory, Fold::NEW_TEXT).scores(&self.senses);
        softmax(&mut chances);
        let chosen = best(&chances[..candidates.len()]);
        let sense = &candidates.get(chosen)?.answer.sense;
        let alike = candidates.iter().zip(&chances).filter(|(other, _)| other.answer.sense == *sense);
        let chance = alike.map(|(_, chance)| chance).sum();
        Some((candidates.swap_remove(chosen), chance))
    }

    fn answered(&self, mut span: Span, answer: &Answer, chance: f32) -> Span {
        span.set_feature(SENSE, &answer.sense);
        span.set_feature(LEMMA, if self.memory.has_lemmas() { &answer.lemma } else { "" });
        span.set_feature(POS, &answer.pos);
        Span { confidence: Some(f64::from(chance).into()), ..span }
    }
}

/// Keeps those that fit, if any does. `NONE` fits anything.
fn narrow(candidates: &mut Vec<Candidate>, fits: impl Fn(&Answer) -> bool) {
    if candidates.iter().any(|candidate| candidate.source != Source::Nothing && fits(&candidate.answer)) {
        candidates.retain(|candidate| candidate.source == Source::Nothing || fits(&candidate.answer));
    }
}

/// In order of place.
fn offers(document: &Document, sentences: &[Sentence], knowledge: &Knowledge) -> Vec<SenseOffer> {
    let range = sentences.iter().map(|sentence| sentence.range).reduce(Range::union);
    let mut offers =
        knowledge.senses.as_ref().zip(range).map_or(Vec::new(), |(ask, range)| ask(document, range));
    offers.sort_by_key(|offer| (offer.range, offer.morpheme));
    offers
}

/// Each place that could get a sense, with the features that say whether it does.
fn targets<'a>(passage: &Passage<'a>, memory: &Memory, fold: Fold) -> Vec<(Place<'a>, Vec<Feature>)> {
    let mut phrases = vec![0; passage.words.len()];
    let with_features = |place: Place<'a>| {
        let features = context::of_target(passage, &place, memory, fold, phrases[place.words.start]);
        if place.words.len() > 1 {
            let marked = memory.lexicon.times(context::mark_keys(passage, &place)[1], 1, fold);
            for at in place.words.clone() {
                phrases[at] = feature!(share(marked), band(marked.1), at == place.words.start);
            }
        }
        (place, features)
    };
    passage.places(|name| memory.is_phrase(name, fold)).into_iter().map(with_features).collect()
}
