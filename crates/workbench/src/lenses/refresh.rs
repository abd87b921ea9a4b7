//! Keeps the distinct mentions and their proposals in step with the gold. It works in short transactions
//! behind the annotators, and can be stopped and resumed anywhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use goldlens_lenses::{self as lenses, Name};
use goldlens_model::{Annotation, LayerKind, Link, Part, Range, Span};

use super::{ProposalStatus, Scope, bases, propose};
use crate::access::Seat;
use crate::db::{Json, Source, Tx, Value, json, query};
use crate::unit::{Unit, select_unit};
use crate::{LinkResolver, Result, Workbench};

/// The most mentions in a step that asks knowledge bases, whose files may be cold.
const STEP_WITH_BASES: usize = 256;
/// After this long on one layer, other background work gets its turn.
const TURN: Duration = Duration::from_secs(4);

impl Workbench {
    pub(crate) async fn refresh_all_lenses(&self) -> Result<()> {
        let layers = query!("SELECT id FROM layer").all(&mut self.db.read().await?).await?;
        for layer in layers {
            let end = Instant::now() + TURN;
            self.refresh_lenses_while(layer, || Instant::now() < end).await?;
        }
        Ok(())
    }

    pub(crate) async fn refresh_lenses(&self, layer: i64) -> Result<()> {
        self.refresh_lenses_while(layer, || true).await
    }

    async fn refresh_lenses_while(&self, layer: i64, goes_on: impl Fn() -> bool + Send + Sync) -> Result<()> {
        let batches = query!(
            "SELECT b.id FROM layer l JOIN batch b ON b.project = l.project WHERE l.id = $1 AND b.state = 'released'
                AND EXISTS (SELECT 1 FROM unit u WHERE u.layer = l.id AND u.batch = b.id AND u.lens_stale = 1)",
            layer
        );
        let batches: Vec<i64> = batches.all(&mut self.db.read().await?).await?;
        for batch in batches {
            if !self.has_lenses(layer).await? {
                while goes_on() && self.pass_over(layer, batch).await? {}
                continue;
            }
            while goes_on() && self.count_mentions(layer, batch).await? {}
        }
        let bases = self.follow_bases(layer).await?;
        if has_stale(&mut self.db.read().await?, layer).await? {
            while goes_on() && self.propose_again(layer, &bases).await? {}
        }
        Ok(())
    }

    async fn has_lenses(&self, layer: i64) -> Result<bool> {
        let mut reader = self.db.read().await?;
        let seat = Seat::of(&mut reader, 0, layer).await?;
        Ok(self.schema_of(&mut reader, &seat).await?.kind == LayerKind::Entities)
    }

    /// Clears the flag of some units that hold no mentions, and says whether there may be more.
    async fn pass_over(&self, layer: i64, batch: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let stale = query!(
            "SELECT id FROM unit WHERE layer = $1 AND batch = $2 AND lens_stale = 1 ORDER BY id LIMIT $3",
            layer,
            batch,
            pace.portion()
        );
        let ids: Vec<i64> = stale.all(&mut tx).await?;
        let has_more = ids.len() == pace.portion();
        tx.stage(query!("UPDATE unit SET lens_stale = 0 WHERE id = ANY($1)", ids));
        pace.commit(tx).await.map(|()| has_more)
    }

