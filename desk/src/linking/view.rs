//! The picker as a combobox. Its parts keep their places, so that patching never replaces the field.
//!
//! `data-pick` names what a click means: a row by its number, or a button.

use goldlens_drawing::{Element, element};
use goldlens_model::Link;

use super::answers::Progress;
use super::picker::Picker;
use super::rows::{Row, Wish};
use super::{Sources, web_address};

impl Picker {
    pub fn draw(&self, sources: Sources, refusal: &str) -> Element {
        let words = sources.editor.words(&self.mention);
        let mut field = with(
            element("input", ""),
            &[
                ("type", "text"),
                ("role", "combobox"),
                ("aria-label", "Link"),
                ("aria-autocomplete", "list"),
                ("aria-controls", "link-rows"),
                ("aria-describedby", "link-status link-keys"),
                ("aria-expanded", if self.rows.is_empty() { "false" } else { "true" }),
                ("placeholder", &format!("Search for \u{2068}{words}\u{2069}, or paste a link")),
                ("dir", "auto"),
                ("maxlength", "2000"),
                ("autocomplete", "off"),
                ("autocapitalize", "off"),
                ("spellcheck", "false"),
            ],
        );
        if let Some(row) = self.highlighted {
            field = field.set("aria-activedescendant", &format!("link-row-{row}"));
        }
        let mut top = element("div", "field").child(field).child(button("nil", "NIL"));
        if self.mention.link.is_some() {
            top = top.child(button("unlink", "Unlink"));
        }
        let mut list = with(
            element("div", "rows"),
            &[("id", "link-rows"), ("role", "listbox"), ("aria-label", "Entities")],
        );
        for (at, row) in self.rows.iter().enumerate() {
            list = list.child(draw_row(row, at, self.highlighted == Some(at)));
        }
        let mut keys = element("p", "key-hints").set("id", &"link-keys");
        for (key, effect) in
            [("Enter", "take"), ("Shift+Enter", "NIL"), ("Ctrl+Enter", "open"), ("Esc", "close")]
        {
            keys = keys.child(element("span", "").child(element("kbd", "").text(key)).text(" ").text(effect));
        }
        let status = with(element("p", "progress-note"), &[("id", "link-status"), ("role", "status")]);
        element("div", "link-picker")
            .child(top)
            .child(list.class_if(self.rows.is_empty(), "bare"))
            .child(status.text(&self.status(sources, &words)))
            .child(element("p", "field-error").set("role", &"alert").text(refusal))
            .child(keys)
    }

    fn status(&self, sources: Sources, words: &str) -> String {
        let Some(answer) = sources.answers.to(&self.question(sources.editor)) else {
            return "Searching…".into();
        };
        let is_undescribed = self.rows.first().is_none_or(|row| row.source.is_empty());
        let said = match (answer.progress, &self.wish) {
            (Progress::Asked, _) => "Searching…",
            (Progress::Failed, _) => "The server did not answer. You can still paste a link, or choose NIL.",
            (_, Wish::Nil(_)) => "Mentions of one unknown entity share a cluster. Type to find or name one.",
            (Progress::Partial | Progress::AskedRemotely, _) => "Looking further…",
            _ if !answer.offers.unavailable.is_empty() => {
                return format!("{} did not answer.", answer.offers.unavailable.join(", "));
            }
            (_, Wish::Address(_)) if is_undescribed => {
                "No knowledge base here lists this link. You can still take it."
            }
            (_, wish) if self.rows.is_empty() => {
                let sought = if wish.sought().is_empty() { words } else { wish.sought() };
                return format!(
                    "Nothing found for “\u{2068}{sought}\u{2069}”. Try another name, paste an address, or choose NIL."
                );
            }
            _ => "",
        };
        said.into()
    }
}

fn draw_row(row: &Row, at: usize, is_highlighted: bool) -> Element {
    let part = |class, text: &str| element("bdi", class).text(text);
    let uses = if row.uses > 0 { format!("{}× in the gold", row.uses) } else { String::new() };
    let id = row.link.as_ref().filter(|link| !link.is_nil()).map(Link::short_name);
    let origin = id.filter(|id| *id != row.name).unwrap_or_else(|| row.source.clone());
    let address = row.link.as_ref().map_or("", Link::as_str);
    let is_bare = row.description.is_empty() && address != row.name;
    let head =
        vec![part("name", &row.name), part("type", &row.kind), part("reason", row.note), part("uses", &uses)];
    let foot = vec![part("about", if is_bare { address } else { &row.description }), part("origin", &origin)];
    let option = with(
        element("div", ""),
        &[
            ("role", "option"),
            ("id", &format!("link-row-{at}")),
            ("aria-selected", if is_highlighted { "true" } else { "false" }),
            ("title", format!("{}\n{address}\n{}", row.description, row.source).trim()),
        ],
    );
    let option = option.set("data-pick", &at).child(element("div", "").children(head));
    let line = element("div", "row").class_if(is_highlighted, "highlighted");
    let line = line.child(option.child(element("div", "").children(foot)));
    let Some(page) = row.link.as_ref().and_then(web_address) else { return line };
    // A list box may hold nothing but options, so this is for the pointer, and Ctrl+Enter is for everyone.
    let visit = [
        ("href", page.as_str()),
        ("target", "_blank"),
        ("rel", "noreferrer"),
        ("title", "Open in a new tab"),
        ("tabindex", "-1"),
        ("aria-hidden", "true"),
    ];
    line.child(with(element("a", ""), &visit).text("Open"))
}

fn button(name: &str, caption: &str) -> Element {
    with(element("button", "button"), &[("type", "button"), ("tabindex", "-1"), ("data-pick", name)])
        .text(caption)
}

fn with(element: Element, attributes: &[(&'static str, &str)]) -> Element {
    attributes.iter().fold(element, |element, (name, value)| element.set(name, value))
}
