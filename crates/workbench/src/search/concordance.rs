//! The gold as lines of words in their context, found by words, label, link and lemma.

use std::cmp::Reverse;
use std::collections::HashMap;

use goldlens_model::{IndexedText, LabelId, LayerKind, Link, Offset, Quotation, Schema};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::choices::{Choice, has_morpheme, is_asked, lemma_key, opening, wording};
use super::fixes::HitId;
use super::gold::{GoldUnit, quote};
use super::index::{Hit, Index, Labels, NO_ENTITY, Phrase, Way};
use super::{HitStanding, TreatmentCount};
use crate::access::Seat;
use crate::{Actor, Error, LayerName, Result, Workbench};

pub const HITS_PER_PAGE: usize = 50;
/// In place of a link, it finds the mentions that have none.
pub const UNLINKED: &str = "unlinked";
pub(super) const MOST_CHARS: usize = 500;
const MOST_STARS: usize = 8;
const MOST_TREATMENTS: usize = 16;

/// Whatever is left empty does not narrow the search. Without words it finds mentions.
#[derive(Clone, Debug, Default, Deserialize, ToSchema, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// A word or a phrase. A star at either end of a word stands for any letters, unless all is in double quotes.
    pub words: String,
    /// In a linguistic layer, what was chosen: a tag or an analysis, a sense, a relation, a role, an antecedent, or a
    /// chain's first mention. A star at its end stands for anything.
    pub label: String,
    /// A lemma or a morpheme, in morphology and senses.
    pub lemma: String,
    /// Any spelling of an entity, `NIL`, or `unlinked`.
    pub link: String,
    #[param(inline)]
    pub standing: Option<HitStanding>,
    /// From 0.
    pub page: u32,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Concordance {
    /// Hits on all pages.
    pub total: u64,
    /// The commonest first. With words or a lemma, they are of all their occurrences, whatever else was asked for.
    pub treatments: Vec<TreatmentCount>,
    /// How many rarer treatments are not listed.
    pub more_treatments: u64,
    pub lines: Vec<ConcordanceLine>,
    /// Units whose latest gold has not reached the index. It catches up by itself.
    pub not_yet_searchable: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ConcordanceLine {
    /// Names the hit in a fix, for as long as the unit's gold stays as it is.
    pub id: String,
    pub unit: i64,
    pub document: String,
    pub language: Option<String>,
    /// Where the unit starts in the document.
    pub unit_start: Offset,
    /// From the start of the unit.
    pub start: Offset,
    pub end: Offset,
    pub quotation: Quotation,
    pub standing: HitStanding,
    /// In a linguistic layer, what was chosen.
    pub label: Option<String>,
    /// The head of a relation, or the predicate of a role.
    pub partner: Option<String>,
    pub link: Option<Link>,
    /// The longer mention that the words lie within, whose label and link these are.
    pub within: Option<String>,
    /// The latest note that a reviewer wrote on these words.
    pub note: Option<String>,
}

/// A query that has been checked.
struct Search {
    phrase: Phrase,
    label: Option<LabelId>,
    /// In a linguistic layer, in place of a label. It may be empty.
    choice: String,
    /// As `lemma_key` gives it.
    lemma: Option<String>,
    link: Option<Option<Link>>,
    standing: Option<HitStanding>,
}

/// A hit, its standing, and the position of the span or the choice that it is or lies within.
pub(super) type Found = (HitId, HitStanding, Option<u32>);

impl Workbench {
    pub async fn concordance(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &SearchQuery,
    ) -> Result<Concordance> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let first = (query.page as usize).saturating_mul(HITS_PER_PAGE);
        let (mut concordance, hits) = self.find_hits(&seat, &schema, query, first, HITS_PER_PAGE).await?;
        let units = hits.iter().map(|(hit, ..)| hit.unit).collect();
        let units = GoldUnit::read(&mut self.db.read().await?, units).await?;
        let texts: HashMap<_, _> =
            units.iter().map(|(id, unit)| (*id, IndexedText::new(&unit.text))).collect();
        let choices: HashMap<_, _> =
            units.iter().map(|(id, unit)| (*id, unit.choices(schema.kind))).collect();
        let line = |(hit, standing, position): Found| {
            // An index that is behind must not show gold that has gone.
            let unit = units.get(&hit.unit).filter(|unit| unit.decision == hit.decision)?;
            let (text, position) = (&texts[&hit.unit], position.map(|position| position as usize));
            let choice = position.and_then(|position| choices[&hit.unit].get(position));
            let span =
                choice.map(|choice| choice.span).or(position).and_then(|span| unit.gold.spans.get(span));
            let whole = choice.map(|choice| choice.range).or(span.map(|span| span.range()));
            let longer = whole.filter(|_| standing == HitStanding::WithinLonger);
            let label = || Some(schema.label(span?.label.parse().ok()?)?.name.clone());
            Some(ConcordanceLine {
                id: hit.to_string(),
                unit: hit.unit,
                document: unit.document.clone(),
                language: unit.language.clone(),
                unit_start: unit.start,
                start: hit.range.start,
                end: hit.range.end,
                quotation: quote(text, hit.range),
                standing,
                label: choice.map(|choice| choice_name(&schema, choice)).or_else(label),
                partner: choice.and_then(|choice| Some(opening(text, choice.partner?))),
                link: span.and_then(|span| span.link.clone()),
                within: longer.and_then(|whole| text.slice(whole)).map(String::from),
                note: unit.note_on(hit.range),
            })
        };
        concordance.lines = hits.into_iter().filter_map(line).collect();
        Ok(concordance)
    }

    /// The counts, and `most` hits from the `first`.
    pub(super) async fn find_hits(
        &self,
        seat: &Seat,
        schema: &std::sync::Arc<Schema>,
        query: &SearchQuery,
        first: usize,
        most: usize,
    ) -> Result<(Concordance, Vec<Found>)> {
        let (search, schema) = (Search::new(schema, query)?, schema.clone());
        let index = self.current_index(seat.layer).await?;
        let not_yet_searchable = index.behind;
        let ((counts, hits), newest) =
            index.read(move |index| (search.run(index, &schema, first, most), index.newest)).await?;
        self.note_gold_seen_up_to(seat, newest.filter(|_| !counts.treatments.is_empty())).await?;
        Ok((Concordance { not_yet_searchable, ..counts }, hits))
    }
}

