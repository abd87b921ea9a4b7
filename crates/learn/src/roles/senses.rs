//! Chooses among the senses that a lemma was seen with, and spells one for a lemma that was not seen.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::SENSE;
use serde::{Deserialize, Serialize};

use super::Lesson;
use super::predicates::features;
use super::view::View;
use crate::dependencies::fitting::{part, passes};
use crate::dependencies::traits::Traits;
use crate::linear::{Classes, Feature, Scorer, Trainer, Weights, best, feature, hash, softmax};
use crate::training::{Failure, Training};

const SENSES_OF_A_LEMMA: usize = 24;
const SPELLINGS: usize = 100;

/// A predicate without a sense has the empty one.
#[derive(Serialize, Deserialize)]
pub struct Senses {
    known: BTreeMap<Feature, Known>,
    choices: Weights,
    spellings: Classes<Spelling>,
    /// With one more class than there are spellings, for a sense that none of them gives.
    guesses: Weights,
}

#[derive(Serialize, Deserialize)]
struct Known {
    senses: Classes<String>,
    /// The chance that the lemma's next sense is one of these.
    coverage: f32,
}

/// How a sense is made from a word, as `create.01` is from `creation`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Spelling {
    Fixed(String),
    Around { before: String, dropped: String, after: String },
}

impl Spelling {
    fn of(word: &str, sense: &str) -> Spelling {
        let ends: Vec<usize> = word.char_indices().map(|(at, letter)| at + letter.len_utf8()).collect();
        let around = ends[ends.len() / 2..].iter().rev().take(6).find_map(|&end| {
            let (before, after) = sense.split_once(&word[..end])?;
            Some(Spelling::Around { before: before.into(), dropped: word[end..].into(), after: after.into() })
        });
        around.unwrap_or_else(|| Spelling::Fixed(sense.into()))
    }

    fn apply(&self, word: &str) -> Option<String> {
        match self {
            Spelling::Fixed(sense) => Some(sense.clone()),
            Spelling::Around { before, dropped, after } => {
                let stem = word.strip_suffix(dropped).filter(|stem| !stem.is_empty())?;
                Some(format!("{before}{stem}{after}"))
            }
        }
    }
}

impl Senses {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        lessons: &[Lesson],
    ) -> Result<Self, Failure> {
        let uses: Vec<_> = lessons.iter().flat_map(uses_in).collect();
        let (mut by_lemma, mut pairs) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (view, word, sense) in lessons.iter().filter(|lesson| !lesson.is_repeat).flat_map(uses_in) {
            by_lemma.entry(view.at(word).lemma).or_default().push(sense.to_owned());
            let as_form = Traits { is_analysed: false, ..*view.at(word) };
            for traits in [*view.at(word), as_form] {
                pairs.insert((name(view, word, &traits), traits.is_analysed, sense), traits);
            }
        }
        let known: BTreeMap<_, _> = by_lemma
            .into_iter()
            .map(|(lemma, seen)| {
                let (count, senses) = (seen.len() as f32, Classes::of(seen, SENSES_OF_A_LEMMA));
                (lemma, Known { coverage: count / (count + 0.2 * senses.len() as f32), senses })
            })
            .collect();

        let mut choices = Trainer::new(0.1);
        training.passes(
            part(&shares, 0, 2),
            passes(5 * uses.len(), 3),
            &uses,
            |&(view, word, sense), _| {
                let senses = &known[&view.at(word).lemma].senses;
                if senses.len() > 1 {
                    choices.learn_rank(&candidates(view, word, senses), |choice| senses[choice] == sense);
                    choices.step();
                }
            },
        )?;

        // Each pair counts once, since new lemmas are like the rare ones.
        let pairs: Vec<_> = pairs.into_iter().collect();
        let spellings =
            Classes::of(pairs.iter().map(|((name, _, sense), _)| Spelling::of(name, sense)), SPELLINGS);
        let mut guesses = Trainer::new(0.2);
        training.passes(part(&shares, 1, 2), 3, &pairs, |((name, _, sense), traits), _| {
            let (spelt, mut scores) = spell(&spellings, &guesses, name, traits);
            let is_spelt = |class: usize| spelt.get(class).is_some_and(|it| it.as_deref() == Some(*sense));
            let is_beyond = !(0..spelt.len()).any(is_spelt);
            let is_right = |class: usize| if is_beyond { class == spelt.len() } else { is_spelt(class) };
            guesses.learn_class(&spelling_features(traits), &mut scores, is_right);
            guesses.step();
        })?;
        Ok(Senses { known, choices: choices.finish(), spellings, guesses: guesses.finish() })
    }

    /// With its probability.
    pub fn choose(&self, view: &View, word: usize) -> (String, f32) {
        let traits = view.at(word);
        if let Some(Known { senses, coverage }) =
            self.known.get(&traits.lemma).filter(|it| !it.senses.is_empty())
        {
            let mut scores: Vec<_> =
                candidates(view, word, senses).iter().map(|it| self.choices.score(it)).collect();
            softmax(&mut scores);
            let choice = best(&scores);
            return (senses[choice].clone(), scores[choice] * coverage);
        }
        let (spelt, mut scores) = spell(&self.spellings, &self.guesses, &name(view, word, traits), traits);
        softmax(&mut scores);
        let choice = best(&scores[..spelt.len()]);
        spelt.into_iter().nth(choice).flatten().map_or((String::new(), 0.0), |sense| (sense, scores[choice]))
    }
}

/// Each predicate's word, with its sense.
fn uses_in<'a>(lesson: &'a Lesson<'a>) -> impl Iterator<Item = (&'a View<'a>, usize, &'a str)> {
    lesson.propositions.iter().map(|it| (&lesson.view, it.word, it.span.feature(SENSE).unwrap_or_default()))
}

/// What a sense is spelt from: the lemma if the morphology gives one, or else the form.
fn name(view: &View, word: usize, traits: &Traits) -> String {
    let word = &view.words[word];
    if traits.is_analysed { word.lemma() } else { word.form }.to_lowercase()
}

fn candidates(view: &View, word: usize, senses: &[String]) -> Vec<Vec<Feature>> {
    let context = features(view, word);
    let candidate = |(rank, sense): (usize, &String)| {
        let sense = hash(sense);
        context.iter().map(|&it| feature!(sense, it)).chain([feature!(0, rank.min(3))]).collect()
    };
    senses.iter().enumerate().map(candidate).collect()
}

/// What each spelling makes of the name, if it fits, and the scores.
fn spell(
    spellings: &[Spelling],
    weights: &impl Scorer,
    name: &str,
    traits: &Traits,
) -> (Vec<Option<String>>, Vec<f32>) {
    let spelt: Vec<_> = spellings.iter().map(|spelling| spelling.apply(name)).collect();
    let mut scores: Vec<f32> =
        spelt.iter().map(|it| if it.is_some() { 0.0 } else { f32::NEG_INFINITY }).chain([0.0]).collect();
    weights.add_scores(&spelling_features(traits), &mut scores);
    (spelt, scores)
}

fn spelling_features(traits: &Traits) -> [Feature; 7] {
    let [one, two, three] = traits.suffixes;
    [
        feature!(1),
        feature!(2, traits.is_analysed),
        feature!(3, traits.is_analysed, traits.tag),
        feature!(4, traits.is_analysed, traits.class),
        feature!(5, traits.is_analysed, traits.tag, one),
        feature!(6, traits.is_analysed, traits.tag, two),
        feature!(7, traits.is_analysed, three),
    ]
}
