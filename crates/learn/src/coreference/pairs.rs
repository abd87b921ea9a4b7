//! The features of a mention as new, and as continuing an earlier one's chain.

use super::mentions::{Mention, Sort};
use super::passage::{Key, Passage, Shape, Term, bucket};
use super::ranking::Ranking;
use crate::linear::{Feature, feature};

/// What a chain holds, from one of its mentions back to its first.
#[derive(Clone, Copy)]
pub struct Trail {
    pub first: usize,
    length: usize,
    /// Its latest pronoun and its latest other mention.
    pronoun: Option<usize>,
    noun: Option<usize>,
}

impl Trail {
    pub fn to(at: usize, mention: &Mention, before: Option<Trail>) -> Trail {
        let mut trail = before.unwrap_or(Trail { first: at, length: 0, pronoun: None, noun: None });
        trail.length += 1;
        *(if mention.sort == Sort::Pronoun { &mut trail.pronoun } else { &mut trail.noun }) = Some(at);
        trail
    }
}

pub struct Pairs<'a> {
    pub passage: &'a Passage,
    pub mentions: &'a [Mention],
    pub trails: &'a [Trail],
}

impl Pairs<'_> {
    /// The first choice is that the mention is new.
    pub fn ranking(&self, at: usize, candidates: &[u32]) -> Ranking {
        let (mut ranking, own) = (Ranking::default(), &self.mentions[at]);
        let likeness: Vec<u8> =
            candidates.iter().map(|&it| self.likeness(own, &self.mentions[it as usize])).collect();
        ranking.push(|out| self.describe_new(at, likeness.iter().copied().max().unwrap_or(0), out));
        let mut closest = 0;
        for (&other, likeness) in candidates.iter().zip(likeness) {
            ranking.push(|out| self.describe(at, other as usize, [likeness, closest], out));
            closest = closest.max(likeness);
        }
        ranking
    }

    fn head(&self, mention: &Mention) -> &Term {
        &self.passage.terms[mention.head]
    }

    /// From 0 for nothing in common to 7 for the same text.
    fn likeness(&self, own: &Mention, other: &Mention) -> u8 {
        let (a, b) = (self.head(own), self.head(other));
        match () {
            _ if own.text == other.text => 7,
            _ if own.sort == Sort::Pronoun || other.sort == Sort::Pronoun => 0,
            _ if own.content == other.content && own.content != 0 => 6,
            _ if own.initials == b.core || other.initials == a.core => 5,
            _ if a.lemma == b.lemma => 4,
            _ if a.stem == b.stem => 3,
            _ if other.stems.contains(&a.stem) => 2,
            _ if own.stems.contains(&b.stem) => 1,
            _ => 0,
        }
    }

    fn describe_new(&self, at: usize, closest: u8, out: &mut Vec<Feature>) {
        let own = &self.mentions[at];
        let (head, (first, last), sort) = (self.head(own), own.phrase, own.sort);
        let [before, after] = [self.passage.beside(first, -1), self.passage.beside(last, 1)];
        out.extend([
            feature!(1, sort),
            feature!(2, own.style),
            feature!(3, sort, head.lemma),
            feature!(4, sort, self.passage.terms[first].outline()),
            feature!(5, sort, bucket(last - first)),
            feature!(6, own.style, head.relation),
            feature!(7, sort, before.outline()),
            feature!(8, sort, after.outline()),
            feature!(9, sort, bucket(at)),
            feature!(10, sort, closest),
            feature!(11, own.style, closest),
            feature!(12, sort, own.label),
            feature!(13, own.style, head.class(), bucket(last - first).min(3)),
            feature!(14, sort, head.relation, self.passage.or_blank(head.head()).class()),
        ]);
        let dependents = self.passage.dependents(own.head).map(|at| &self.passage.terms[at]);
        out.extend(dependents.map(|dependent| feature!(15, sort, dependent.relation)));
    }

    /// How the two stand in the sentence: one in the other, side by side, or tied by the tree.
    fn ties(&self, own: &Mention, other: &Mention) -> [Feature; 2] {
        let (a, b) = (self.head(own), self.head(other));
        let between = own.phrase.0.checked_sub(other.phrase.1 + 1);
        let words = match between {
            None => {
                feature!(1, own.head == other.head, own.phrase.0 == other.phrase.0, own.head < other.head)
            }
            Some(0) => feature!(2, self.passage.beside(own.phrase.1, 1).shape),
            Some(1 | 2) => {
                let words = &self.passage.terms[other.phrase.1 + 1..own.phrase.0];
                words.iter().fold(3, |all, word| feature!(all, if word.is_content() { 0 } else { word.form }))
            }
            _ => 4,
        };
        let above = |term: &Term| self.passage.or_blank(term.head()).head();
        let tree = match () {
            _ if a.head() == Some(other.head) => feature!(1, a.relation),
            _ if b.head() == Some(own.head) => {
                feature!(2, b.relation, self.passage.terms[own.phrase.0].outline(), a.is_noun)
            }
            _ if a.head().is_some() && a.head() == b.head() => feature!(3, a.relation, b.relation),
            _ if b.head().is_some() && above(a) == b.head() => feature!(4, a.relation, b.relation),
            _ => 5,
        };
        [words, tree]
    }

    /// `closest` is the greatest likeness among the candidates that lie nearer.
    fn describe(&self, at: usize, earlier: usize, [likeness, closest]: [u8; 2], out: &mut Vec<Feature>) {
        let (own, other, trail) = (&self.mentions[at], &self.mentions[earlier], self.trails[earlier]);
        let (a, b) = (self.head(own), self.head(other));
        let sorts = own.sort as u8 * 3 + other.sort as u8;
        let sentences = bucket(a.sentence.abs_diff(b.sentence) as usize);
        let (distance, length) = (bucket(at - earlier), bucket(trail.length));
        let noun = trail.noun.map(|at| &self.mentions[at]);
        let label = noun.unwrap_or(other).label;
        out.extend([
            feature!(20, sorts, sentences),
            feature!(21, sorts, distance),
            feature!(22, sorts, length),
            feature!(23, sorts, own.label == label, likeness > 2),
            feature!(24, sorts, a.agreement, b.agreement),
            feature!(25, sorts, a.relation, b.relation),
            feature!(26, sorts, likeness, likeness > closest),
        ]);
        if sentences == 0 {
            let [words, tree] = self.ties(own, other);
            out.extend([
                feature!(27, sorts, words),
                feature!(28, sorts, tree),
                feature!(29, words, own.label == other.label),
                feature!(30, tree),
                feature!(31, words, tree),
            ]);
        }
        if own.sort == Sort::Pronoun {
            return self.describe_pronoun(own, other, trail, [sentences, distance], out);
        }
        let lacking = |own: &[Key], other: &[Key]| own.iter().filter(|stem| !other.contains(stem)).count();
        let (added, dropped) = (lacking(&own.stems, &other.stems), lacking(&other.stems, &own.stems));
        let shared = own.stems.len() - added;
        let [first, latest] =
            [Some(&self.mentions[trail.first]), noun].map(|it| it.map_or(0, |it| self.likeness(own, it)));
        out.extend([
            feature!(40, likeness, own.style, other.style),
            feature!(41, own.sort, likeness, added.min(3), dropped.min(3)),
            feature!(42, own.sort, shared.min(4), added.min(3)),
            feature!(43, own.sort, likeness, first, latest),
            feature!(44, own.sort, likeness > 2, own.label, label),
            feature!(45, own.style, likeness > 2, sentences),
            feature!(46, likeness > 2, a.lemma),
        ]);
        if likeness == 0 {
            out.extend([feature!(47, a.lemma, b.lemma), feature!(48, a.lemma, other.sort, label)]);
            out.push(feature!(49, own.style, other.sort, b.tag, length.min(3), own.label == label));
            return;
        }
        let is_specific = |word: &&Term| matches!(word.shape, Shape::Number | Shape::Capital);
        let differs = |own: &Mention, other: &Mention| {
            let words = self.passage.terms[own.phrase.0..=own.phrase.1].iter().take(8);
            words.filter(is_specific).any(|word| word.is_content() && !other.stems.contains(&word.stem))
        };
        let [modifier, other_modifier] = [own, other].map(|it| self.passage.beside(it.head, -1).form);
        out.extend([
            feature!(50, own.sort, likeness, differs(own, other), differs(other, own)),
            feature!(51, likeness, a.form == b.form, a.agreement == b.agreement),
            feature!(52, own.sort, likeness, own.label),
            feature!(53, likeness, a.class(), b.class()),
            feature!(54, likeness, sentences),
            feature!(55, likeness, modifier == other_modifier),
            feature!(56, likeness, own.phrase.0 <= other.phrase.1),
            feature!(57, own.sort, likeness > 2, a.relation),
            feature!(58, own.sort, likeness > 2, b.relation),
        ]);
    }

    fn describe_pronoun(
        &self,
        own: &Mention,
        other: &Mention,
        trail: Trail,
        [sentences, distance]: [u8; 2],
        out: &mut Vec<Feature>,
    ) {
        let (a, b, word) = (self.head(own), self.head(other), own.style);
        let pronoun = trail.pronoun.map(|at| &self.mentions[at]);
        let noun = trail.noun.map(|at| &self.mentions[at]);
        let opens = self.passage.sentence_of(other.phrase.0).start == other.phrase.0;
        // Who speaks changes with the paragraph and at quotation marks.
        let turns = a.paragraph.abs_diff(b.paragraph).min(3);
        let voices = feature!(a.quotation != 0, b.quotation != 0, a.quotation == b.quotation);
        out.extend([
            feature!(60, word, other.style),
            feature!(61, word, sentences),
            feature!(62, word, pronoun.map_or(1, |it| it.style)),
            feature!(63, word, noun.map_or(usize::MAX, |it| it.label)),
            feature!(64, word, b.relation, other.sort),
            feature!(65, a.agreement, pronoun.map_or(1, |it| self.head(it).agreement)),
            feature!(66, sentences.min(3), b.relation, opens),
            feature!(67, a.agreement, voices, other.sort),
            feature!(68, word, distance, other.sort == Sort::Pronoun),
        ]);
        if other.sort == Sort::Pronoun {
            out.extend([
                feature!(70, word, other.style, turns),
                feature!(71, word, other.style, voices),
                feature!(72, a.agreement, b.agreement, turns),
                feature!(73, a.lemma == b.lemma, a.agreement == b.agreement, sentences),
            ]);
            return;
        }
        let (first, last) = other.phrase;
        let [before, after] = [self.passage.beside(first, -1), self.passage.beside(last, 1)];
        let last_dependent = self.passage.dependents(other.head).rfind(|&at| at <= last);
        out.extend([
            feature!(80, word, b.lemma),
            feature!(81, word, b.class()),
            feature!(82, a.agreement, b.agreement, self.passage.or_blank(last_dependent).relation),
            feature!(83, a.agreement, other.label, other.sort),
            feature!(84, before.outline()),
            feature!(85, after.outline()),
            feature!(86, bucket(last - first), other.sort),
            feature!(87, a.agreement, voices, b.relation, self.passage.or_blank(b.head()).lemma),
            feature!(88, b.relation, self.passage.or_blank(b.head()).relation),
        ]);
    }
}