impl Search {
    fn new(schema: &Schema, query: &SearchQuery) -> Result<Search> {
        let stars =
            query.words.split_whitespace().filter(|word| word.starts_with('*') || word.ends_with('*'));
        if query.words.chars().count() > MOST_CHARS || stars.count() > MOST_STARS {
            let limits = format!("{MOST_CHARS} characters, and {MOST_STARS} words with a star");
            return Err(Error::invalid(format!("A search has at most {limits}.")));
        }
        let mut phrase = Phrase::parse(&query.words);
        let is_linguistic = schema.kind != LayerKind::Entities;
        phrase.widens = is_linguistic && !matches!(schema.kind, LayerKind::Roles | LayerKind::Coreference);
        let lemma = Some(query.lemma.trim()).filter(|lemma| !lemma.is_empty());
        if lemma.is_some() && !has_lemmas(schema.kind) {
            return Err(Error::invalid("Only layers of morphology and senses are searched by lemma."));
        }
        if is_linguistic && !query.link.trim().is_empty() {
            return Err(Error::invalid("Only layers of entities are searched by link."));
        }
        if query.label.chars().count().max(query.lemma.chars().count()) > MOST_CHARS {
            return Err(Error::invalid(format!("A label or a lemma has at most {MOST_CHARS} characters.")));
        }
        let needs_words = query.standing.is_some_and(|standing| standing != HitStanding::Marked);
        if phrase.is_empty() && (needs_words || !query.words.trim().is_empty()) {
            return Err(Error::invalid("Give some words to look for."));
        }
        let label = match query.label.trim() {
            "" => None,
            _ if is_linguistic => None,
            name => Some(label_named(schema, name)?),
        };
        let link = match query.link.trim() {
            "" => None,
            word if word.eq_ignore_ascii_case(UNLINKED) => Some(None),
            link => Some(Some(parse_link(link)?)),
        };
        let choice = if is_linguistic { query.label.trim() } else { "" }.into();
        Ok(Search { phrase, label, choice, lemma: lemma.map(lemma_key), link, standing: query.standing })
    }

