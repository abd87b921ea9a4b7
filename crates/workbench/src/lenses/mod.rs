//! Decompositions of gold mentions. Each distinct mention has one, which a judge rules on once; `parts` on a
//! gold span overrides it for that occurrence.

mod bases;
mod refresh;
mod rulings;

use std::collections::HashMap;

use goldlens_lenses::{self as lenses, Lens, Names};
use goldlens_model::{Annotation, IndexedText, LayerKind, Link, Nest, Part, Schema, Span, nests};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use rulings::count_proposals;
pub use rulings::{Example, LensQueue, PROPOSALS_PER_PAGE, Proposal, Ruling};

use crate::Result;
use crate::db::{Json, Source, query, stored_as_text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalStatus {
    /// Nothing was proposed.
    Whole,
    #[default]
    Pending,
    Accepted,
    Rejected,
}
stored_as_text!(ProposalStatus);

/// Where mentions are alike or not: one language of one layer.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub layer: i64,
    pub language: &'a str,
}

impl Scope<'_> {
    pub fn name_id(self, surface: &str) -> i64 {
        self.hash(&[surface])
    }

    /// `span` carries a label id. What a knowledge base said of its link has no say, so a ruling outlasts that.
    pub fn mention_id(self, surface: &str, span: &Span) -> i64 {
        self.hash(&[surface, &span.label, &span.link.as_ref().map(Link::resolved).unwrap_or_default()])
    }

    fn hash(self, fields: &[&str]) -> i64 {
        let start = Sha256::new().chain_update(self.layer.to_le_bytes()).chain_update(self.language);
        let digest =
            fields.iter().fold(start, |hash, field| hash.chain_update([0]).chain_update(field)).finalize();
        digest.iter().take(8).fold(0, |id, byte| id << 8 | i64::from(*byte)) & i64::MAX
    }

    /// The outermost spans of stored gold, each with its words and the id of its distinct mention.
    pub fn mentions<'g, 't>(
        self,
        text: &IndexedText<'t>,
        gold: &'g Annotation,
    ) -> Vec<(i64, &'t str, Nest<'g>)> {
        let whole = nests(&gold.spans).into_iter().filter(|nest| nest.outer.fragments.is_empty());
        let with_words = whole.filter_map(|nest| Some((text.slice(nest.outer.range())?, nest)));
        with_words.map(|(surface, nest)| (self.mention_id(surface, nest.outer), surface, nest)).collect()
    }
}

/// The stored decompositions of some distinct mentions, for an export.
pub(crate) struct Decompositions(HashMap<i64, (ProposalStatus, Vec<Part>)>);

impl Decompositions {
    pub async fn load(source: &mut impl Source, mut mentions: Vec<i64>) -> Result<Decompositions> {
        mentions.sort_unstable();
        mentions.dedup();
        let rows = query!(
            "SELECT id, status, parts FROM mention WHERE id = ANY($1) AND (status <> 'whole' OR stale = 0)",
            mentions
        );
        let rows = rows.all::<(i64, ProposalStatus, Option<Json<Vec<Part>>>)>(source).await?;
        let entries = rows
            .into_iter()
            .map(|(id, status, parts)| (id, (status, parts.map(|parts| parts.0).unwrap_or_default())));
        Ok(Decompositions(entries.collect()))
    }

    /// Stored gold under a lens, with label names. MIN and no lens keep verified decompositions as `parts`.
    /// Only mentions have lenses: a layer of another kind stays as it is.
    pub fn view(
        &self,
        scope: Scope,
        schema: &Schema,
        text: &IndexedText,
        mut gold: Annotation,
        choice: LensChoice,
    ) -> Annotation {
        if schema.kind != LayerKind::Entities {
            schema.decode_labels(&mut gold);
            return gold;
        }
        let splits = matches!(choice.lens, Some(Lens::Max | Lens::Omax));
        let mut found = HashMap::new();
        for (id, surface, nest) in scope.mentions(text, &gold) {
            let takes_proposals = splits && !choice.verified_only;
            let parts = match self.0.get(&id) {
                Some((ProposalStatus::Accepted, parts)) => Some(parts.clone()),
                Some((ProposalStatus::Rejected, _)) => Some(Vec::new()),
                Some((ProposalStatus::Pending, parts)) if takes_proposals => Some(parts.clone()),
                // Gold so new that the queue has not heard of it.
                None if takes_proposals => {
                    let marked = lenses::marked_parts(&nest);
                    propose(schema, scope.language, surface, nest.outer, marked, &HashMap::new())
                        .map(|made| made.parts)
                }
                _ => None,
            };
            found.insert((nest.outer.range(), nest.outer.label.clone()), parts);
        }
        for span in gold.spans.iter_mut().filter(|span| span.parts.is_none()) {
            span.parts = found.remove(&(span.range(), span.label.clone())).flatten();
        }
        schema.decode_labels(&mut gold);
        match choice.lens {
            Some(lens) => {
                lenses::view(lens, schema.style, &gold, |nest| nest.outer.parts.clone().unwrap_or_default())
            }
            None => gold,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LensChoice {
    pub lens: Option<Lens>,
    pub verified_only: bool,
}

/// The rules think in label names; what goes in and what comes out carries ids.
fn propose(
    schema: &Schema,
    language: &str,
    surface: &str,
    span: &Span,
    marked: Vec<Part>,
    names: &impl Names,
) -> Option<lenses::Proposal> {
    let named = with_parts(span, marked, |annotation| schema.decode_labels(annotation));
    let language = Some(language).filter(|language| !language.is_empty());
    let mention = lenses::Mention { language, surface, label: &named.label, link: span.link.as_ref() };
    // What people marked stays, even under a label that has been retired since.
    let marked = named.parts.as_deref().unwrap_or_default();
    let mut labels = schema.label_names();
    labels.extend(marked.iter().map(|part| &part.label).chain([&named.label]).cloned());
    let mut proposal = lenses::propose(&mention, marked, names, &labels)?;
    proposal.parts =
        with_parts(&named, proposal.parts, |annotation| schema.encode_labels(annotation)).parts?;
    Some(proposal)
}

/// A copy of the span that has these parts, after `change`.
fn with_parts(span: &Span, parts: Vec<Part>, change: impl FnOnce(&mut Annotation)) -> Span {
    let mut annotation = Annotation::of_spans(vec![Span { parts: Some(parts), ..span.clone() }]);
    change(&mut annotation);
    annotation.spans.remove(0)
}

/// A corrected unit keeps the overrides of the mentions that did not change.
pub(crate) fn keep_overrides(old: &Annotation, new: &mut Annotation) {
    let identity = |span: &Span| (span.range(), span.label.clone(), span.link.as_ref().map(Link::resolved));
    let mut overrides: HashMap<_, _> =
        old.spans.iter().filter_map(|span| Some((identity(span), span.parts.clone()?))).collect();
    new.spans.iter_mut().for_each(|span| span.parts = overrides.remove(&identity(span)));
}
