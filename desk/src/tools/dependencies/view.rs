//! The tree's picture with the cursor, the entry and the disputes added.

use goldlens_drawing::arcs::{Bow, Diagram};
use goldlens_drawing::dependencies::bare_diagram;
use goldlens_drawing::{Element, Scene, element};

use super::{DependenciesTool, Entry, Sentence};
use crate::adjudication::version_name;
use crate::editor::Editor;
use crate::tools::Tool;
use crate::tools::word_cursor::bar_button;
use crate::tools::word_row::{key_panel, word_bar};
use crate::tools::wordwise::{panel, text};

/// A longer sentence may not fit the screen, and is also shown as running text.
const WORDS_IN_VIEW: usize = 11;

impl DependenciesTool {
    /// The word that the entry has as the head.
    fn aimed(&self, count: usize) -> Option<usize> {
        self.entry.as_ref()?.head?.checked_sub(1).filter(|&head| head < count)
    }

    /// Each word's classes.
    fn states(&self, editor: &Editor, sentence: &Sentence) -> Vec<String> {
        let count = sentence.words.len();
        let cursor = self.cursor.min(count - 1);
        let head = if self.entry.is_some() { self.aimed(count) } else { sentence.tree.parent(cursor) };
        let classes = |(word, is_open)| {
            let states = [
                (word == cursor, " current"),
                (Some(word) == head, " head"),
                (is_open, " disputed"),
                (sentence.tree.0.get(word) == Some(&None), " loose"),
            ];
            states.iter().filter(|state| state.0).map(|state| state.1).collect()
        };
        sentence.in_open_disputes(editor).into_iter().enumerate().map(classes).collect()
    }

    pub(super) fn side(&self, editor: &Editor, scene: &Scene) -> Element {
        let mut panels = Vec::new();
        if scene.words.len() > WORDS_IN_VIEW {
            let mut overview = element("p", "tree-overview").set("dir", &scene.direction());
            for (word, states) in self.states(editor, &Sentence::of(editor)).iter().enumerate() {
                let small = element("span", states)
                    .set("data-name", &format!("w{word}"))
                    .child(text("bdi", "", &scene.words[word].form))
                    .child(text("sub", "", &(word + 1).to_string()));
                overview =
                    overview.child(if word == self.cursor { small.set("data-follow", &"") } else { small });
            }
            panels.push(panel("Whole sentence", vec![overview]));
        }
        element("div", "tree-side").children(panels).child(key_panel(self.keys()))
    }

    pub(super) fn sheet(&self, editor: &Editor, scene: &Scene) -> Element {
        let sentence = &Sentence::of(editor);
        let (sheet, count) = (element("div", "tree-tool"), sentence.words.len());
        if count == 0 {
            return sheet.text("This unit has no words.");
        }
        let cursor = self.cursor.min(count - 1);
        let aimed = self.aimed(count);
        // While a number is typed, the view stays with the word; the line below names the head.
        let followed =
            aimed.filter(|_| self.entry.as_ref().is_some_and(|entry| !entry.is_typed)).unwrap_or(cursor);
        let mut diagram = bare_diagram(scene);
        for (word, states) in self.states(editor, sentence).into_iter().enumerate() {
            let column = &mut diagram.columns[word];
            column.attributes.push(("data-name", format!("w{word}")));
            column.attributes.extend((word == followed).then(|| ("data-follow", String::new())));
            column.notes[0] += if states.contains("disputed") { " ?" } else { "" };
            column.class = states;
        }
        (diagram.bows, diagram.least_levels) = (sentence.tree.bows(), 4);
        for bow in &mut diagram.bows {
            bow.name = format!("arc{}", bow.to);
            bow.class = if bow.to == cursor { "current" } else { "" }.into();
        }
        let clashes = add_options(editor, sentence, &mut diagram);
        // Last, so that it is drawn over the stem that it shares.
        if let Some(at) = diagram.bows.iter().position(|bow| bow.class == "current") {
            let current = diagram.bows.remove(at);
            diagram.bows.push(current);
        }
        let entry = self.entry.as_ref().filter(|entry| entry.head.is_none_or(|head| head <= count));
        if let Some(entry) = entry.filter(|entry| entry.head.is_some() && aimed != Some(cursor)) {
            let label = if aimed.is_some() {
                entry.picker.chosen(editor).unwrap_or("?".into())
            } else {
                "root".into()
            };
            let class =
                if sentence.tree.obstacles(cursor, aimed).is_empty() { "draft" } else { "draft clash" };
            diagram
                .bows
                .iter_mut()
                .filter(|bow| bow.class == "current")
                .for_each(|bow| bow.class = if bow.from == aimed { "covered" } else { "replaced" }.into());
            diagram.bows.push(Bow {
                from: aimed,
                to: cursor,
                label,
                class: class.into(),
                floats: true,
                ..Bow::default()
            });
        }
        let progress = sentence.progress(editor, self.has_just_entered);

        let bar = match entry.filter(|entry| !entry.is_dragged) {
            Some(entry) => entry_bar(editor, sentence, cursor, entry),
            None => actions(sentence, cursor, &progress),
        };
        sheet
            .child(diagram.draw("Dependency tree", &progress))
            .child(element("div", "tree-controls").children(clashes).child(bar))
    }
}

