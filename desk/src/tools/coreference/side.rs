//! The list of chains.

use goldlens_drawing::coreference::NumberedChain;
use goldlens_drawing::{Element, Node, element};

use super::{CoreferenceTool, disputes};
use crate::editor::Editor;
use crate::fingerprint::hash;

/// Most mentions of a long document may be alone, so only this many on either side of the cursor are listed.
const LONE_NEARBY: usize = 8;
const WORDINGS: usize = 4;

impl CoreferenceTool {
    pub(super) fn side(&self, editor: &Editor) -> Element {
        let chains = self.chains(editor);
        let (mut by_number, mut lone) = (Vec::new(), Vec::new());
        for chain in &chains.all {
            by_number.resize(by_number.len().max(chain.number + 1), None);
            if chain.is_lone() { lone.push(chain) } else { by_number[chain.number] = Some(chain) }
        }
        let followed = self.selected(editor).map_or(self.hand, |span| chains.around(span).number);
        let row = |chain: &NumberedChain| {
            let is_followed = chain.number == followed;
            let mut stamp = vec![i32::from(is_followed), i32::from(chain.number == self.hand)];
            for span in chain.members.iter().map(|&span| &editor.spans()[span]) {
                let link =
                    span.link.as_ref().map_or("", |link| editor.names.learnt(link).unwrap_or(link.as_str()));
                stamp.extend([span.start.0, span.end.0, hash(&span.label) as i32, hash(link) as i32]);
            }
            self.rows.part(chain.number, stamp, &|| self.row(editor, chain, is_followed))
        };
        let list = |children| Element { children, ..element("ul", "") };
        let rows: Vec<Node> = by_number.into_iter().flatten().map(row).collect();
        let title = format!("Chains ({})", rows.len());
        let mut body = element("div", "body").set("tabindex", &0).child(list(rows));
        if !lone.is_empty() {
            let start = self.cursor.range().start;
            let here = lone.iter().take_while(|chain| editor.spans()[chain.members[0]].start < start).count();
            let first = here.saturating_sub(LONE_NEARBY).min(lone.len().saturating_sub(2 * LONE_NEARBY));
            let is_listed =
                |at: usize| (first..first + 2 * LONE_NEARBY).contains(&at) || lone[at].number == self.hand;
            let rows: Vec<Node> =
                (0..lone.len()).filter(|&at| is_listed(at)).map(|at| row(lone[at])).collect();
            let some = if rows.len() < lone.len() { ", the nearest" } else { "" };
            let heading = element("h3", "").text(&format!("Mentioned once ({}){some}", lone.len()));
            body = body.child(heading).child(list(rows));
        } else if chains.all.is_empty() {
            body = body.child(element("p", "also").text(
                "None yet. N makes the selected words the first mention of a chain, and Space adds the next.",
            ));
        }
        let list =
            element("section", "panel").set("aria-label", &"Chains").child(element("h2", "").text(&title));
        element("div", "chain-side")
            .children(disputes::evidence(editor).into_iter().collect())
            .child(list.child(body))
    }

    fn row(&self, editor: &Editor, chain: &NumberedChain, is_followed: bool) -> Element {
        // The keys reach every chain, and hundreds of stops would bar the way for Tab.
        let button = |class, name| {
            let button = element("button", class).set("type", &"button").set("tabindex", &-1);
            button.set("data-name", &format!("{name} {}", chain.number))
        };
        let about = format!("Put the selected words in chain {}", chain.number);
        let row = element("li", chain.hue()).class_if(chain.number == self.hand, "held");
        let row = if is_followed { row.set("data-follow", &"") } else { row };
        let line = button("chain-line", "chain").set("aria-pressed", &(chain.number == self.hand));
        row.child(line.children(summary(editor, chain)))
            .child(button("join", "add").set("aria-label", &about).set("title", &about).text("+"))
    }
}

/// A chain's number, first mention and size; then its types, its link and its other wordings.
pub(super) fn summary(editor: &Editor, chain: &NumberedChain) -> Vec<Element> {
    let plain = editor.schema.usable_labels().next().map(|label| &label.name);
    let (mut facts, mut wordings) = (Vec::new(), Vec::new());
    let note = |notes: &mut Vec<String>, note: String| notes.extend((!notes.contains(&note)).then_some(note));
    let mut link = None;
    for span in chain.members.iter().map(|&span| &editor.spans()[span]) {
        if Some(&span.label) != plain {
            note(&mut facts, span.label.clone());
        }
        if let Some(new) = span.link.as_ref().filter(|&new| link.replace(new) != Some(new)) {
            note(&mut facts, format!("↗ {}", editor.names.of(new)));
        }
        if wordings.len() < WORDINGS {
            note(&mut wordings, if span.range().is_empty() { "∅".into() } else { editor.words(span) });
        }
    }
    let name = wordings.remove(0);
    let facts = element("i", "").text(&facts.join(", "));
    vec![
        chain.tag().class_if(true, "filled").class_if(true, chain.hue()),
        element("bdi", "first").text(&name),
        element("span", "size").text(&if chain.is_lone() {
            String::new()
        } else {
            format!("×{}", chain.members.len())
        }),
        element("span", "also").child(facts).child(element("bdi", "").text(&wordings.join(" · "))),
    ]
}
