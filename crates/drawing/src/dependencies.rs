//! A dependency tree, read off an annotation and drawn as an arc diagram.

use goldlens_model::{Annotation, Word};

use crate::arcs::{Bow, Bracket, Column, Diagram};
use crate::{Element, Scene};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// `None` for the root.
    pub word: Option<usize>,
    pub relation: String,
}

/// Each word's head, where it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree(pub Vec<Option<Head>>);

impl Tree {
    pub fn of(words: &[Word], annotation: &Annotation) -> Tree {
        let mut heads = vec![None; words.len()];
        // `None` for a referent, and `Some(None)` for a span that is not one of the words.
        let word_of = |id| annotation.span(id).map(|span| words.iter().position(|word| word.is_under(span)));
        for arc in &annotation.arcs {
            if let (Some(Some(to)), from @ (None | Some(Some(_)))) = (word_of(&arc.to), word_of(&arc.from)) {
                heads[to] = Some(Head { word: from.flatten(), relation: arc.label.clone() });
            }
        }
        Tree(heads)
    }

    pub fn parent(&self, word: usize) -> Option<usize> {
        self.0[word].as_ref()?.word
    }

    pub fn is_root(&self, word: usize) -> bool {
        self.0[word].as_ref().is_some_and(|head| head.word.is_none())
    }

    /// The word, its head, and so on upwards. It ends even in a cycle.
    pub fn ancestry(&self, word: usize) -> Vec<usize> {
        std::iter::successors(Some(word), |&word| self.parent(word)).take(self.0.len()).collect()
    }

    /// What stands against `word` taking that head: the other root, or the words whose arcs would close a cycle.
    pub fn obstacles(&self, word: usize, head: Option<usize>) -> Vec<usize> {
        let Some(head) = head else {
            return (0..self.0.len()).filter(|&other| other != word && self.is_root(other)).collect();
        };
        let mut line = self.ancestry(head);
        line.truncate(line.iter().position(|&above| above == word).unwrap_or(0));
        line
    }

    pub fn bows(&self) -> Vec<Bow> {
        self.0.iter().enumerate().filter_map(|(word, head)| Some(head.as_ref()?.bow(word))).collect()
    }
}

impl Head {
    pub fn bow(&self, dependent: usize) -> Bow {
        Bow { from: self.word, to: dependent, label: self.relation.clone(), ..Bow::default() }
    }

    /// Such as `nsubj of 4 “sleeps”`.
    pub fn describe(&self, words: &[Word]) -> String {
        match self.word {
            Some(word) => format!("{} of {}", self.relation, numbered(words, word)),
            None => "the root".into(),
        }
    }
}

/// The form is isolated, so that one written from right to left does not reorder the line around it.
pub fn numbered(words: &[Word], word: usize) -> String {
    let form = &words[word].form;
    match form.chars().any(crate::is_right_to_left) {
        true => format!("{} “\u{2068}{form}\u{2069}”", word + 1),
        false => format!("{} “{form}”", word + 1),
    }
}

/// The words with their numbers and tags, and no arcs yet.
pub fn bare_diagram(scene: &Scene) -> Diagram {
    let mut diagram = Diagram { right_to_left: scene.is_right_to_left(), ..Diagram::default() };
    for (index, word) in scene.words.iter().enumerate() {
        let tags: Vec<&str> = word.segments.iter().map(|segment| segment.tag.as_str()).collect();
        let mut notes = vec![(index + 1).to_string()];
        notes.extend((!tags.is_empty()).then(|| tags.join("+")));
        let class = if scene.is_stressed(word.range) { "stressed" } else { "" }.into();
        diagram.columns.push(Column { form: word.form.clone(), notes, class, attributes: Vec::new() });
        if index > 0 && scene.words[index - 1].range == word.range {
            match diagram.brackets.last_mut().filter(|bracket| bracket.last == index - 1) {
                Some(bracket) => bracket.last = index,
                None => {
                    let caption = scene.slice(word.range).into();
                    diagram.brackets.push(Bracket { first: index - 1, last: index, caption });
                }
            }
        }
    }
    diagram
}

pub fn picture(scene: &Scene) -> Element {
    let tree = Tree::of(scene.words, scene.annotation);
    let mut diagram = Diagram { bows: tree.bows(), ..bare_diagram(scene) };
    for bow in &mut diagram.bows {
        bow.class.clone_from(&diagram.columns[bow.to].class);
    }
    let said = |(word, head): (usize, &Option<Head>)| {
        let head = head.as_ref().map_or("no head".into(), |head| head.describe(scene.words));
        format!("{}: {head}. ", numbered(scene.words, word))
    };
    diagram.draw("Dependency tree", &tree.0.iter().enumerate().map(said).collect::<String>())
}
