//! Changes to a tree, and the reasons for refusing one.

use goldlens_drawing::dependencies::Head;
use goldlens_model::Arc;
use goldlens_model::vocabulary::{ROOT, WORD};

use super::{DependenciesTool, Sentence};
use crate::editor::{Editor, Outcome};
use crate::tools::word_row::turn_to_open_dispute;

impl Sentence {
    /// Why the word cannot take that head, if it cannot.
    pub(super) fn clash(&self, word: usize, head: Option<usize>) -> Option<String> {
        let obstacles = self.tree.obstacles(word, head);
        let names: Vec<String> = obstacles.iter().map(|&other| self.name(other)).collect();
        let (first, word) = (names.first()?, self.name(word));
        Some(match (head, names.len()) {
            (None, _) => format!("A tree has one root, and that is {first}."),
            (_, 1) => format!("That would make a cycle: {first} depends on {word}."),
            _ => format!(
                "That would make a cycle: {first} depends on {word}, through {}.",
                names[1..].join(", ")
            ),
        })
    }

    pub(super) fn allow(&self, word: usize, head: Option<usize>) -> Result<(), String> {
        let remedy = match head {
            None => " Esc and then M moves the root here.",
            Some(head) if head == word => return Err("A word cannot be its own head.".into()),
            Some(head) if self.tree.parent(head) == Some(word) => " V on that dependent reverses the arc.",
            _ => " Change one of those arcs first.",
        };
        self.clash(word, head).map_or(Ok(()), |clash| Err(clash + remedy))
    }

    /// Gives each word its head, or none, as one step.
    pub(super) fn attach(
        &self,
        editor: &mut Editor,
        changes: &[(usize, Option<Head>)],
    ) -> Result<(), String> {
        editor.edit(&|annotation| {
            for (word, head) in changes {
                let mut id_of = |word: usize| {
                    // A token that had only some of its words marked would lose the others.
                    for sibling in self.words.iter().filter(|other| other.range == self.words[word].range) {
                        annotation.intern(sibling.span(WORD));
                    }
                    annotation.intern(self.words[word].span(WORD))
                };
                let to = id_of(*word);
                let arc = head.as_ref().map(|head| Arc {
                    from: head.word.map_or(ROOT.into(), id_of),
                    to: to.clone(),
                    label: head.relation.clone(),
                });
                annotation.arcs.retain(|arc| arc.to != to);
                annotation.arcs.extend(arc);
            }
        })
    }
}

fn root() -> Head {
    Head { word: None, relation: ROOT.into() }
}

impl DependenciesTool {
    /// Writes the entry into the tree, with the relation that was clicked or else typed.
    pub(super) fn take(
        &mut self,
        editor: &mut Editor,
        sentence: &Sentence,
        clicked: Option<&str>,
    ) -> Outcome {
        let entry = self.entry.as_ref().ok_or("")?;
        let word = entry.head.ok_or("First give the head: type its number, or click it.")?.checked_sub(1);
        sentence.allow(self.cursor, word)?;
        let head = match (word, clicked) {
            (None, None) if ROOT.starts_with(&entry.picker.typed) => root(),
            (None, _) => {
                return Err(
                    "The root has no other relation. Give a word as the head, or type 0 alone.".into()
                );
            }
            (_, Some(relation)) => Head { word, relation: relation.into() },
            (_, None) => Head { word, relation: entry.picker.chosen(editor)? },
        };
        sentence.attach(editor, &[(self.cursor, Some(head))])?;
        self.go_on(editor)
    }

    /// To the next open dispute, or else the next word without a head.
    pub(super) fn go_on(&mut self, editor: &mut Editor) -> Outcome {
        let sentence = Sentence::of(editor);
        let done = sentence.describe(self.cursor);
        self.entry = None;
        if let Some(next) = turn_to_open_dispute(self, editor) {
            return Ok(done + &next);
        }
        let Some(next) = sentence.without_head(self.cursor).filter(|_| editor.undecided() == 0) else {
            return Ok(format!("{done}. {}", sentence.progress(editor, false)));
        };
        self.cursor = next;
        Ok(format!("{done}. Next, {}", sentence.name(next)))
    }

    pub(super) fn remove(&mut self, editor: &mut Editor, sentence: &Sentence) -> Outcome {
        sentence.tree.0[self.cursor].as_ref().ok_or("This word has no head to remove.")?;
        sentence.attach(editor, &[(self.cursor, None)])?;
        self.move_to(&Sentence::of(editor), self.cursor)
    }

    /// An earlier root is left without a head, and offered the new one.
    pub(super) fn make_root(&mut self, editor: &mut Editor, sentence: &Sentence) -> Outcome {
        let (word, former) = (self.cursor, sentence.tree.obstacles(self.cursor, None).first().copied());
        let Some(former) = former else {
            sentence.attach(editor, &[(word, Some(root()))])?;
            return self.go_on(editor);
        };
        sentence.attach(editor, &[(word, Some(root())), (former, None)])?;
        (self.cursor, self.entry) = (former, None);
        self.aim(sentence, word + 1, false)?;
        Ok(format!(
            "{} is the root. Which relation has {} to it?",
            sentence.name(word),
            sentence.name(former)
        ))
    }

    /// The word takes its head's place in the tree, and the head hangs from it.
    pub(super) fn reverse(&mut self, editor: &mut Editor, sentence: &Sentence) -> Outcome {
        let (word, heads) = (self.cursor, &sentence.tree.0);
        let head = sentence
            .tree
            .parent(word)
            .ok_or("This word depends on no other, so there is no arc to reverse.")?;
        let turned = heads[word].clone().map(|arc| Head { word: Some(word), ..arc });
        sentence.attach(editor, &[(word, heads[head].clone()), (head, turned)])?;
        (self.cursor, self.entry) = (head, None);
        let sentence = Sentence::of(editor);
        self.open(&sentence);
        Ok(format!("Reversed. {}. Type another relation, or press Enter.", sentence.describe(head)))
    }
}
