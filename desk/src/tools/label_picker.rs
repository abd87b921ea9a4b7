//! Finds an arc's label as its name is typed. It reads keys by their place and is no text field, so that Latin
//! names can be typed while a Korean or a Hebrew layout is on.

use goldlens_drawing::{Element, element};

use super::wordwise::pressable;
use crate::editor::{Editor, Outcome};
use crate::keys::Press;

/// Offered where a layer allows subtypes and has the relation. Any other can be typed in full.
const SUBTYPES: &str = "nmod:poss nmod:unmarked nsubj:pass nsubj:outer csubj:pass aux:pass acl:relcl obl:agent \
    obl:arg obl:tmod obl:unmarked compound:prt compound:lvc flat:name det:predet cc:preconj expl:pv";
/// With more than these, only the highlighted one is described.
const DESCRIBED: usize = 6;

#[derive(Default)]
pub struct LabelPicker {
    pub typed: String,
    /// The label that is taken if nothing is typed.
    pub present: String,
    /// Where the arrows have gone since the last letter.
    stepped_to: Option<usize>,
    pub shows_all: bool,
}

/// A label and what it means.
type Choice<'a> = (String, &'a str);

impl LabelPicker {
    pub fn at(present: &str) -> LabelPicker {
        LabelPicker { present: present.into(), ..LabelPicker::default() }
    }

