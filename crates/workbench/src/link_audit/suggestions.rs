//! The entities that could take a link's place.

use goldlens_linker::Entity;
use goldlens_model::Link;
use serde::Serialize;
use utoipa::ToSchema;

use super::LinkState;
use super::verdicts::{judge, spelt_like};
use crate::LayerSources;
use crate::search::{LinkedMention, MentionUnits};

const MOST_SUGGESTIONS: usize = 3;
/// Some of those that the linker gives are the link itself, or no better.
const ASKED: usize = 8;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SuggestedLink {
    pub link: Link,
    pub name: String,
    pub description: String,
    /// Its type in words. May be empty.
    pub kind: String,
}

impl SuggestedLink {
    pub(super) fn in_place_of(old: &Link, entity: &Entity) -> Option<SuggestedLink> {
        let link = spelt_like(old, entity)?;
        let name = if entity.name.is_empty() { link.short_name() } else { entity.name.clone() };
        Some(SuggestedLink { link, name, description: entity.description.clone(), kind: entity.kind.clone() })
    }

    /// The linker's candidates for one mention of the link, less those that the audit would list. It blocks.
    pub(crate) fn for_mention(
        sources: &LayerSources,
        units: &MentionUnits,
        old: &Link,
        mention: &LinkedMention,
    ) -> Vec<SuggestedLink> {
        let Some((document, spans, position)) = units.setting(&mention.hit) else { return Vec::new() };
        // A page ranks for many mentions, which is too much for a model.
        let linker = sources.linker(None).with_embedder(None);
        let (bases, old_id, mut found) = (sources.bases(), old.resolved(), Vec::<SuggestedLink>::new());
        let title = Some(old.short_name()).filter(|_| !old.is_nil());
        for typed in [String::new()].into_iter().chain(title) {
            for candidate in linker.pick(&document, &spans, position, &typed, ASKED).value {
                let Some(new) = SuggestedLink::in_place_of(old, &candidate.entity) else { continue };
                let id = new.link.resolved();
                let is_new =
                    id != old_id && !new.link.is_nil() && found.iter().all(|known| known.link != new.link);
                if is_new && matches!(judge(&bases, &[&id])[0].state, LinkState::Fine | LinkState::Unjudged) {
                    found.push(new);
                }
                if found.len() == MOST_SUGGESTIONS {
                    return found;
                }
            }
            // A search is dear, so the link's own title is tried only where the mention's words gave nothing.
            if !found.is_empty() {
                break;
            }
        }
        found
    }
}