    /// Takes in some units whose gold has changed, and says whether there may be more.
    async fn count_mentions(&self, layer: i64, batch: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let stale = query!(
            select_unit!(
                ", (SELECT body FROM decision WHERE id = u.decision)",
                "WHERE u.layer = $1 AND u.batch = $2 AND u.lens_stale = 1 ORDER BY u.id LIMIT $3"
            ),
            layer,
            batch,
            pace.portion()
        );
        let units: Vec<(Unit, Option<Json<Annotation>>)> = stale.all(&mut tx).await?;
        let ids: Vec<i64> = units.iter().map(|(unit, _)| unit.id).collect();

        let mut changes: BTreeMap<i64, Change> = BTreeMap::new();
        let old = query!(
            "SELECT mention, overridden, marked IS NOT NULL FROM occurrence WHERE unit = ANY($1)",
            ids.clone()
        );
        for (mention, overridden, is_marked) in old.all(&mut tx).await? {
            changes.entry(mention).or_default().count(-1, overridden, is_marked);
        }
        let mut occurrences = Vec::new();
        for (unit, gold) in &units {
            let Some(Json(gold)) = gold else { continue };
            let excerpt = unit.excerpt(&mut tx, unit.range).await?;
            let scope = Scope { layer, language: &unit.language };
            for (position, (id, surface, nest)) in
                scope.mentions(&excerpt.indexed(), gold).into_iter().enumerate()
            {
                let marked = Some(lenses::marked_parts(&nest)).filter(|parts| !parts.is_empty());
                let overridden = nest.outer.parts.is_some();
                let change = changes.entry(id).or_default();
                change.count(1, overridden, marked.is_some());
                change
                    .first
                    .get_or_insert_with(|| (unit.language.clone(), surface.into(), nest.outer.clone()));
                let marked = marked.as_ref().map(json);
                occurrences.push([
                    unit.id.into(),
                    position.into(),
                    id.into(),
                    nest.outer.start.into(),
                    overridden.into(),
                    marked.into(),
                ]);
            }
        }
        tx.stage(query!("DELETE FROM occurrence WHERE unit = ANY($1)", ids.clone()));
        tx.stage(query!("UPDATE unit SET lens_stale = 0 WHERE id = ANY($1)", ids));
        tx.insert("INSERT INTO occurrence", occurrences, "").await?;
        apply(&mut tx, layer, changes).await?;
        let has_more = units.len() == pace.portion();
        pace.commit(tx).await.map(|()| has_more)
    }

    /// Makes the proposals for some stale mentions, and says whether there may be more.
    async fn propose_again(&self, layer: i64, bases: &LinkResolver) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let portion =
            if bases.bases().is_empty() { pace.portion() } else { pace.portion().min(STEP_WITH_BASES) };
        let seat = Seat::of(&mut tx, 0, layer).await?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        let stale = query!(
            "SELECT m.id, m.language, m.surface, m.label, m.link, m.status,
                (SELECT marked FROM occurrence WHERE mention = m.id AND marked IS NOT NULL ORDER BY unit LIMIT 1)
             FROM mention m WHERE m.layer = $1 AND m.stale = 1 ORDER BY m.id LIMIT $2",
            layer, portion
        );
        type Row = ((i64, String, String, String, Option<String>, ProposalStatus), Option<Json<Vec<Part>>>);
        let rows: Vec<Row> = stale.all(&mut tx).await?;
        tx.stage(query!(
            "UPDATE mention SET stale = 0 WHERE id = ANY($1)",
            rows.iter().map(|row| row.0.0).collect::<Vec<_>>()
        ));
        let has_more = rows.len() == portion;

        let (mut mentions, mut queries, mut sought) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for ((id, language, surface, label, link, status), marked) in rows {
            if matches!(status, ProposalStatus::Whole | ProposalStatus::Pending) {
                let span = Span::new(Range::of(&surface), label)
                    .linked(link.and_then(|link| Link::parse(&link).ok()));
                let mut label = span.label.clone();
                schema.decode_label(&mut label);
                let tag = Some(language.as_str()).filter(|language| !language.is_empty());
                let asked = lenses::name_queries(&lenses::Mention {
                    language: tag,
                    surface: &surface,
                    label: &label,
                    link: span.link.as_ref(),
                });
                queries.extend(
                    asked.iter().map(|name| (Scope { layer, language: &language }.name_id(name), id)),
                );
                if !bases.bases().is_empty() {
                    sought.extend(asked.into_iter().map(|name| (language.clone(), name)));
                }
                mentions.push((
                    id,
                    language,
                    surface,
                    span,
                    status,
                    marked.map(|marked| marked.0).unwrap_or_default(),
                ));
            }
        }
        let known = query!(
            "SELECT language, surface, label, link, uses FROM mention WHERE name = ANY($1) AND uses > 0",
            queries.iter().map(|(name, _)| *name).collect::<Vec<_>>()
        );
        let mut uses: HashMap<(String, String), Vec<(Name, u64)>> = HashMap::new();
        for (language, surface, mut label, link, count) in
            known.all::<(_, _, String, Option<String>, u64)>(&mut tx).await?
        {
            schema.decode_label(&mut label);
            let name = Name { label, link: link.and_then(|link| Link::parse(&link).ok()) };
            uses.entry((language, surface)).or_default().push((name, count));
        }
        let mut names: HashMap<String, HashMap<String, Name>> = HashMap::new();
        for ((language, surface), uses) in uses {
            names.entry(language).or_default().extend(lenses::best_name(uses).map(|name| (surface, name)));
        }
        let labels = schema.label_names();
        for (language, surface) in sought {
            let known = names.entry(language.clone()).or_default();
            // The gold's word stands.
            if !known.contains_key(&surface)
                && let Some(name) = bases::name_in(bases, &surface, &language, &labels)
            {
                known.insert(surface, name);
            }
        }

