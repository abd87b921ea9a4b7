//! The words that may head a predicate's arguments, with their features.

use super::view::View;
use crate::dependencies::traits::{NOWHERE, offset};
use crate::linear::{Feature, feature};

/// Without a tree, words on each side.
const REACH: usize = 15;
/// In a tree: the most words, arcs to each, and arcs downwards among those.
const MOST: usize = 60;
const STEPS: u8 = 5;
const STEPS_DOWN: u8 = 2;

pub struct Candidate {
    pub word: usize,
    pub features: Vec<Feature>,
}

/// The way through the tree from the predicate to a word.
#[derive(Clone, Copy, Default)]
struct Path {
    word: usize,
    previous: usize,
    ups: u8,
    downs: u8,
    relations: Feature,
    tags: Feature,
    /// Whether a word on the way up has a subject of its own.
    passes_subject: bool,
}

/// What is known of the predicate.
struct Predicate {
    word: usize,
    sense: Feature,
    /// In a tree, the relations that show its voice and its core arguments. Otherwise, the word that leads it.
    frame: Feature,
    voice: Feature,
}

pub fn candidates(view: &View, word: usize, sense: Feature) -> Vec<Candidate> {
    let it = view.at(word);
    let (frame, voice) = if view.has_tree {
        let is_core = |label: &str| ["subj", "obj", "comp", "pass"].iter().any(|name| label.contains(name));
        (view.frame(word, is_core), feature!(it.class, view.frame(word, |label| label.contains("pass")) != 0))
    } else {
        (view.line.before(word).ending, feature!(it.class, it.feats))
    };
    let predicate = Predicate { word, sense, frame, voice };
    let candidate = |word: usize, more: Vec<Feature>| Candidate {
        word,
        features: view.own([of_words(view, &predicate, word), more].concat()),
    };
    if view.has_tree {
        paths(view, word).iter().map(|path| candidate(path.word, of_path(view, &predicate, path))).collect()
    } else {
        let near = word.saturating_sub(REACH)..view.words.len().min(word + REACH + 1);
        near.map(|word| candidate(word, of_line(view, &predicate, word))).collect()
    }
}

fn is_subject(view: &View, word: usize) -> bool {
    view.words[word].attachment.is_some_and(|(_, label)| label.contains("subj"))
}

/// The shortest first.
fn paths(view: &View, predicate: usize) -> Vec<Path> {
    let mut paths = vec![Path { word: predicate, previous: NOWHERE, ..Path::default() }];
    let mut done = 0;
    while let Some(&path) = paths.get(done).filter(|path| paths.len() < MOST && path.ups + path.downs < STEPS)
    {
        done += 1;
        let on = |word: usize, arc: usize| Path {
            word,
            previous: path.word,
            relations: feature!(path.relations, view.relation(arc), word == arc),
            tags: feature!(path.tags, view.at(word).tag, word == arc),
            ..path
        };
        if path.downs < STEPS_DOWN {
            let children = view.tree.children_near(path.word, predicate, 12).iter();
            let others = children.filter(|&&child| child != path.previous);
            paths.extend(others.map(|&child| Path { downs: path.downs + 1, ..on(child, child) }));
        }
        if let Some(head) = view.tree.heads[path.word].filter(|_| path.downs == 0) {
            let passes_subject =
                path.passes_subject || view.children(path.word).any(|it| is_subject(view, it));
            paths.push(Path { ups: path.ups + 1, passes_subject, ..on(head, path.word) });
        }
    }
    paths
}

fn of_words(view: &View, predicate: &Predicate, word: usize) -> Vec<Feature> {
    let (p, a, side) = (view.at(predicate.word), view.at(word), word.cmp(&predicate.word));
    let distance = offset(word, predicate.word);
    vec![
        feature!(1, p.tag),
        feature!(2, a.lemma),
        feature!(3, a.form, p.tag),
        feature!(4, a.class, side),
        feature!(5, a.tag, p.tag, distance),
        feature!(6, p.lemma, a.lemma),
        feature!(7, predicate.sense, side),
        feature!(8, a.ending, predicate.voice, side),
        feature!(9, a.suffixes[1], a.tag),
        feature!(10, p.lemma, a.tag, side),
    ]
}

