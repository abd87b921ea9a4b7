//! Zero anaphora on synthetic data: GUM with its subject pronouns deleted.

use std::collections::BTreeMap;

use goldlens_learn::{Knowledge, Model};
use goldlens_metrics::measures::Measure;
use goldlens_model::vocabulary::{ANTECEDENT, FEATS, FORM, REFERS_TO, SUBJECT};
use goldlens_model::{Annotation, Arc, Document, DocumentLayer, IndexedText, LayerKind, Offset, Range, Span};

use crate::shared::{evaluate, load, train};

const KIND: LayerKind = LayerKind::ZeroAnaphora;
const REACH: Offset = Offset(6000);

/// A word's token, and its number in that.
type Place = (Range, Option<u16>);

fn place(span: &Span) -> Place {
    (span.range(), span.morpheme)
}

fn layer(document: &Document, kind: LayerKind) -> &Annotation {
    &document.layers[kind.name()].annotation
}

fn by_id(annotation: &Annotation) -> BTreeMap<&String, &Span> {
    annotation.spans.iter().filter_map(|span| Some((span.id.as_ref()?, span))).collect()
}

/// Each personal pronoun that is a subject and has no dependents, with its predicate and its features.
fn subject_pronouns(document: &Document) -> BTreeMap<Place, (Place, &str)> {
    let (tree, morphology) =
        (layer(document, LayerKind::Dependencies), layer(document, LayerKind::Morphology));
    let feats: BTreeMap<_, _> = morphology.spans.iter().map(|it| (place(it), it.feature(FEATS))).collect();
    let (words, subjects) =
        (by_id(tree), tree.arcs.iter().filter(|it| ["nsubj", "nsubj:pass"].contains(&&*it.label)));
    let leaves = subjects.filter(|subject| tree.arcs.iter().all(|arc| arc.from != subject.to));
    leaves
        .filter_map(|arc| {
            let [pronoun, predicate] = [&arc.to, &arc.from].map(|id| place(words[id]));
            let feats = feats[&pronoun].filter(|it| it.contains("PronType=Prs") && !it.contains("Poss"))?;
            Some((pronoun, (predicate, feats)))
        })
        .collect()
}

/// The text, the morphology and the trees without some words, and where the others now lie. Every word is a token,
/// with a space after it and a capital if it opens a sentence, so that no trace is left of what is gone.
fn without(document: &Document, is_gone: impl Fn(&Place) -> bool) -> (Document, BTreeMap<Place, Range>) {
    let (old, mut new, mut moved) = (IndexedText::new(&document.text), Document::default(), BTreeMap::new());
    let words: BTreeMap<_, _> =
        layer(document, LayerKind::Morphology).spans.iter().map(|it| (place(it), it)).collect();
    let (mut length, mut reached) = (0, Offset::ZERO);
    let mut write = |text: &mut String, more: &str| {
        let start = length;
        text.push_str(more);
        length += more.chars().count() as i32;
        Range::new(start, length)
    };
    for &sentence in &document.sentences {
        if old.slice(Range { start: reached, end: sentence.start }).unwrap().contains("\n\n") {
            write(&mut new.text, "\n\n");
        }
        let first = new.tokens.len();
        for (place, word) in words.iter().filter(|(place, _)| sentence.contains(place.0) && !is_gone(place)) {
            let mut form = word.feature(FORM).or(old.slice(place.0)).unwrap().to_owned();
            if let Some(initial) = form.get_mut(..1).filter(|_| new.tokens.len() == first) {
                initial.make_ascii_uppercase();
            }
            let range = write(&mut new.text, &form);
            write(&mut new.text, " ");
            new.tokens.push(range);
            moved.insert(*place, range);
        }
        new.sentences.extend(new.tokens[first..].iter().copied().reduce(Range::union));
        reached = sentence.end;
    }
    for kind in [LayerKind::Morphology, LayerKind::Dependencies] {
        let mut annotation = layer(document, kind).clone();
        annotation.retain_spans(|span| moved.contains_key(&place(span)));
        for span in &mut annotation.spans {
            (span.start, span.end) = moved[&place(span)].into();
            span.morpheme = None;
            span.set_feature(FORM, "");
        }
        new.layers.insert(kind.name().into(), DocumentLayer { annotation, covered: None });
    }
    (new, moved)
}

