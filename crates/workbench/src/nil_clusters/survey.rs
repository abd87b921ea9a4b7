//! The gold's NIL mentions, clustered as the gold has them and as the linker would. It is kept until they change,
//! and a large one is shown as it was while annotators' new gold is taken in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::time::Duration;

use goldlens_linker::{Linker, NilClusters, Settings};
use goldlens_model::{Annotation, Document, LabelId, Link, Offset, Range, Schema, Span};

use super::findings::{Finding, Group, Member, findings};
use crate::access::Seat;
use crate::db::{json, query};
use crate::gold_stamp::GoldStamp;
use crate::kept_results::{Basis, Meter, Weighed};
use crate::search::{LinkSeat, LinkUse, LinkedMention, is_nil};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, ScoreProgress, Scored, Workbench};

const UNITS_AT_ONCE: usize = 10_000;
/// A survey of so few mentions is always waited for.
const FEW_MENTIONS: usize = 1000;
const PATIENCE_WITH_THE_FIRST: Duration = Duration::from_millis(100);
const MENTION_BYTES: usize = 256;

pub(super) struct NilSurvey {
    /// The latest among its mentions.
    decision: i64,
    /// A judge's change moves mentions between clusters, and leaves these as they are.
    kinship: Arc<Kinship>,
    /// The largest first.
    pub(super) clusters: Vec<Group>,
    pub(super) plain: Group,
    pub(super) findings: Vec<Finding>,
}

/// For each unit, its document and that one's language.
type Documents = HashMap<i64, (i64, Option<String>)>;
/// A document, and some words with their label.
type Named = (i64, Arc<str>, LabelId);

/// The part of a survey that takes long: what the linker makes of the names.
struct Kinship {
    /// Of the mentions' units, words and labels, in any order, and of the schema.
    fingerprint: u64,
    documents: Documents,
    kins: HashMap<Named, usize>,
}

impl Weighed for NilSurvey {
    fn bytes(&self) -> usize {
        self.clusters.iter().chain([&self.plain]).map(|group| group.members.len() * MENTION_BYTES).sum()
    }
}

impl Workbench {
    /// Starts a layer's first survey, which no earlier one can stand in for, so that a page can show its progress.
    pub async fn prepare_nil_survey(&self, actor: &Actor, layer: &LayerName) -> Result<Scored<()>> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.overseeing()?;
        if self.results.has(&key_of(&seat)) {
            return Ok(Ok(()));
        }
        let place = self.link_seat(actor, layer).await?;
        Ok(self.nil_survey(&place, Some(PATIENCE_WITH_THE_FIRST)).await?.map(drop))
    }

    /// Of the gold as the index has it now.
    pub(super) async fn survey_nils(&self, place: &LinkSeat) -> Result<Arc<NilSurvey>> {
        Ok(ended(self.nil_survey(place, None).await?)?.0)
    }

    /// For a list or a page. With the number of units that it has yet to take in.
    pub(super) async fn recent_nil_survey(&self, place: &LinkSeat) -> Result<(Arc<NilSurvey>, u64)> {
        ended(self.nil_survey(place, Some(Duration::MAX)).await?)
    }

    async fn nil_survey(
        &self,
        place: &LinkSeat,
        patience: Option<Duration>,
    ) -> Result<Scored<(Arc<NilSurvey>, u64)>> {
        let seat = &place.seat;
        let stamp = GoldStamp::read(&mut self.db.read().await?, seat).await?;
        let (uses, behind) = self.uses_of_links(place, is_nil).await?;
        let uses = Arc::new(uses);
        // A judge's own change adds an event, so it is never shown as undone.
        let basis = Basis {
            shape: json(&(seat.schema_version, stamp.purges, stamp.event)),
            state: hash_of(Vec::from_iter(uses.iter().map(|used| (&used.id, &used.mentions)))).to_string(),
        };
        let make = |earlier, meter| self.clone().make_nil_survey(place.clone(), uses.clone(), earlier, meter);
        let patience = patience.filter(|_| mentions_of(&uses).count() > FEW_MENTIONS);
        let found = self.results.get((key_of(seat), basis), patience, make).await?;
        Ok(found.map(|found| {
            if !found.is_stale {
                return (found.value, behind);
            }
            let newer = mentions_of(&uses).filter(|mention| mention.hit.decision > found.value.decision);
            let newer = BTreeSet::from_iter(newer.map(|mention| mention.hit.unit)).len().max(1);
            (found.value, behind + newer as u64)
        }))
    }

    async fn make_nil_survey(
        self,
        LinkSeat { seat, schema }: LinkSeat,
        uses: Arc<Vec<LinkUse>>,
        earlier: Option<Arc<NilSurvey>>,
        meter: Meter,
    ) -> Result<NilSurvey> {
        let hashes =
            mentions_of(&uses).map(|mention| hash_of((mention.hit.unit, &mention.words, mention.label)));
        let fingerprint = hashes.fold(hash_of(seat.schema_version), u64::wrapping_add);
        let kept = earlier.map(|earlier| earlier.kinship.clone());
        if let Some(kinship) = kept.filter(|kinship| kinship.fingerprint == fingerprint) {
            return off_thread(move || NilSurvey::new(&uses, kinship)).await;
        }
        let units: BTreeSet<i64> = mentions_of(&uses).map(|mention| mention.hit.unit).collect();
        let (units, mut documents) = (Vec::from_iter(units), Documents::new());
        let total = units.len() as u64;
        for units in units.chunks(UNITS_AT_ONCE) {
            meter.send_replace(ScoreProgress { units_done: documents.len() as u64, units: total });
            let rows = query!(
                "SELECT u.id, d.id, d.language FROM unit u JOIN document d ON d.id = u.document WHERE u.id = ANY($1)",
                units.to_vec()
            );
            let rows: Vec<(i64, (i64, Option<String>))> = rows.all(&mut self.db.read().await?).await?;
            documents.extend(rows);
        }
        off_thread(move || {
            let names = mentions_of(&uses).map(|mention| named(&documents, mention)).collect();
            let languages = documents.values().map(|(document, language)| (*document, language)).collect();
            let kins = kins(names, &languages, &schema);
            NilSurvey::new(&uses, Arc::new(Kinship { fingerprint, documents, kins }))
        })
        .await
    }
}

