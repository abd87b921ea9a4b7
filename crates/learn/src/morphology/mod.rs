//! Learns morphology, in three steps: a token's pieces, each word's tags, and a whole word's lemma.
//!
//! A piece is a morpheme with its tag, or a whole word. A word is whole if it has one segment, whose tag never
//! stands beside another. So Sejong's tags, universal ones and any others need no telling apart.

mod edits;
mod lemmas;
pub(crate) mod lexicon;
mod repertoire;
pub(crate) mod spelling;
mod split_features;
mod splitter;
mod tagger;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{BTreeMap, BTreeSet};

use goldlens_model::vocabulary::{FEATS, MORPHEMES, UPOS, WORD, XPOS};
use goldlens_model::{Annotation, Document, Feature, IndexedText, LayerKind, Range, Segment, Span};
use serde::{Deserialize, Serialize};

use self::edits::Piece;
use self::lemmas::Lemmatiser;
use self::lexicon::Fold;
use self::spelling::composed;
use self::splitter::Splitter;
use self::tagger::{Tagger, Tags};
use crate::linear::join;
use crate::sentences::{Depth, Word, covered, sentences};
use crate::training::{Failure, Knowledge, Learner, Training};

/// Smaller weights are left out of the model.
const LEAST_WEIGHT: f32 = 0.03;

#[derive(Serialize, Deserialize)]
pub struct Morphology {
    splitter: Splitter,
    tagger: Tagger,
    lemmatiser: Lemmatiser,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Role {
    /// A morpheme's. A whole word gets its own later.
    tag: Option<String>,
    /// Whether it starts the second word of its token, or a later one.
    is_new_word: bool,
}

struct Token {
    form: String,
    /// Empty where it has no analysis.
    pieces: Vec<Piece>,
}

/// A word, with as much as is known of it.
#[derive(Default)]
struct Analysis<'a> {
    form: String,
    /// Each with its tag. A whole word has a lemma instead.
    morphemes: Vec<(String, &'a str)>,
    lemma: String,
    tags: Option<&'a Tags>,
    chance: f32,
}

impl Learner for Morphology {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        let documents = training.documents;
        let (mut sentences, mut surfaces) = (Vec::new(), Vec::new());
        for document in documents {
            training.report(0.0)?;
            let (text, own) = (
                IndexedText::new(&document.text),
                covered(document, LayerKind::Morphology, Depth::Morphology),
            );
            surfaces.extend(own.iter().map(|sentence| {
                let tokens = sentence.words.chunk_by(|a, b| a.range == b.range);
                tokens
                    .map(|words| (text.slice(words[0].range).unwrap_or_default(), words.len()))
                    .collect::<Vec<_>>()
            }));
            sentences.extend(own);
        }
        let words = || sentences.iter().flat_map(|sentence| &sentence.words).filter(|word| is_analysed(word));
        let beside_others = words().map(Word::segments).filter(|segments| segments.len() > 1).flatten();
        let bound: BTreeSet<&str> = beside_others.map(|segment| segment.tag.as_str()).collect();
        let tag_sets: BTreeSet<Tags> = words().fold(BTreeSet::new(), |mut sets, word| {
            sets.insert(tags_of(word, &bound));
            sets
        });
        let (mut roles, mut tokens, mut analyses) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (at, sentence) in sentences.iter().enumerate() {
            training.report(0.0)?;
            let fold = Fold::of(at, sentences.len());
            let words: Vec<_> =
                sentence.words.iter().map(|word| Analysis::of(word, &bound, &tag_sets)).collect();
            tokens.push((fold, tokens_of(&surfaces[at], &words, &mut roles)));
            analyses.push((fold, words));
        }
        if roles.is_empty() {
            return Err(Failure::Because("no token has its morphemes to learn from".into()));
        }
        let mut roles: Vec<(Role, u32)> = roles.into_iter().collect();
        roles.sort_by_key(|&(_, number)| number);
        let roles: Vec<Role> = roles.into_iter().map(|(role, _)| role).collect();
        let divide = if bound.is_empty() { 0.3 } else { 0.85 };
        Ok(Morphology {
            splitter: Splitter::train(training, 0.0..divide, &tokens, &roles)?,
            tagger: Tagger::train(training, divide..0.5 + divide / 2.0, &analyses)?,
            lemmatiser: Lemmatiser::train(training, 0.5 + divide / 2.0..1.0, &analyses)?,
        })
    }

    fn predict(&self, document: &Document, within: Range, _: &Knowledge) -> Result<Annotation, Failure> {
        let mut spans = Vec::new();
        for sentence in sentences(document, &[within], Depth::Tokens) {
            let surfaces: Vec<&Word> = sentence.words.iter().filter(|word| !word.form.is_empty()).collect();
            let bare = |word: &&Word| Token { form: composed(word.form).into(), pieces: Vec::new() };
            let mut tokens: Vec<Token> = surfaces.iter().map(bare).collect();
            let chances = self.splitter.split(&mut tokens);
            let (mut words, mut places) = (Vec::new(), Vec::new());
            for ((token, chance), surface) in tokens.into_iter().zip(chances).zip(surfaces) {
                let own = self.words_of(token, chance);
                places.extend(
                    (0..own.len()).map(|part| (surface.range, (own.len() > 1).then_some(part as u16))),
                );
                words.extend(own);
            }
            self.tagger.tag(&mut words);
            self.lemmatiser.lemmatise(&mut words);
            spans.extend(words.into_iter().zip(places).map(|(word, (range, part))| word.span(range, part)));
        }
        Ok(Annotation::of_spans(spans))
    }
}

