//! What a layer's sources make of a name by itself.

use goldlens_model::{Document, Range, Span};
use serde::Serialize;
use utoipa::ToSchema;

use super::copies::blocking;
use crate::access::Seat;
use crate::{Actor, Error, LayerName, Patience, Result, Workbench, short_text};

const NAME_CHARS: usize = 500;
const CANDIDATES: usize = 10;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct NameTrial {
    /// The likeliest first.
    pub candidates: Vec<NameCandidate>,
    /// The names of the knowledge bases that did not answer.
    pub unavailable: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NameCandidate {
    pub id: String,
    pub name: String,
    pub description: String,
    /// In words; may be empty.
    #[serde(rename = "type")]
    pub kind: String,
    /// The first knowledge base that knows it.
    pub source: String,
    /// From 0 to 1.
    pub score: f64,
}

impl Workbench {
    /// The candidates that the picker gives when the name or id is typed, with no text around it.
    pub async fn try_name(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        language: Option<&str>,
    ) -> Result<NameTrial> {
        let seat = {
            let mut reader = self.db.read().await?;
            let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
            self.refuse_without_links(&mut reader, &seat).await?;
            seat
        };
        let text = short_text("A name", name, NAME_CHARS)?.to_owned();
        let language = language.filter(|tag| !tag.trim().is_empty()).map(goldlens_formats::language_tag);
        let document =
            Document { text, language: language.transpose().map_err(Error::invalid)?, ..Document::default() };
        let sources = self.layer_sources(&seat, Patience::Brief).await?;
        blocking(move || {
            let (linker, mention) = (sources.linker(None), Span::new(Range::of(&document.text), ""));
            let outcome = linker.pick(&document, &[mention], 0, &document.text, CANDIDATES);
            let source = |position: usize| linker.sources()[position].name().to_owned();
            let candidates = outcome.value.iter().map(|candidate| NameCandidate {
                id: candidate.entity.id.clone(),
                name: candidate.entity.name.clone(),
                description: candidate.entity.description.clone(),
                kind: candidate.entity.kind.clone(),
                source: source(candidate.source),
                score: candidate.score,
            });
            let unavailable = outcome.unavailable.iter().map(|(position, _)| source(*position));
            Ok(NameTrial { candidates: candidates.collect(), unavailable: unavailable.collect() })
        })
        .await
    }
}