    /// The best first: the name itself, then by its start, by any part of it, and by its description.
    fn choices<'a>(&self, editor: &'a Editor) -> Vec<Choice<'a>> {
        let schema = &editor.schema;
        let (stem, subtype) = schema.split_subtype(&self.typed);
        let stem = stem.to_ascii_lowercase();
        let used = editor.annotation().arcs.iter().map(|arc| arc.label.as_str());
        let is_browsing = self.typed.is_empty();
        let mut ranked: [Vec<Choice>; 4] = Default::default();
        for label in schema.usable_arc_labels().filter(|label| !schema.referents.contains(&label.name)) {
            let name = label.name.to_ascii_lowercase();
            let is_variant = name.starts_with("c-") || name.starts_with("r-");
            let rank = match name.find(&stem) {
                _ if is_browsing && is_variant && !self.shows_all && label.name != self.present => continue,
                Some(0) => usize::from(name != stem),
                Some(_) => 2,
                None if stem.len() > 2 && label.description.to_ascii_lowercase().contains(&stem) => 3,
                None => continue,
            };
            let (list, about) = (&mut ranked[rank], label.description.as_str());
            let plain = format!("{}{subtype}", label.name);
            let first = list.len();
            let usual = SUBTYPES.split(' ').filter(|_| self.shows_all || !subtype.is_empty());
            for known in used.clone().chain(usual).filter(|_| !is_browsing || self.shows_all) {
                let fits = schema.split_subtype(known).0 == label.name && known.starts_with(&plain);
                if fits && known != plain && list.iter().all(|choice| choice.0 != known) {
                    list.push((known.into(), about));
                }
            }
            let is_whole =
                subtype.is_empty() || used.clone().chain(SUBTYPES.split(' ')).any(|known| known == plain);
            if !plain.ends_with(':') {
                list.insert(if is_whole { first } else { list.len() }, (plain, about));
            }
            let is_unlisted = is_browsing && list.iter().all(|choice| choice.0 != self.present);
            if is_unlisted && schema.split_subtype(&self.present).0 == label.name {
                list.push((self.present.clone(), about));
            }
        }
        ranked.concat()
    }

    fn highlighted(&self, choices: &[Choice]) -> Option<usize> {
        let usual = || choices.iter().position(|choice| !self.typed.is_empty() || choice.0 == self.present);
        self.stepped_to.filter(|&at| at < choices.len()).or_else(usual)
    }

    /// The label that Enter takes.
    pub fn chosen(&self, editor: &Editor) -> Result<String, String> {
        let mut choices = self.choices(editor);
        match self.highlighted(&choices) {
            Some(at) => Ok(choices.swap_remove(at).0),
            None if self.typed.is_empty() => Err("Type the start of a label, or choose one with ↓.".into()),
            None => Err(format!("No label fits \"{}\". Backspace takes a letter back.", self.typed)),
        }
    }

    /// Takes letters, Backspace, ↑, ↓, and Tab while that has something to complete.
    pub fn press(&mut self, editor: &Editor, press: Press) -> Option<Outcome> {
        let choices = self.choices(editor);
        let (at, count) = (self.highlighted(&choices), choices.len().max(1));
        self.stepped_to = match press.name() {
            "ArrowDown" => Some(at.map_or(0, |at| (at + 1) % count)),
            "ArrowUp" => Some((at.unwrap_or(0) + count - 1) % count),
            "Backspace" => self.typed.pop().and(None),
            "Tab" => {
                let name = &choices[at?].0;
                (!press.shift && *name != self.typed).then(|| self.typed.clone_from(name))?;
                None
            }
            _ => {
                self.typed.push(self.character(editor, press)?);
                None
            }
        };
        let choices = self.choices(editor);
        let said = self.highlighted(&choices).map(|at| format!("{}, {}", choices[at].0, choices[at].1));
        Some(Ok(said.unwrap_or_else(|| "No label".into())))
    }

    fn character(&self, editor: &Editor, press: Press) -> Option<char> {
        let written = press.key.parse::<char>().ok();
        let so_far = format!("{}{}", self.typed, press.key);
        let goes_on = editor.schema.usable_arc_labels().any(|label| label.name.starts_with(&so_far));
        let by_place = match press.code {
            "Semicolon" => Some(':'),
            "Minus" => Some('-'),
            _ => press.digit().and_then(|digit| char::from_digit(digit as u32, 10)),
        };
        // Some layouts have punctuation on the keys of Latin letters.
        written.filter(|&sign| goes_on || sign == ':').or(press.letter()).or(by_place)
    }

    /// What has been typed, after `lead`, in the look of a field.
    pub fn field(&self, lead: &str, placeholder: &str) -> Element {
        let is_empty = lead.is_empty() && self.typed.is_empty();
        element("span", "picker-field")
            .set("dir", &"ltr")
            .child(element("span", "typed").text(lead).text(&self.typed))
            .child(element("span", "muted").text(if is_empty { placeholder } else { "" }))
    }

    /// Each choice is named `label:NAME`, and the way to the rarer ones `more`.
    pub fn list(&self, editor: &Editor) -> Element {
        let choices = self.choices(editor);
        let (highlighted, is_short) = (self.highlighted(&choices), choices.len() <= DESCRIBED);
        let button = |name: &str| pressable("pick", name);
        let mut list = element("div", "picks").class_if(is_short, "short");
        for (at, (name, about)) in choices.iter().enumerate() {
            let pick = button(&format!("label:{name}"))
                .class_if(highlighted == Some(at), "highlighted")
                .set("title", about)
                .child(element("bdi", "").text(name));
            list = list.child(if is_short { pick.child(element("span", "muted").text(about)) } else { pick });
        }
        if self.typed.is_empty() && !self.shows_all {
            list = list.child(button("more").text("More…"));
        }
        let about = match highlighted {
            _ if choices.is_empty() => "No label fits.",
            Some(at) if !is_short => choices[at].1,
            _ => "",
        };
        element("div", "picker").child(list).child(element("p", "muted").text(about))
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::Schema;

    use super::*;
    use crate::samples::task;

    fn found(preset: &str, typed: &str) -> Result<String, String> {
        let editor = Editor::new(task("a"), Schema::preset(preset).unwrap());
        LabelPicker { typed: typed.into(), ..LabelPicker::default() }.chosen(&editor)
    }

    #[test]
    fn a_few_letters_find_a_label() {
        let relations =
            [("n", "nsubj"), ("cc", "cc"), ("nm:p", "nmod:poss"), ("obl:x", "obl:x"), ("copula", "cop")];
        for (typed, label) in relations {
            assert_eq!(found("dependencies", typed).as_deref(), Ok(label));
        }
        for (typed, label) in [("tmp", "ARGM-TMP"), ("r-arg0", "R-ARG0"), ("place", "ARGM-LOC")] {
            assert_eq!(found("roles", typed).as_deref(), Ok(label));
        }
        for typed in ["", "zz", "root", "det:a:"] {
            assert!(found("dependencies", typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn letters_go_by_their_place_on_other_layouts() {
        let editor = Editor::new(task("a"), Schema::preset("dependencies").unwrap());
        let mut picker = LabelPicker::default();
        for (key, code) in [("ㅜ", "KeyN"), ("Process", "KeyM"), ("ף", "Semicolon"), ("'", "KeyW")] {
            picker.press(&editor, Press { key, code, ..Press::default() });
        }
        assert_eq!(picker.typed, "nm:w");
    }
}
