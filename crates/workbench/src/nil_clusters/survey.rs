//! The gold's NIL mentions, clustered as the gold has them and as the linker would. It is kept until they change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use goldlens_linker::{Linker, NilClusters, Settings};
use goldlens_model::{Annotation, Document, LabelId, Link, Offset, Range, Schema, Span};

use super::findings::{Finding, Group, Member, findings};
use crate::db::query;
use crate::search::{LinkSeat, LinkUse, is_nil};
use crate::{Error, Result, Workbench};

const UNITS_AT_ONCE: usize = 10_000;

pub(crate) struct NilSurvey {
    fingerprint: u64,
    /// The largest first.
    pub(super) clusters: Vec<Group>,
    pub(super) plain: Group,
    pub(super) findings: Vec<Finding>,
}

/// For each unit, its document and that one's language.
type Documents = HashMap<i64, (i64, Option<String>)>;
/// A document, and some words with their label.
type Named = (i64, Arc<str>, LabelId);

impl Workbench {
    /// With the number of units that could not be read yet.
    pub(super) async fn survey_nils(&self, place: &LinkSeat) -> Result<(Arc<NilSurvey>, u64)> {
        let ((uses, behind), layer) = (self.uses_of_links(place, is_nil).await?, place.seat.layer);
        let mut hasher = DefaultHasher::new();
        place.seat.schema_version.hash(&mut hasher);
        uses.iter().for_each(|used| (&used.id, &used.mentions).hash(&mut hasher));
        let fingerprint = hasher.finish();
        let kept = self.nil_surveys.with(layer, |kept| kept.clone()).await?;
        if let Some(survey) = kept.filter(|survey| survey.fingerprint == fingerprint) {
            return Ok((survey, behind));
        }
        let units: BTreeSet<i64> =
            uses.iter().flat_map(|used| &used.mentions).map(|mention| mention.hit.unit).collect();
        let (units, mut documents) = (Vec::from_iter(units), Documents::new());
        for units in units.chunks(UNITS_AT_ONCE) {
            let rows = query!(
                "SELECT u.id, d.id, d.language FROM unit u JOIN document d ON d.id = u.document WHERE u.id = ANY($1)",
                units.to_vec()
            );
            let rows: Vec<(i64, (i64, Option<String>))> = rows.all(&mut self.db.read().await?).await?;
            documents.extend(rows);
        }
        let schema = place.schema.clone();
        let surveying = move |kept: &mut Option<Arc<NilSurvey>>| {
            kept.insert(Arc::new(NilSurvey::new(fingerprint, uses, &documents, &schema))).clone()
        };
        Ok((self.nil_surveys.with(layer, surveying).await?, behind))
    }
}

impl NilSurvey {
    fn new(fingerprint: u64, uses: Vec<LinkUse>, documents: &Documents, schema: &Schema) -> NilSurvey {
        let document_of = |unit| documents.get(&unit).map_or(0, |(document, _)| *document);
        let mentions = uses.iter().flat_map(|used| &used.mentions);
        let names =
            mentions.map(|mention| (document_of(mention.hit.unit), mention.words.clone(), mention.label));
        let languages: HashMap<_, _> =
            documents.values().map(|(document, language)| (*document, language)).collect();
        let kins = kins(names.collect(), &languages, schema);
        let (mut clusters, mut plain) = (Vec::new(), Group { link: Link::nil(), members: Vec::new() });
        for LinkUse { link, mentions, .. } in uses {
            let members = mentions.into_iter().map(|mention| {
                let document = document_of(mention.hit.unit);
                Member {
                    document,
                    kin: kins.get(&(document, mention.words.clone(), mention.label)).copied(),
                    mention,
                }
            });
            match link.nil_cluster() {
                Some(_) => clusters.push(Group { link, members: members.collect() }),
                None => plain.members.extend(members),
            }
        }
        clusters.sort_by_key(|cluster| Reverse(cluster.members.len()));
        NilSurvey { fingerprint, findings: findings(&clusters, &plain), clusters, plain }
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