fn of_path(view: &View, predicate: &Predicate, path: &Path) -> Vec<Feature> {
    let (p, a, side) = (view.at(predicate.word), view.at(path.word), path.word < predicate.word);
    let (way, steps, relation) = (path.relations, feature!(path.ups, path.downs), view.relation(path.word));
    let own_relation = view.relation(predicate.word);
    let [first, last] = view.tree.edges[path.word].map(|edge| view.at(edge));
    let is_marker = |&child: &usize| {
        view.words[child]
            .attachment
            .is_some_and(|(_, label)| label.starts_with("case") || label.starts_with("mark"))
    };
    let marker = view.children(path.word).filter(is_marker).last().map_or(0, |child| view.at(child).lemma);
    let mut features = vec![
        feature!(20, way),
        feature!(21, way, p.tag),
        feature!(22, way, predicate.voice, side),
        feature!(23, way, predicate.sense),
        feature!(24, way, p.lemma),
        feature!(25, way, a.lemma),
        feature!(26, way, a.tag, p.tag),
        feature!(27, way, predicate.frame),
        feature!(28, way, path.passes_subject, p.tag),
        feature!(29, way, view.at(path.previous).lemma),
        feature!(30, way, own_relation, side),
        feature!(31, path.tags, p.tag),
        feature!(32, steps, p.tag),
        feature!(33, steps, own_relation),
        feature!(34, relation, path.downs, path.passes_subject, p.tag, side),
        feature!(35, relation, steps, p.tag),
        feature!(36, relation, a.class),
        feature!(37, marker, relation),
        feature!(38, marker, p.lemma),
        feature!(39, marker, a.lemma),
        feature!(40, marker, way, p.tag),
        feature!(41, marker, a.class, a.shape),
        feature!(42, first.ending, relation),
        feature!(43, last.ending, relation),
        feature!(44, way, a.feats),
        feature!(45, way, offset(path.word, predicate.word)),
        feature!(46, predicate.sense, relation, predicate.frame),
        feature!(47, way, p.suffixes[2], p.tag),
    ];
    features.extend(view.children(path.word).map(|child| feature!(48, view.at(child).lemma, relation)));
    if path.downs > 0 {
        let siblings =
            view.tree.children_near(path.previous, path.word, 3).iter().filter(|&&it| it != path.word);
        features.extend(siblings.map(|&it| feature!(49, way, view.relation(it), it < path.word)));
    }
    features
}

fn of_line(view: &View, predicate: &Predicate, word: usize) -> Vec<Feature> {
    let (line, place) = (view.line, predicate.word);
    let (p, a, side, distance) = (line.at(place), line.at(word), word < place, offset(word, place));
    let between = line.words.get(word.min(place) + 1..word.max(place)).unwrap_or_default();
    let count = |tag: Feature| between.iter().filter(|it| it.tag == tag).count().min(2);
    let (tags, like_predicate, like_word) = (feature!(side, p.tag, a.tag), count(p.tag), count(a.tag));
    let mut way: Vec<Feature> = between.iter().map(|it| it.tag).collect();
    way.dedup();
    let mut leads = (1..5).map(|back| line.at(word.wrapping_sub(back))).filter(|it| it.ending != it.fine);
    let [lead, earlier_lead] = [(); 2].map(|()| leads.next().map_or(0, |it| it.ending));
    let mut features = vec![
        feature!(60, way.iter().fold(tags, |all, &tag| feature!(all, tag))),
        feature!(61, tags, like_predicate, like_word),
        feature!(62, tags, line.before(word).ending),
        feature!(63, tags, line.after(word).ending),
        feature!(64, a.tag, line.after(word).tag, side),
        feature!(65, a.tag, line.before(word).tag, side),
        feature!(66, tags, predicate.frame, like_predicate),
        feature!(67, tags, line.after(place).ending, like_word),
        feature!(68, a.ending, p.tag, distance),
        feature!(69, a.class, predicate.voice, distance),
        feature!(70, lead, tags, like_word),
        feature!(71, lead, p.lemma, side),
        feature!(72, lead, earlier_lead, a.tag),
        feature!(73, p.lemma, distance),
        feature!(74, tags, between.iter().filter(|it| it.is_mark).count().min(2), like_predicate),
    ];
    way.sort_unstable();
    way.dedup();
    features.extend(way.iter().map(|&tag| feature!(75, tags, tag)));
    features
}