impl Morphology {
    fn words_of(&self, token: Token, chance: f32) -> Vec<Analysis<'_>> {
        let mut words: Vec<Analysis> = Vec::new();
        for piece in token.pieces {
            let role = self.splitter.role(&piece);
            if role.is_new_word || words.is_empty() {
                words.push(Analysis { chance, ..Analysis::default() });
            }
            let last = words.len() - 1;
            words[last].form += &piece.form;
            words[last].morphemes.extend(role.tag.as_deref().map(|tag| (piece.form, tag)));
        }
        if let [only] = &mut words[..] {
            only.form = token.form;
        }
        words
    }
}

impl Role {
    /// Within a token.
    fn may_follow(&self, previous: Option<&Role>) -> bool {
        previous.map_or(!self.is_new_word, |it| self.is_new_word || (self.tag.is_some() && it.tag.is_some()))
    }
}

impl<'a> Analysis<'a> {
    /// `bound` are the tags of morphemes.
    fn of(word: &Word<'a>, bound: &BTreeSet<&str>, tag_sets: &'a BTreeSet<Tags>) -> Analysis<'a> {
        let mut analysis = Analysis { form: composed(word.form).into(), ..Analysis::default() };
        if is_analysed(word) {
            let segments = word.segments().iter().filter(|segment| bound.contains(segment.tag.as_str()));
            analysis.morphemes = segments.map(|it| (composed(&it.form).into(), it.tag.as_str())).collect();
            analysis.lemma = if analysis.is_whole() { composed(word.lemma()).into() } else { String::new() };
            analysis.tags = tag_sets.get(&tags_of(word, bound));
        }
        analysis
    }

    fn is_whole(&self) -> bool {
        self.morphemes.is_empty()
    }

    fn span(self, range: Range, part: Option<u16>) -> Span {
        let none = Tags::default();
        let (tags, mut span) = (
            self.tags.unwrap_or(&none),
            Word { range, part, form: &self.form, ..Word::default() }.span(WORD),
        );
        let whole = self.is_whole().then_some((self.lemma, tags.whole.as_str()));
        let segments =
            self.morphemes.into_iter().chain(whole).map(|(form, tag)| Segment { form, tag: tag.into() });
        span.features.insert(MORPHEMES.into(), Feature::Segments(segments.collect()));
        for (name, value) in [(UPOS, &tags.upos), (XPOS, &tags.xpos), (FEATS, &tags.feats)] {
            span.set_feature(name, value);
        }
        Span { confidence: Some(f64::from(self.chance).into()), ..span }
    }
}

fn is_analysed(word: &Word) -> bool {
    let segments = word.segments();
    !word.form.is_empty() && !segments.is_empty() && segments.iter().all(|segment| !segment.form.is_empty())
}

fn tags_of(word: &Word, bound: &BTreeSet<&str>) -> Tags {
    let feature = |name| word.analysis.and_then(|span| span.feature(name)).unwrap_or_default().to_owned();
    let whole =
        word.segments().first().map(|segment| segment.tag.as_str()).filter(|tag| !bound.contains(tag));
    Tags {
        whole: whole.unwrap_or_default().into(),
        upos: feature(UPOS),
        xpos: feature(XPOS),
        feats: feature(FEATS),
    }
}

/// `surfaces` has each token with its number of words. The roles are numbered as they are met.
fn tokens_of(
    surfaces: &[(&str, usize)],
    mut words: &[Analysis],
    roles: &mut BTreeMap<Role, u32>,
) -> Vec<Token> {
    let token = |&(surface, count): &(&str, usize)| {
        let (own, mut pieces) = (words.split_off(..count).unwrap_or_default(), Vec::new());
        for (part, word) in own.iter().enumerate() {
            let morphemes = word.morphemes.iter().map(|(form, tag)| (form, Some((*tag).to_owned())));
            for (at, (form, tag)) in
                morphemes.chain(word.is_whole().then_some((&word.form, None))).enumerate()
            {
                if own.iter().all(|word| word.tags.is_some()) {
                    let next = roles.len() as u32;
                    let role = *roles.entry(Role { tag, is_new_word: part > 0 && at == 0 }).or_insert(next);
                    pieces.push(Piece { form: form.clone(), role });
                }
            }
        }
        Token { form: composed(surface).into(), pieces }
    };
    surfaces.iter().map(token).collect()
}

fn passes(words: usize) -> usize {
    (240_000 / words.max(1)).clamp(2, 10)
}

/// Drops a share of the features while learning, so that no few of them carry a choice alone.
pub(crate) fn thin(features: &mut Vec<u64>, salt: &mut u64, share: f32) {
    *salt = join(*salt, 1);
    features.retain(|&feature| (join(feature, *salt) >> 56) as f32 >= share * 256.0);
}
