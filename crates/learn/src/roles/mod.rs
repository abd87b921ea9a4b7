//! Learns roles in four steps: which words are predicates, their senses, the heads of their arguments with a role
//! for each, and how far an argument reaches from its head.

mod arguments;
mod candidates;
mod gold;
mod phrases;
mod predicates;
mod senses;
mod sheet;
#[cfg(test)]
mod tests;
mod view;

use goldlens_model::vocabulary::{PREDICATE, SENSE};
use goldlens_model::{Annotation, Document, LayerKind, Range, Span};
use serde::{Deserialize, Serialize};

use self::arguments::Arguments;
use self::gold::{Proposition, Propositions};
use self::phrases::{Phrases, Seed};
use self::senses::Senses;
use self::sheet::Sheet;
use self::view::View;
use crate::dependencies::fitting::{chance, passes, trust};
use crate::dependencies::reader::Reader;
use crate::linear::{Scorer, Trainer, Weights};
use crate::sentences::{Depth, covered, sentences};
use crate::training::{Failure, Knowledge, Learner, Training};

/// Of a predicate. The best F1 lies a little below even odds.
const LEAST_CHANCE: f32 = 0.4;

#[derive(Serialize, Deserialize)]
pub struct Roles {
    reader: Reader,
    /// Whether it has learnt from any.
    reads_trees: bool,
    predicates: Weights,
    senses: Senses,
    arguments: Arguments,
    phrases: Phrases,
    trust: f32,
}

struct Lesson<'a> {
    view: View<'a>,
    propositions: Vec<Proposition<'a>>,
    /// Whether it is the sentence before it again, without the tree.
    is_repeat: bool,
}

/// A predicate's span, its head, and the chance that it is one.
type Predicate = (Span, usize, f32);

impl Learner for Roles {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        let (mut gold, mut sources, mut layers) = (Vec::new(), Vec::new(), Vec::new());
        for document in training.documents {
            training.report(0.0)?;
            let Some(layer) = document.layers.get(LayerKind::Roles.name()) else { continue };
            gold.extend(covered(document, LayerKind::Roles, Depth::Dependencies));
            sources.resize(gold.len(), layers.len());
            layers.push(Propositions::of(&layer.annotation));
        }
        let (reader, lines) = Reader::train(training, 0.0..0.2, &gold, |_| true)?;
        let mut lessons = Vec::new();
        for ((sentence, line), source) in gold.iter().zip(&lines).zip(sources) {
            training.report(0.2)?;
            let view = View::of(&sentence.words, line);
            let has_tree = view.has_tree;
            let lesson =
                |view, is_repeat| Lesson { view, propositions: layers[source].within(sentence), is_repeat };
            lessons.push(lesson(view, false));
            // The model must also serve for text that has no tree.
            lessons.extend(has_tree.then(|| lesson(View::flat(&sentence.words, line), true)));
        }

        let mut predicates = Trainer::new(0.2);
        let words = lessons.iter().map(|lesson| lesson.view.words.len()).sum();
        training.passes(0.2..0.3, passes(words, 4), &lessons, |Lesson { view, propositions, .. }, _| {
            let mut wanted = vec![0.0; view.words.len()];
            propositions.iter().for_each(|proposition| wanted[proposition.word] = 1.0);
            for (word, wanted) in wanted.into_iter().enumerate() {
                let features = predicates::features(view, word);
                predicates.update(&features, [(0, wanted - chance(predicates.score(&features)))]);
            }
            predicates.step();
        })?;
        Ok(Roles {
            reader,
            reads_trees: 10 * lessons.iter().filter(|lesson| lesson.view.has_tree).count() > lessons.len(),
            predicates: predicates.finish(),
            senses: Senses::train(training, 0.3..0.35, &lessons)?,
            arguments: Arguments::train(training, 0.35..0.9, &lessons)?,
            phrases: Phrases::train(training, 0.9..1.0, &lessons)?,
            trust: trust(gold.iter().map(|sentence| sentence.words.len()).sum()),
        })
    }

    fn predict(&self, document: &Document, within: Range, _: &Knowledge) -> Result<Annotation, Failure> {
        Ok(self.annotate(document, within, None))
    }
}

impl Roles {
    /// Labels the arguments of the predicates in `given`, and finds a sense for those that have none.
    pub(crate) fn complete(
        &self,
        document: &Document,
        within: Range,
        given: &Annotation,
        _knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        Ok(self.annotate(document, within, Some(Propositions::of(given))))
    }

    fn annotate(&self, document: &Document, within: Range, given: Option<Propositions>) -> Annotation {
        let mut annotation = Annotation::default();
        for sentence in sentences(document, &[within], Depth::Dependencies) {
            let (words, line) = (&sentence.words, self.reader.read(&sentence.words));
            let view = if self.reads_trees { View::of(words, &line) } else { View::flat(words, &line) };
            let predicates = match &given {
                Some(given) => {
                    given.within(&sentence).iter().map(|it| (it.span.clone(), it.word, 1.0)).collect()
                }
                None => self.find_predicates(&view),
            };
            let mut sheet = Sheet::new(&mut annotation, words);
            predicates.into_iter().for_each(|predicate| self.fill(&mut sheet, &view, predicate));
        }
        annotation.sort();
        annotation
    }

    fn find_predicates(&self, view: &View) -> Vec<Predicate> {
        let found = view.words.iter().enumerate().filter_map(|(place, word)| {
            let chance = chance(self.predicates.score(&predicates::features(view, place)));
            (chance > LEAST_CHANCE).then(|| (word.span(PREDICATE), place, chance))
        });
        found.collect()
    }

    fn fill(&self, sheet: &mut Sheet, view: &View, (mut span, predicate, is_predicate): Predicate) {
        let is_predicate = self.trust * is_predicate;
        let given = span.feature(SENSE).map(|sense| (sense.to_owned(), 1.0));
        let (sense, has_sense) = given.unwrap_or_else(|| self.senses.choose(view, predicate));
        span.set_feature(SENSE, &sense);
        let position = sheet.add(span, is_predicate * has_sense);
        let mut taken: Vec<std::ops::RangeInclusive<usize>> = Vec::new();
        let found = self.arguments.find(view, predicate, &sense);
        for argument in &found {
            let seed = Seed { predicate, head: argument.head, role: argument.role };
            let is_taken = |word: usize| taken.iter().any(|phrase| phrase.contains(&word));
            if is_taken(argument.head) {
                continue;
            }
            let (edges, has_edges) = match sheet.is_full(argument.head) {
                true => ([argument.head; 2], 0.0),
                false => self.phrases.widen(view, seed, |word| is_taken(word) || sheet.is_full(word)),
            };
            taken.push(edges[0]..=edges[1]);
            let [is_argument, has_role] = argument.chances;
            sheet.add_role(position, argument.role, edges, is_predicate * is_argument * has_role * has_edges);
        }
    }
}
