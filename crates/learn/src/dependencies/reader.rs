//! Gives every word an analysis. Where the morphology has none, a small tagger guesses it from the forms.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fitting::{part, passes};
use super::traits::{Analysis, Line};
use crate::linear::{Classes, Feature, Scorer, Trainer, Weights, best, feature, hash, softmax};
use crate::sentences::{Sentence, Word};
use crate::training::{Failure, Training};

const ENDINGS: usize = 150;
const ANALYSES: usize = 250;
const FOLDS: usize = 4;
/// The tagger only stands in for a layer, so it learns from a sample of this many words.
const SAMPLE: usize = 300_000;

#[derive(Serialize, Deserialize)]
pub struct Reader {
    /// Without morphology to learn from, the tagger guesses each word's relation, which then serves as its tag.
    reads_morphology: bool,
    /// The common ones, in order.
    endings: Vec<Feature>,
    /// By form, in order.
    lemmas: Vec<(Feature, Feature)>,
    analyses: Vec<Analysis>,
    weights: Weights,
}

/// A sentence's place, with the analysis to learn for each word.
type Lesson = (usize, Vec<Option<Analysis>>);

impl Reader {
    /// Also reads the sentences. The tagger learns only from those that `teaches` allows.
    pub fn train(
        training: &mut Training,
        shares: Range<f64>,
        sentences: &[Sentence],
        teaches: impl Fn(usize) -> bool,
    ) -> Result<(Reader, Vec<Line>), Failure> {
        let words = || sentences.iter().flat_map(|sentence| &sentence.words);
        let reads_morphology =
            4 * words().filter(|word| !word.segments().is_empty()).count() > words().count();
        let mut reader = Reader {
            reads_morphology,
            endings: Vec::new(),
            lemmas: Vec::new(),
            analyses: Vec::new(),
            weights: Weights::default(),
        };
        let mut lines = Vec::with_capacity(sentences.len());
        for sentence in sentences {
            training.report(shares.start)?;
            lines.push(reader.analysed(&sentence.words));
        }
        reader.learn_words(&lines);
        lines.iter_mut().for_each(|line| reader.drop_rare_endings(line));

        let sampled = (0..lines.len()).filter(|&at| teaches(at)).step_by(words().count() / SAMPLE + 1);
        let lessons: Vec<Lesson> =
            sampled.map(|at| (at, reader.answers(&sentences[at].words, &lines[at]))).collect();
        let seen =
            Classes::of(lessons.iter().flat_map(|lesson| lesson.1.iter().flatten().copied()), usize::MAX);
        let mut known = BTreeSet::new();
        reader.analyses =
            seen.iter().copied().filter(|it| known.insert((it.class, it.ending))).take(ANALYSES).collect();

        // What stands in for the tags of every sentence must be as often wrong here as it will be on new text.
        let folds = if reads_morphology { 0 } else { FOLDS };
        let share = |step: usize| part(&shares, step, folds + 1);
        let weights = reader.fit(training, share(0), &lines, lessons.iter().collect())?;
        for fold in 0..folds {
            let others = lessons.iter().filter(|lesson| lesson.0 % FOLDS != fold).collect();
            let weights = reader.fit(training, share(fold + 1), &lines, others)?;
            for line in lines.iter_mut().skip(fold).step_by(FOLDS) {
                training.report(share(fold + 1).end)?;
                reader.guess(&weights, line);
            }
        }
        for line in lines.iter_mut().filter(|_| reads_morphology) {
            training.report(shares.end)?;
            reader.guess(&weights, line);
        }
        Ok((Reader { weights, ..reader }, lines))
    }

    pub fn read(&self, words: &[Word]) -> Line {
        let mut line = self.analysed(words);
        self.drop_rare_endings(&mut line);
        self.guess(&self.weights, &mut line);
        line
    }

    /// The sentence as it would be read without its morphology, if that makes a difference.
    pub fn read_bare(&self, words: &[Word]) -> Option<Line> {
        let bare = |word: &_| Word { analysis: None, ..Word::clone(word) };
        self.reads_morphology.then(|| self.read(&words.iter().map(bare).collect::<Vec<_>>()))
    }

    fn analysed(&self, words: &[Word]) -> Line {
        let mut line = Line::of(words);
        if self.reads_morphology {
            line.words.iter_mut().zip(words).for_each(|(traits, word)| traits.analyse(word));
        }
        line
    }