/// The first person is the speaker and the second the hearer. The third stands for the nearest earlier mention of
/// its chain that is left, or else for something outside.
fn with_dropped_subjects(document: &Document) -> Document {
    let pronouns = subject_pronouns(document);
    let (mut new, moved) = without(document, |place| pronouns.contains_key(place));
    let coreference = layer(document, LayerKind::Coreference);
    let mentions = by_id(coreference);
    let chains: Vec<Vec<Range>> = coreference
        .chains
        .iter()
        .map(|it| it.spans.iter().map(|id| mentions[id].range()).collect())
        .collect();
    let mut annotation = Annotation::default();
    for (&(token, _), &(predicate, feats)) in &pronouns {
        let start = moved[&predicate].start;
        let sentence = new.sentences.iter().find(|sentence| sentence.end > start).unwrap();
        let chain = chains.iter().filter(|chain| chain.contains(&token)).flatten();
        let earlier = chain.filter(|it| it.end <= token.start && !pronouns.keys().any(|gone| gone.0 == **it));
        let nearest = earlier.max_by_key(|mention| (mention.end, mention.start)).and_then(|mention| {
            let words = moved.iter().filter(|(place, _)| mention.contains(place.0));
            words.map(|(_, &range)| range).reduce(Range::union)
        });
        let from = annotation.intern(Span::new(Range { start, end: start }, SUBJECT));
        if annotation.arcs.iter().any(|arc| arc.from == from) {
            continue;
        }
        let to = match nearest.filter(|range| range.start >= sentence.start - REACH) {
            _ if feats.contains("Person=1") => "speaker".into(),
            _ if feats.contains("Person=2") => "hearer".into(),
            Some(range) => annotation.intern(Span::new(range, ANTECEDENT)),
            None => "outside".into(),
        };
        annotation.arcs.push(Arc { from, to, label: REFERS_TO.into() });
    }
    new.layers.insert(KIND.name().into(), DocumentLayer { annotation, covered: None });
    new
}

fn derived(name: &str) -> Option<Vec<Document>> {
    Some(load(name)?.iter().map(with_dropped_subjects).collect())
}

/// By each dropped subject's place: its antecedent or its referent.
fn answers(annotation: &Annotation) -> BTreeMap<Offset, Result<Range, String>> {
    let spans = by_id(annotation);
    let answer = |to: &String| spans.get(to).map(|span| span.range()).ok_or(to.clone());
    annotation.arcs.iter().map(|arc| (spans[&arc.from].start, answer(&arc.to))).collect()
}

/// Prints how often `is_right` holds, of all dropped subjects and of those with an antecedent, and gives both.
fn accuracy(setting: &str, outcomes: impl Iterator<Item = (Result<Range, String>, bool)>) -> [f64; 2] {
    let mut counts = [[0.0; 2]; 2];
    for (key, is_right) in outcomes {
        for [right, all] in &mut counts[..1 + usize::from(key.is_ok())] {
            (*right, *all) = (*right + f64::from(is_right), *all + 1.0);
        }
    }
    let shares @ [all, worded] = counts.map(|[right, all]| 100.0 * right / all);
    println!(
        "{setting}: {all:.1}% of {}, {worded:.1}% of the {} with an antecedent",
        counts[0][1], counts[1][1]
    );
    shares
}

/// It is right if the subject's head lies anywhere in the antecedent, while the model must find the very words.
fn nearest_earlier_subject(documents: &[Document]) -> [f64; 2] {
    let outcomes = documents.iter().flat_map(|document| {
        let tree = layer(document, LayerKind::Dependencies);
        let (words, arcs) = (by_id(tree), tree.arcs.iter().filter(|arc| arc.label.starts_with("nsubj")));
        let subjects: Vec<Range> = arcs.map(|arc| words[&arc.to].range()).collect();
        answers(layer(document, KIND)).into_iter().map(move |(at, key)| {
            let nearest = subjects.iter().filter(|subject| subject.end <= at).max();
            let is_right =
                key.as_ref().ok().zip(nearest).is_some_and(|(key, nearest)| key.contains(*nearest));
            (key, is_right)
        })
    });
    accuracy("Nearest earlier subject", outcomes)
}

fn given_subjects(setting: &str, model: &Model, documents: &[Document]) -> [f64; 2] {
    let outcomes = documents.iter().flat_map(|document| {
        let mut shown = document.clone();
        let key = shown.layers.remove(KIND.name()).unwrap().annotation;
        let subjects = key.spans.iter().filter(|span| span.label == SUBJECT);
        let given = Annotation::of_spans(subjects.map(|span| Span::new(span.range(), SUBJECT)).collect());
        let response = model.complete(&shown, Range::of(&shown.text), &given, &Knowledge::default()).unwrap();
        let response = answers(&response);
        answers(&key).into_iter().map(move |(at, key)| (key.clone(), response.get(&at) == Some(&key)))
    });
    accuracy(setting, outcomes)
}

/// Prints the figures, and gives the F1 with antecedents.
fn end_to_end(setting: &str, model: &Model, documents: &[Document]) -> f64 {
    let tallies = evaluate(model, documents);
    let [found, resolved] =
        [Measure::Detection, Measure::Antecedent].map(|it| 100.0 * tallies.score(it).unwrap().f1);
    println!("{setting}: detection F1 {found:.1}, F1 with antecedent {resolved:.1}");
    resolved
}

#[test]
fn beats_the_nearest_earlier_subject() {
    let Some(documents) = derived("ud-en-gum/train") else { return };
    let (model, mut test) = (train(KIND, &documents), derived("ud-en-gum/en_gum-ud-test.conllu").unwrap());
    let baseline = nearest_earlier_subject(&test);
    let rich = given_subjects("Given the subjects", &model, &test);
    let found = end_to_end("End to end", &model, &test);
    test.iter_mut().for_each(|document| document.layers.retain(|name, _| name == KIND.name()));
    let bare = given_subjects("Given the subjects, bare text", &model, &test);
    end_to_end("End to end, bare text", &model, &test);
    assert!(rich[0] > baseline[0] && rich[1] > baseline[1] && bare[0] > baseline[0] && found > baseline[0]);
}