fn key_of(seat: &Seat) -> String {
    format!("NILs of {}", seat.layer)
}

fn ended<T>(survey: Scored<T>) -> Result<T> {
    survey.map_err(|_| Error::storage("a survey that was waited for has not ended"))
}

fn mentions_of(uses: &[LinkUse]) -> impl Iterator<Item = &LinkedMention> {
    uses.iter().flat_map(|used| &used.mentions)
}

fn named(documents: &Documents, mention: &LinkedMention) -> Named {
    let document = documents.get(&mention.hit.unit).map_or(0, |(document, _)| *document);
    (document, mention.words.clone(), mention.label)
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl NilSurvey {
    fn new(uses: &[LinkUse], kinship: Arc<Kinship>) -> NilSurvey {
        let (mut clusters, mut plain) = (Vec::new(), Group { link: Link::nil(), members: Vec::new() });
        for LinkUse { link, mentions, .. } in uses {
            let members = mentions.iter().map(|mention| {
                let name = named(&kinship.documents, mention);
                Member { document: name.0, kin: kinship.kins.get(&name).copied(), mention: mention.clone() }
            });
            match link.nil_cluster() {
                Some(_) => clusters.push(Group { link: link.clone(), members: members.collect() }),
                None => plain.members.extend(members),
            }
        }
        clusters.sort_by_key(|cluster| Reverse(cluster.members.len()));
        let decision = mentions_of(uses).map(|mention| mention.hit.decision).max().unwrap_or(0);
        NilSurvey { decision, kinship, findings: findings(&clusters, &plain), clusters, plain }
    }

    /// The plain NILs go by `NIL`.
    pub(super) fn group(&self, link: &Link) -> Result<&Group> {
        let found = self.clusters.iter().chain([&self.plain]).find(|group| group.link == *link);
        found.ok_or_else(|| {
            Error::not_found(format!("The gold has no cluster {link}. It may have been merged or renamed."))
        })
    }
}

/// The linker's cluster for each name. It is shown each document as the list of its unknown names.
fn kins(
    names: BTreeSet<Named>,
    languages: &HashMap<i64, &Option<String>>,
    schema: &Schema,
) -> HashMap<Named, usize> {
    let (linker, mut clusters) = (Linker::new(Vec::new(), Settings::default()), NilClusters::default());
    let (mut kins, mut numbers) = (HashMap::new(), BTreeMap::<Link, usize>::new());
    for names in Vec::from_iter(names).chunk_by(|a, b| a.0 == b.0) {
        let language = languages.get(&names[0].0).and_then(|language| Option::clone(language));
        let (mut document, mut spans, mut start) =
            (Document { language, ..Document::default() }, Vec::new(), Offset::ZERO);
        for (_, words, label) in names {
            let label = schema.label(*label).map_or("", |label| &label.name);
            spans.push(Span::new(Range::of(words).shifted(start), label));
            let line = format!("{words}.\n");
            start = start + Offset::end_of(&line);
            document.text.push_str(&line);
        }
        let mut annotation = Annotation::of_spans(spans);
        linker.link(&document, &mut annotation, &mut clusters);
        for (name, span) in names.iter().zip(annotation.spans) {
            if let Some(cluster) = span.link.filter(|link| link.nil_cluster().is_some()) {
                let next = numbers.len();
                kins.insert(name.clone(), *numbers.entry(cluster).or_insert(next));
            }
        }
    }
    kins
}