    fn learn_words(&mut self, lines: &[Line]) {
        let words = || lines.iter().flat_map(|line| &line.words);
        // In a small corpus, even the commonest endings include words that were seen once.
        let most = ENDINGS.min(words().count() / 25);
        let endings =
            words().filter(|word| word.is_analysed == self.reads_morphology).map(|word| word.ending);
        self.endings = Classes::of(endings, most).to_vec();
        self.endings.sort_unstable();
        let pairs = words().filter(|word| word.is_analysed).map(|word| (word.form, word.lemma));
        self.lemmas = Classes::of(pairs, usize::MAX).to_vec();
        self.lemmas.sort_by_key(|&(form, _)| form);
        self.lemmas.dedup_by_key(|&mut (form, _)| form);
        self.lemmas.retain(|(form, lemma)| form != lemma);
    }

    fn drop_rare_endings(&self, line: &mut Line) {
        for word in line.words.iter_mut().filter(|word| self.endings.binary_search(&word.ending).is_err()) {
            word.analysis.ending = word.fine;
        }
    }

    fn answers(&self, words: &[Word], line: &Line) -> Vec<Option<Analysis>> {
        if self.reads_morphology {
            return line.words.iter().map(|word| word.is_analysed.then_some(word.analysis)).collect();
        }
        let relation = |(place, word): (usize, &Word)| {
            let (head, label) = word.attachment?;
            let tag = hash(label.split(':').next()?);
            let class = feature!(tag, head > Some(place));
            Some(Analysis { tag, class, ..Analysis::default() })
        };
        words.iter().enumerate().map(relation).collect()
    }

    fn fit(
        &self,
        training: &mut Training,
        shares: Range<f64>,
        lines: &[Line],
        lessons: Vec<&Lesson>,
    ) -> Result<Weights, Failure> {
        if self.analyses.is_empty() {
            return Ok(Weights::default());
        }
        let numbers: FxHashMap<_, _> =
            self.analyses.iter().map(|it| (it.class, it.ending)).zip(0..).collect();
        let (mut trainer, mut scores) = (Trainer::sparing(0.3, 0.1), vec![0.0; self.analyses.len()]);
        let count = passes(lessons.iter().map(|lesson| lesson.1.len()).sum(), 2);
        training.passes(shares, count, &lessons, |(at, answers), _| {
            let mut previous = 0;
            for (place, answer) in answers.iter().enumerate() {
                let features = features(&lines[*at], place, previous);
                scores.fill(0.0);
                trainer.add_scores(&features, &mut scores);
                previous = self.analyses[best(&scores)].class;
                let Some(answer) = answer else { continue };
                let number = numbers.get(&(answer.class, answer.ending));
                trainer.learn_class(&features, &mut scores, |class| {
                    let like = &self.analyses[class];
                    number
                        .map_or((like.tag, like.fine) == (answer.tag, answer.fine), |&it: &usize| it == class)
                });
            }
            trainer.step();
        })?;
        Ok(trainer.finish())
    }

    fn guess(&self, weights: &Weights, line: &mut Line) {
        let mut scores = vec![0.0; self.analyses.len()];
        for place in 0..line.words.len() {
            if line.words[place].is_analysed || scores.is_empty() {
                continue;
            }
            scores.fill(0.0);
            weights.add_scores(&features(line, place, line.before(place).class), &mut scores);
            softmax(&mut scores);
            let (choice, word) = (best(&scores), &mut line.words[place]);
            let guessed = self.analyses[choice];
            word.doubt = 1.0 - scores[choice];
            word.analysis = match self.reads_morphology {
                true => guessed,
                false => Analysis { tag: guessed.tag, class: guessed.class, ..word.analysis },
            };
            if let Ok(at) = self.lemmas.binary_search_by_key(&word.form, |&(form, _)| form) {
                word.lemma = self.lemmas[at].1;
            }
        }
    }
}

/// Of the forms only, and of the class that was given to the word before.
fn features(line: &Line, place: usize, previous: Feature) -> [Feature; 17] {
    let (word, before, after) = (line.at(place), line.before(place), line.after(place));
    [
        feature!(1, word.form),
        feature!(2, word.suffixes[0]),
        feature!(3, word.suffixes[1]),
        feature!(4, word.suffixes[2]),
        feature!(5, word.prefixes[0], word.shape),
        feature!(6, word.prefixes[1]),
        feature!(7, word.shape, place == 0),
        feature!(8, before.form),
        feature!(9, after.form),
        feature!(10, previous),
        feature!(11, previous, word.suffixes[0]),
        feature!(12, after.suffixes[1]),
        feature!(13, after.suffixes[0], word.suffixes[0]),
        feature!(14, line.at(place + 2).form),
        feature!(15, line.at(place.wrapping_sub(2)).form),
        feature!(16, before.shape, word.shape, after.shape),
        feature!(17, word.form, after.form),
    ]
}
