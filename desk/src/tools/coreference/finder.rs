//! The field in which a chain is found by its words, or a type is given.

use goldlens_drawing::prose::quotation;
use goldlens_drawing::{Element, element};
use goldlens_model::{IndexedText, Subject};

use super::CoreferenceTool;
use super::side::summary;
use crate::editor::{Editor, Outcome};
use crate::tools::Input;
use crate::tools::word_cursor::{bar_button, numbered};

const CHAINS_OFFERED: usize = 8;

pub struct Finder {
    purpose: Purpose,
    typed: String,
    highlighted: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Assign,
    Merge,
    /// Move the mentions of the dispute on show.
    Answer,
    Type {
        whole_chain: bool,
    },
}

impl CoreferenceTool {
    pub(super) fn open_finder(&mut self, editor: &Editor, purpose: Purpose) -> Outcome {
        self.subjects(editor, purpose)?;
        self.finder = Some(Finder { purpose, typed: String::new(), highlighted: 0 });
        Ok(self.caption(editor, purpose))
    }

    /// A click elsewhere closes it, and is left to do what it does.
    pub(super) fn work_finder(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let offers = self.offers(editor, self.finder.as_ref()?);
        let (finder, count) = (self.finder.as_mut()?, offers.len().max(1));
        let name = match input {
            Input::Key(press) => &*press.name().to_owned(),
            Input::Click { name, .. } => name,
            Input::Typed(typed) => {
                (finder.typed, finder.highlighted) = (typed.into(), 0);
                return Some(Ok(String::new()));
            }
            _ => "",
        };
        match name {
            "ArrowDown" => finder.highlighted = (finder.highlighted + 1) % count,
            "ArrowUp" => finder.highlighted = (finder.highlighted + count - 1) % count,
            "Escape" | "Tab" | "cancel" => self.finder = None,
            _ if name == "Enter" || name.starts_with("pick") => {
                let picked = offers.get(numbered(name, "pick ").unwrap_or(finder.highlighted));
                let purpose = finder.purpose;
                return Some(self.take(editor, purpose, picked.copied()).inspect(|_| self.finder = None));
            }
            _ => {
                self.finder.take_if(|_| !matches!(input, Input::Key(_)));
                return None;
            }
        }
        Some(Ok(String::new()))
    }

    fn take(&mut self, editor: &mut Editor, purpose: Purpose, picked: Option<usize>) -> Outcome {
        let spans = self.subjects(editor, purpose)?;
        match (purpose, picked) {
            (_, None) => Err("Nothing matches. Type something else, or press Esc.".into()),
            (Purpose::Assign, number) => self.assign(editor, number),
            (Purpose::Merge | Purpose::Answer, Some(number)) => self.merge(editor, &spans, number),
            (Purpose::Type { .. }, Some(label)) => {
                let label = editor.schema.labels[label].name.clone();
                self.set_type(editor, &spans, &label)
            }
        }
    }

    /// The mentions that it would change.
    fn subjects(&self, editor: &Editor, purpose: Purpose) -> Result<Vec<usize>, String> {
        let chains = self.chains(editor);
        Ok(match (purpose, editor.dispute().map(|dispute| &dispute.subject)) {
            (Purpose::Assign, _) => self.selected(editor).into_iter().collect(),
            (Purpose::Answer, Some(Subject::Mentions(ids))) => {
                let is_meant =
                    |&span: &usize| editor.spans()[span].id.as_ref().is_some_and(|id| ids.contains(id));
                (0..editor.spans().len()).filter(is_meant).collect()
            }
            (Purpose::Type { whole_chain: false }, _) => {
                vec![self.mention(editor)?]
            }
            _ => chains.around(self.mention(editor)?).members.clone(),
        })
    }

