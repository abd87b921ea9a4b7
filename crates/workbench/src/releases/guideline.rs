//! A layer's guideline as a release holds it, and as Markdown.

use std::collections::HashMap;

use goldlens_model::{GuideExample, Quotation};
use serde::{Deserialize, Serialize};

use super::download::markdown_text;
use crate::access::Seat;
use crate::db::query;
use crate::{Actor, LayerName, Result, Workbench};

#[derive(Serialize, Deserialize)]
pub(crate) struct FrozenGuideline {
    pub version: u32,
    text: String,
    sections: Vec<Section>,
}

/// About one label, or about what is not marked.
#[derive(Serialize, Deserialize)]
struct Section {
    title: String,
    description: String,
    help: String,
    /// Each with the document that it quotes, if any.
    examples: Vec<(Option<i64>, GuideExample)>,
}

impl FrozenGuideline {
    pub(super) async fn read(workbench: &Workbench, actor: &Actor, seat: &Seat) -> Result<FrozenGuideline> {
        let layer = LayerName::new(&seat.project_name, &seat.layer_name);
        let mut source = workbench.guideline_source(actor, &layer).await?;
        let shown = workbench.guideline_at(actor, &layer, source.version).await?;
        let quoted = query!(
            "SELECT e.id, u.document FROM guideline_example e LEFT JOIN unit u ON u.id = e.unit WHERE e.layer = $1",
            seat.layer
        );
        let quoted: HashMap<i64, Option<i64>> =
            quoted.all(&mut workbench.db.read().await?).await?.into_iter().collect();
        let traced = |examples: Vec<GuideExample>| -> Vec<_> {
            examples.into_iter().filter_map(|example| Some((*quoted.get(&example.id)?, example))).collect()
        };
        let labels = shown.labels.into_iter().map(|label| Section {
            help: source.help.remove(&label.name).unwrap_or_default(),
            title: label.name,
            description: label.description,
            examples: traced(label.examples),
        });
        let mut sections: Vec<Section> = labels.collect();
        if !shown.unmarked.is_empty() {
            let (description, help) = (String::new(), String::new());
            sections.push(Section {
                title: "Not marked".into(),
                description,
                help,
                examples: traced(shown.unmarked),
            });
        }
        Ok(FrozenGuideline { version: source.version, text: source.text, sections })
    }

    pub(crate) fn quoted_documents(&mut self) -> impl Iterator<Item = &mut i64> {
        let examples = self.sections.iter_mut().flat_map(|section| &mut section.examples);
        examples.filter_map(|(quoted, _)| quoted.as_mut())
    }

    /// Whether any example quoted the document.
    pub(super) fn forget(&mut self, document: i64) -> bool {
        let quotes = |(quoted, _): &mut (Option<i64>, GuideExample)| *quoted == Some(document);
        let gone = self.sections.iter_mut().map(|section| section.examples.extract_if(.., quotes).count());
        gone.sum::<usize>() > 0
    }

    /// The rules and the help were written as Markdown. All else is plain text.
    pub(super) fn markdown(&self) -> String {
        let mut blocks = vec![self.text.trim().to_owned(), "## Labels".into()];
        for Section { title, description, help, examples } in &self.sections {
            blocks.extend([
                format!("### {}", markdown_text(title)),
                markdown_text(description),
                help.trim().into(),
            ]);
            blocks
                .push(examples.iter().map(|(_, example)| list_item(example)).collect::<Vec<_>>().join("\n"));
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }
}

/// Brackets mark the words, since emphasis does not work in the middle of one.
fn list_item(GuideExample { quotation, link, note, .. }: &GuideExample) -> String {
    let Quotation { before, words, after } = quotation;
    let link = link.as_ref().map(|link| format!(" → {link}")).unwrap_or_default();
    let note = if note.is_empty() { String::new() } else { format!(" — {note}") };
    format!("- {}", markdown_text(&format!("{before}⟦{words}⟧{after}{link}{note}")))
}