/// Draws each version's arc for the dispute on show, and gives a notice for each that the tree cannot take.
fn add_options(editor: &Editor, sentence: &Sentence, diagram: &mut Diagram) -> Vec<Element> {
    let mut notices = Vec::new();
    let on_show =
        editor.dispute().and_then(|dispute| Some((dispute, sentence.disputed_word(editor, dispute)?)));
    let Some((dispute, word)) = on_show else { return notices };
    let heads = sentence.offered_heads(editor, dispute);
    for (version, offered) in heads.iter().enumerate() {
        let Some(head) = offered.as_ref().filter(|_| !heads[..version].contains(offered)) else { continue };
        let (name, is_taken) = (version_name(version), *offered == sentence.tree.0[word]);
        let obstacles = sentence.tree.obstacles(word, head.word);
        diagram.bows.retain(|bow| !is_taken || bow.to != word || bow.name.is_empty());
        diagram
            .bows
            .iter_mut()
            .filter(|bow| obstacles.contains(&bow.to))
            .for_each(|bow| bow.class = "clash".into());
        diagram.bows.push(Bow {
            label: format!("{}{name}: {}", if is_taken { "✓ " } else { "" }, head.relation),
            class: format!("offered version-{}", version % 4),
            ..head.bow(word)
        });
        notices.extend(sentence.clash(word, head.word).map(|clash| {
            let way_out = bar_button(
                &format!("version{version}"),
                &format!("Take {name} there too"),
                &format!("⇧{name}"),
            );
            let why = element("span", "").text(&format!("{name} does not fit. {clash}"));
            element("p", "notice warning tree-clash").child(why).child(way_out)
        }));
    }
    notices
}

fn actions(sentence: &Sentence, word: usize, progress: &str) -> Element {
    let head = sentence.tree.0[word].as_ref();
    let mut buttons =
        vec![bar_button("edit", if head.is_some() { "Change" } else { "Give a head" }, "Space")];
    if sentence.tree.parent(word).is_some() {
        buttons.extend([bar_button("head", "Go to head", "↑"), bar_button("reverse", "Reverse", "V")]);
    }
    buttons.extend((!sentence.tree.is_root(word)).then(|| bar_button("root", "Make root", "M")));
    buttons.extend(head.map(|_| bar_button("remove", "Remove", "Del")));
    let hint =
        "Type the head's number and the relation, such as 4 nsubj, or drag from the head to this word.";
    element("div", "").child(word_bar(&sentence.describe(word)).children(buttons)).child(
        element("p", "word-hint muted").text(progress).text(" ").text(if head.is_none() { hint } else { "" }),
    )
}

fn entry_bar(editor: &Editor, sentence: &Sentence, word: usize, entry: &Entry) -> Element {
    let lead = entry.head.map(|head| format!("{head} ")).unwrap_or_default();
    let head = match entry.head.map(|head| head.checked_sub(1)) {
        Some(Some(head)) => format!("depends on {}", sentence.name(head)),
        Some(None) => "is the root".into(),
        None => "depends on which word? Type its number, use ← →, or click it.".into(),
    };
    let line = word_bar(&format!("{} {head}", sentence.name(word))).children(vec![
        entry.picker.field(&lead, "4 nsubj"),
        bar_button("take", "Take", "Enter"),
        bar_button("cancel", "Cancel", "Esc"),
    ]);
    let needs_relation = entry.head.is_some_and(|head| head > 0);
    element("div", "").child(line).children(Vec::from_iter(needs_relation.then(|| entry.picker.list(editor))))
}