    /// Places among the labels, or numbers of chains: the one typed, the one in hand, then the last mentioned.
    fn offers(&self, editor: &Editor, finder: &Finder) -> Vec<usize> {
        let typed = finder.typed.trim().to_lowercase();
        let mut offers = Vec::new();
        match finder.purpose {
            Purpose::Type { .. } => {
                for (index, label) in
                    editor.schema.labels.iter().enumerate().filter(|(_, label)| !label.retired)
                {
                    offers.extend(label.name.to_lowercase().starts_with(&typed).then_some(index));
                }
            }
            purpose => {
                let (chains, spans) = (self.chains(editor), editor.spans());
                let own = self.subjects(editor, purpose).unwrap_or_default();
                let own = own.first().map(|&span| chains.around(span).number);
                let mut offer = |number: usize| {
                    let is_new = Some(number) != own && !offers.contains(&number);
                    offers.extend((is_new && offers.len() < CHAINS_OFFERED).then_some(number));
                };
                let named = if typed.is_empty() { Some(self.hand) } else { typed.parse().ok() };
                named.filter(|&number| chains.numbered(number).is_some()).into_iter().for_each(&mut offer);
                let here = spans.iter().take_while(|span| span.start < self.cursor.range().start).count();
                // Mentions that begin with what was typed come before those that only hold it.
                let mut holding = Vec::new();
                for span in (0..here).rev().chain(here..spans.len()) {
                    match editor.words(&spans[span]).to_lowercase().find(&typed) {
                        Some(0) => offer(chains.around(span).number),
                        Some(_) => holding.push(chains.around(span).number),
                        None => {}
                    }
                }
                holding.into_iter().for_each(offer);
            }
        }
        offers
    }

    pub(super) fn draw_finder(&self, editor: &Editor, finder: &Finder) -> Element {
        let (offers, chains) = (self.offers(editor, finder), self.chains(editor));
        let mut list =
            element("ul", "").set("id", &"found").set("role", &"listbox").set("aria-label", &"Matches");
        for (index, &offer) in offers.iter().enumerate() {
            let content = match (finder.purpose, chains.numbered(offer)) {
                (Purpose::Type { .. }, _) | (_, None) => {
                    let label = &editor.schema.labels[offer];
                    vec![element("b", "").text(&label.name), element("span", "also").text(&label.description)]
                }
                (_, Some(chain)) => summary(editor, chain),
            };
            let row = element("li", "chain-line").set("role", &"option").set("id", &format!("found-{index}"));
            let row = row.set("aria-selected", &(index == finder.highlighted));
            list = list.child(row.set("data-name", &format!("pick {index}")).children(content));
        }
        let mut field = element("input", "").set("type", &"text").set("data-field", &"finder");
        field = field.set("value", &finder.typed).set("dir", &"auto").set("autocomplete", &"off");
        field = field.set("role", &"combobox").set("aria-expanded", &!offers.is_empty());
        if !offers.is_empty() {
            field = field.set("aria-controls", &"found");
            field = field.set("aria-activedescendant", &format!("found-{}", finder.highlighted));
        }
        element("div", "chain-finder")
            .child(element("label", "").text(&self.caption(editor, finder.purpose)).child(field))
            .children(vec![bar_button("pick", "Take", "Enter"), bar_button("cancel", "Cancel", "Esc")])
            .children(if offers.is_empty() { Vec::new() } else { vec![list] })
    }

    /// It names the words, since the field may lie over them.
    fn caption(&self, editor: &Editor, purpose: Purpose) -> String {
        let mention = self.mention(editor).ok().filter(|_| purpose != Purpose::Assign);
        let range = mention.map_or(self.cursor.range(), |span| editor.spans()[span].range());
        let words = quotation(&IndexedText::new(&editor.task.text), range);
        match purpose {
            Purpose::Assign | Purpose::Answer => format!("Which chain for {words}? Type words or a number"),
            Purpose::Merge => format!("Merge the chain of {words} into which?"),
            Purpose::Type { .. } => format!("Type of {words}"),
        }
    }
}
