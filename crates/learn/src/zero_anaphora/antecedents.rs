//! What a dropped word may stand for, and the features of each choice.

use super::REACH;
use crate::coreference::passage::{Key, Passage, Shape, Term, bucket};
use crate::coreference::ranking::Ranking;
use crate::linear::{Feature, feature};

/// So many words before the predicate and after it are candidates, and so many of the likeliest further back.
const BEFORE: usize = 20;
const AFTER: usize = 6;
const FURTHER: usize = 25;
/// So many earlier dropped words are looked at.
const REMEMBERED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// By its number.
    Referent(usize),
    /// The head of the antecedent.
    Word(usize),
}

/// A dropped word, and what it has been taken to stand for.
#[derive(Clone, Copy)]
pub struct Gap {
    pub predicate: usize,
    pub label: Key,
    pub target: Option<Target>,
}

pub struct Scene<'a> {
    pub passage: &'a Passage,
    /// How much each word is like an antecedent.
    pub promise: &'a [f32],
    pub referents: usize,
}

/// What a predicate shows of its subject.
struct Clues {
    agreement: Key,
    /// The word that agrees, which may be an auxiliary.
    finite: usize,
}

impl Scene<'_> {
    /// Words are nearest first, those before the predicate and then those after.
    pub fn targets(&self, predicate: usize, earlier: &[Gap]) -> Vec<Target> {
        let (terms, sentence) = (&self.passage.terms, self.passage.sentence_of(predicate));
        let from = terms.partition_point(|term| term.range.start < terms[sentence.start].range.start - REACH);
        let from = from.max(predicate.saturating_sub(REACH.0 as usize));
        let is_word = |at: &usize| terms[*at].shape != Shape::Mark;
        let mut words: Vec<usize> = (from..predicate).rev().filter(is_word).collect();
        if words.len() > BEFORE + FURTHER {
            let worth = |at: usize| self.promise[at] - ((predicate - at) as f32).ln();
            let mut further: Vec<_> = words.drain(BEFORE..).map(|at| (worth(at), at)).collect();
            further.select_nth_unstable_by(FURTHER, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
            words.extend(further[..FURTHER].iter().map(|&(_, at)| at));
        }
        words.extend(earlier.iter().rev().take(REMEMBERED).filter_map(|gap| match gap.target {
            Some(Target::Word(at)) if (from..predicate).contains(&at) => Some(at),
            _ => None,
        }));
        words.sort_unstable_by(|a, b| b.cmp(a));
        words.dedup();
        words.extend((predicate + 1..sentence.end).filter(is_word).take(AFTER));
        (0..self.referents).map(Target::Referent).chain(words.into_iter().map(Target::Word)).collect()
    }

    fn clues(&self, predicate: usize) -> Clues {
        let terms = &self.passage.terms;
        let agrees =
            |&at: &usize| terms[at].agreement != 0 && !terms[at].is_content() && !terms[at].is_pronoun;
        let helper = self.passage.dependents(predicate).filter(|&at| at < predicate).find(agrees);
        let finite = helper.unwrap_or(predicate);
        Clues { agreement: terms[finite].agreement, finite }
    }

    pub fn ranking(&self, gap: Gap, earlier: &[Gap], targets: &[Target]) -> Ranking {
        let (clues, own) = (self.clues(gap.predicate), &self.passage.terms[gap.predicate]);
        let earlier: Vec<_> = earlier
            .iter()
            .rev()
            .take(REMEMBERED)
            .map(|gap| (gap, self.clues(gap.predicate).agreement))
            .collect();
        let (mut ranking, mut nearer) = (Ranking::default(), Vec::<&Term>::new());
        for &target in targets {
            ranking.push(|out| {
                // All words are one kind of choice, and each referent is another.
                let kind = if let Target::Referent(number) = target { number + 1 } else { 0 };
                self.describe_predicate(gap, &clues, kind, out);
                for (back, (before, agreement)) in earlier.iter().enumerate() {
                    let other = &self.passage.terms[before.predicate];
                    if before.target == Some(target) {
                        let sentences = bucket((own.sentence - other.sentence) as usize);
                        out.extend([
                            feature!(20, kind, back),
                            feature!(21, kind == 0, back.min(1), sentences, own.paragraph == other.paragraph),
                            feature!(22, kind == 0, *agreement == clues.agreement, before.label == gap.label),
                            feature!(23, kind == 0, own.endings[0] == other.endings[0]),
                        ]);
                    }
                }
                if let Target::Word(at) = target {
                    self.describe_word(gap, &clues, at, &nearer, out);
                    nearer.push(&self.passage.terms[at]);
                }
            });
        }
        ranking
    }

    fn describe_predicate(&self, gap: Gap, clues: &Clues, kind: usize, out: &mut Vec<Feature>) {
        let (passage, at) = (self.passage, gap.predicate);
        let (own, finite, sentence) =
            (&passage.terms[at], &passage.terms[clues.finite], passage.sentence_of(at));
        out.extend([
            feature!(1, kind, gap.label),
            feature!(2, kind, gap.label, clues.agreement),
            feature!(3, kind, finite.feats, finite.class()),
            feature!(4, kind, own.lemma),
            feature!(5, kind, own.endings[1]),
            feature!(6, kind, finite.endings[0]),
            feature!(7, kind, passage.beside(at, -1).outline()),
            feature!(8, kind, passage.beside(at, -2).outline()),
            feature!(9, kind, own.quotation != 0),
            feature!(10, kind, passage.terms[sentence.end - 1].form),
            feature!(11, kind, own.relation),
            feature!(12, kind, finite.form),
        ]);
        if kind > 0 {
            let near = &passage.terms[at.saturating_sub(8).max(sentence.start)..sentence.end.min(at + 6)];
            out.extend(near.iter().filter(|word| word.is_common).map(|word| feature!(13, kind, word.form)));
        }
    }

    /// `nearer` are the candidates before this one.
    fn describe_word(&self, gap: Gap, clues: &Clues, at: usize, nearer: &[&Term], out: &mut Vec<Feature>) {
        let (passage, predicate) = (self.passage, &self.passage.terms[gap.predicate]);
        let (own, is_before) = (&passage.terms[at], at < gap.predicate);
        let governor = passage.or_blank(own.head());
        let sentences = bucket(own.sentence.abs_diff(predicate.sentence) as usize);
        let rivals = |is_like: &dyn Fn(&Term) -> bool| nearer.iter().filter(|it| is_like(it)).count().min(3);
        let tie = match own.head() {
            None => 0,
            Some(head) if head == gap.predicate => 1,
            head if head == predicate.head() => 2,
            head if head == passage.or_blank(predicate.head()).head() => 3,
            _ if predicate.head() == Some(at) => 4,
            _ => 5,
        };
        let recurrences = nearer.iter().filter(|it| it.lemma == own.lemma).count();
        out.extend([
            feature!(30, sentences, is_before),
            feature!(31, bucket(at.abs_diff(gap.predicate)), is_before),
            feature!(32, own.outline()),
            feature!(33, own.class(), own.shape),
            feature!(34, gap.label, own.relation),
            feature!(35, own.relation, sentences.min(3), is_before),
            feature!(36, own.relation, governor.relation),
            feature!(37, clues.agreement, own.agreement),
            feature!(38, clues.agreement, own.outline()),
            feature!(39, own.relation, rivals(&|it| it.relation == own.relation)),
            feature!(40, own.is_content(), own.tag, rivals(&|it| it.outline() == own.outline())),
            feature!(41, tie, own.relation),
            feature!(42, tie, predicate.relation),
            feature!(43, own.lemma),
            feature!(44, passage.beside(at, -1).outline()),
            feature!(45, passage.beside(at, 1).outline()),
            feature!(46, own.paragraph == predicate.paragraph, own.quotation == predicate.quotation),
            feature!(47, bucket(at - passage.sentence_of(at).start), own.is_content()),
            feature!(48, own.endings[0], passage.terms[clues.finite].endings[0]),
            feature!(49, recurrences.min(1)),
            feature!(50, (self.promise[at] * 2.0).floor() as i32),
            feature!(51, own.head().is_some() && governor.lemma == predicate.lemma, own.relation),
            feature!(52, own.shape, passage.terms[clues.finite].class()),
        ]);
    }
}