    /// Whether a way of choosing has what was asked for, and whether it has the morpheme.
    fn fits(&self, index: &Index, labels: &Labels, way: Way) -> (bool, bool) {
        let (label, value) = (labels.name(way.label), index.value(way.entity));
        let is_chosen = label.is_some_and(|label| is_asked(index.kind, &label, value, &self.choice));
        let lemma = self.lemma.as_ref().filter(|_| index.kind == LayerKind::Morphology);
        (is_chosen, lemma.is_some_and(|lemma| has_morpheme(value, lemma, &self.choice)))
    }

    fn run(&self, index: &Index, schema: &Schema, first: usize, most: usize) -> (Concordance, Vec<Found>) {
        let labels = Labels::new(schema);
        let entity = self
            .link
            .as_ref()
            .map(|link| link.as_ref().map_or(Some(NO_ENTITY), |link| index.entity_id(link)));
        let (mut total, mut hits, mut ways) = (0, Vec::new(), FxHashMap::<Way, u64>::default());
        // A sense is also found by the further keys of its span.
        let [sense, lemma] = [Some(&self.choice), self.lemma.as_ref()].map(|key| index.known_value(key?));
        let mut fitting = FxHashMap::default();
        index.each_hit(&self.phrase, |hit| {
            let mut way = hit.way(&labels);
            let mut fits = || *fitting.entry(way).or_insert_with(|| self.fits(index, &labels, way));
            let has_key =
                |key: Option<_>| index.kind == LayerKind::Senses && key.is_some_and(|key| hit.links_to(key));
            if self.lemma.is_some() && !fits().1 && !has_key(lemma) {
                return;
            }
            let is_wanted = (self.choice.is_empty() || fits().0 || has_key(sense))
                && self.standing.is_none_or(|standing| standing == way.standing)
                && self.label.is_none_or(|label| Some(label) == way.label)
                && entity.is_none_or(|entity| entity.is_some_and(|entity| hit.links_to(entity)));
            if is_wanted {
                if total >= first && hits.len() < most {
                    hits.push(found(hit));
                }
                total += 1;
            }
            if is_wanted || !self.phrase.is_empty() || self.lemma.is_some() {
                if way.standing == HitStanding::WithinLonger && index.kind == LayerKind::Entities {
                    way.entity = NO_ENTITY;
                }
                *ways.entry(way).or_default() += 1;
            }
        });
        let mut ways = Vec::from_iter(ways);
        ways.sort_by_cached_key(|(way, count)| {
            let link = if index.kind == LayerKind::Entities { index.entity_digest(way.entity) } else { 0 };
            (Reverse(*count), way.standing, way.label, link, index.value(way.entity))
        });
        let treatments =
            ways.iter().take(MOST_TREATMENTS).map(|(way, count)| way.counted(index, &labels, *count));
        let counts = Concordance {
            total: total as u64,
            treatments: treatments.collect(),
            more_treatments: ways.len().saturating_sub(MOST_TREATMENTS) as u64,
            ..Concordance::default()
        };
        (counts, hits)
    }
}

pub fn has_lemmas(kind: LayerKind) -> bool {
    matches!(kind, LayerKind::Morphology | LayerKind::Senses)
}

/// A choice in words, under today's names.
pub(super) fn choice_name(schema: &Schema, choice: &Choice) -> String {
    let mut label = choice.label.to_owned();
    schema.decode_label(&mut label);
    wording(schema.kind, &label, &choice.value)
}

fn found(Hit { entry, range, standing, mark }: Hit) -> Found {
    let position = mark.map(|mark| mark.position);
    let span = position.filter(|_| standing == HitStanding::Marked);
    (
        HitId { unit: entry.unit, decision: entry.decision.unwrap_or_default(), range, span },
        standing,
        position,
    )
}

/// A retired label is still on earlier work, and one that was merged reads as its successor.
pub(super) fn label_named(schema: &Schema, name: &str) -> Result<LabelId> {
    let named = schema.labels.iter().filter(|label| label.name == name);
    let label =
        named.min_by_key(|label| label.merged_into.is_some()).and_then(|label| schema.label(label.id));
    label.map(|label| label.id).ok_or_else(|| {
        Error::invalid(format!(
            "The layer has no label \"{name}\"; it has {}.",
            schema.label_names().join(", ")
        ))
    })
}

pub(crate) fn parse_link(link: &str) -> Result<Link> {
    Link::parse(link).map_err(|fault| Error::invalid(format!("The link cannot be used: {fault}.")))
}