        let rows = queries.into_iter().map(|(name, mention)| [name.into(), mention.into()]).collect();
        tx.insert("INSERT INTO name_query", rows, "ON CONFLICT DO NOTHING").await?;
        for (id, language, surface, span, status, marked) in mentions {
            let proposal = propose(
                &schema,
                &language,
                &surface,
                &span,
                marked,
                names.entry(language.clone()).or_default(),
            );
            if proposal.is_some() || status == ProposalStatus::Pending {
                let status = if proposal.is_some() { ProposalStatus::Pending } else { ProposalStatus::Whole };
                let (source, parts) = proposal.map(|made| (made.source.name(), json(&made.parts))).unzip();
                tx.stage(query!(
                    "UPDATE mention SET status = $2, source = $3, parts = $4 WHERE id = $1",
                    id,
                    status,
                    source,
                    parts
                ));
            }
        }
        pace.commit(tx).await.map(|()| has_more)
    }
}

pub(super) async fn has_stale(source: &mut impl Source, layer: i64) -> Result<bool> {
    query!("SELECT EXISTS (SELECT 1 FROM mention WHERE layer = $1 AND stale = 1)", layer).one(source).await
}

/// How one distinct mention's occurrences have changed.
#[derive(Default)]
struct Change {
    uses: i64,
    open_uses: i64,
    marks_changed: bool,
    /// Its language, words and span, where it has gained an occurrence.
    first: Option<(String, String, Span)>,
}

impl Change {
    fn count(&mut self, by: i64, overridden: bool, is_marked: bool) {
        self.uses += by;
        self.open_uses += if overridden { 0 } else { by };
        self.marks_changed |= is_marked;
    }
}

async fn apply(tx: &mut Tx, layer: i64, changes: BTreeMap<i64, Change>) -> Result<()> {
    let stored = query!(
        "SELECT id, name, uses FROM mention WHERE id = ANY($1)",
        changes.keys().copied().collect::<Vec<_>>()
    );
    let stored: HashMap<i64, (i64, i64)> = stored.all::<(i64, (i64, i64))>(tx).await?.into_iter().collect();
    let mut rows: Vec<[Value; 10]> = Vec::new();
    let (mut changed_names, mut recounted_names) = (Vec::new(), Vec::new());
    for (id, change) in changes {
        // A mention that only lost occurrences is stored already, so its description is not read.
        let (language, surface, span) = change.first.unwrap_or_default();
        let (name, uses) = stored
            .get(&id)
            .copied()
            .unwrap_or_else(|| (Scope { layer, language: &language }.name_id(&surface), 0));
        let comes_or_goes = (uses == 0) != (uses + change.uses == 0);
        changed_names.extend(comes_or_goes.then_some(name));
        recounted_names.extend((change.uses != 0).then_some(name));
        let link = span.link.map(|link| link.to_string());
        rows.push([
            id.into(),
            layer.into(),
            name.into(),
            language.into(),
            surface.into(),
            span.label.into(),
            link.into(),
            change.uses.into(),
            change.open_uses.into(),
            (comes_or_goes || change.marks_changed).into(),
        ]);
    }
    tx.insert(
        "INSERT INTO mention (id, layer, name, language, surface, label, link, uses, open_uses, stale)",
        rows,
        "ON CONFLICT (id) DO UPDATE SET uses = mention.uses + excluded.uses, open_uses = mention.open_uses + excluded.open_uses,
            stale = mention.stale | excluded.stale",
    )
    .await?;
    // What a name with several meanings stands for depends on how often each is used.
    let ambiguous = query!(
        "SELECT name FROM mention WHERE name = ANY($1) AND uses > 0 GROUP BY name HAVING COUNT(*) > 1",
        recounted_names
    );
    changed_names.extend(ambiguous.all::<i64>(tx).await?);
    tx.stage(query!(
        "UPDATE mention SET stale = 1 WHERE id IN (SELECT mention FROM name_query WHERE name = ANY($1))",
        changed_names
    ));
    Ok(())
}
