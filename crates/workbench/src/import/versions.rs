//! People's own annotations from another tool. They wait with their batch, and go to routing after its release.

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};

use goldlens_model::IndexedText;

use super::checking::Checked;
use super::document::Prepared;
use super::filling::Filling;
use super::stored::{StoredBreaks, StoredUnits};
use crate::access::Seat;
use crate::accounts::account_named;
use crate::db::{Source, Tx, query};
use crate::routing::{AccountId, Author, Phase};
use crate::unit::{Unit, select_unit};
use crate::{Error, Result, Workbench};

const UNITS_AT_ONCE: usize = 100;
const MOST_AUTHORS: usize = 26;
const TOO_LATE: &str = "It was imported after the unit had gone to review.";

pub(super) async fn require_member(source: &mut impl Source, seats: &[Seat], name: &str) -> Result<()> {
    for seat in seats {
        if member_named(source, seat.layer, name).await?.is_some() {
            return Ok(());
        }
    }
    Err(Error::invalid(format!("\"{name}\" is not a member of the project. Add them first.")))
}

/// Each document is stored by now, and given with its id.
pub(super) async fn store(tx: &mut Tx, filling: &mut Filling, documents: Vec<(i64, Prepared)>) -> Result<()> {
    let (units, breaks) = (StoredUnits::of(tx, &documents).await?, StoredBreaks::of(tx, &documents).await?);
    // Of two by one person, the later is their correction. One statement cannot change a row twice.
    let mut latest = BTreeMap::new();
    for (document, prepared) in &documents {
        let text = IndexedText::new(&prepared.document.text);
        for (position, layer) in prepared.layers.iter().enumerate() {
            let (ids, ranges) = units.take(*document, filling.seats[position].layer);
            for version in &layer.imported {
                let annotator = &version.person;
                match version.finished(&breaks.target((*document, prepared), &text, &ranges)) {
                    Ok(Checked { bodies, findings, .. }) => {
                        filling.report.versions += bodies.iter().flatten().count() as u64;
                        latest.extend(
                            ids.iter()
                                .zip(bodies)
                                .filter_map(|(unit, body)| Some(((*unit, annotator), body?))),
                        );
                        findings.into_iter().for_each(|finding| filling.note(finding));
                    }
                    Err(message) => {
                        filling.lose(prepared.fault(format!("in the version by {annotator}, {message}")))
                    }
                }
            }
        }
    }
    let rows = latest
        .into_iter()
        .map(|((unit, annotator), body)| [filling.batch.into(), unit.into(), annotator.into(), body.into()]);
    let then = "ON CONFLICT (batch, unit, annotator) DO UPDATE SET body = excluded.body";
    tx.insert("INSERT INTO arriving_version", rows.collect(), then).await
}

impl Workbench {
    /// Whether there may be more.
    pub(super) async fn deliver_some_versions(&self, batch: i64, importer: AccountId) -> Result<bool> {
        let first = query!(
            "SELECT l.project, l.id FROM arriving_version v JOIN unit u ON u.id = v.unit JOIN layer l ON l.id = u.layer
             WHERE v.batch = $1 LIMIT 1",
            batch
        );
        let Some((project, layer)) = first.optional(&mut self.db.read().await?).await? else {
            return Ok(false);
        };
        let bases = self.links_at_hand(project, layer).await?;
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let some = query!(
            "SELECT DISTINCT unit FROM arriving_version WHERE batch = $1 ORDER BY unit LIMIT $2",
            batch,
            UNITS_AT_ONCE
        );
        let ids: Vec<i64> = some.all(&mut tx).await?;
        let arriving = query!(
            "SELECT unit, annotator, body FROM arriving_version WHERE batch = $1 AND unit = ANY($2) ORDER BY unit, annotator",
            batch,
            ids.clone()
        );
        let arriving: Vec<(i64, String, String)> = arriving.all(&mut tx).await?;
        let mut task: i64 = query!("SELECT COALESCE(MAX(id), 0) FROM task").one(&mut tx).await?;
        let (mut seats, mut authors) = (HashMap::new(), HashMap::new());
        for mut unit in
            query!(select_unit!("", "WHERE u.id = ANY($1)"), ids.clone()).all::<Unit>(&mut tx).await?
        {
            if let Entry::Vacant(entry) = seats.entry(unit.layer) {
                entry.insert(Seat::of(&mut tx, importer, unit.layer).await?);
            }
            let (seat, before) = (&seats[&unit.layer], unit.state.authors.len());
            let own = unit.id;
            for (_, name, body) in arriving.iter().filter(|(id, ..)| *id == own) {
                let account = match authors.get(&(unit.layer, name)) {
                    Some(account) => *account,
                    None => self.author_named(&mut tx, unit.layer, name).await?,
                };
                authors.insert((unit.layer, name), account);
                task += 1;
                self.add_imported_version(&mut tx, seat, &mut unit, Author { account, task }, body);
            }
            // Whoever imports the answers has seen them.
            if !unit.state.partners().any(|partner| partner == importer) && seat.roles.annotator {
                unit.state.show_to(importer);
            }
            if unit.state.authors.len() > before {
                unit.state.enter(Phase::Annotate);
                self.resize_if_pilot(&mut tx, seat, &mut unit).await?;
                if unit.state.phase == Phase::Annotate && unit.state.is_fully_annotated() {
                    self.route_with(&mut tx, seat, &mut unit, None, &bases).await?;
                }
            }
            unit.save(&mut tx);
        }
        let has_more = ids.len() == UNITS_AT_ONCE;
        tx.stage(query!("DELETE FROM arriving_version WHERE batch = $1 AND unit = ANY($2)", batch, ids));
        pace.commit(tx).await.map(|()| has_more)
    }

    /// Nothing is added for someone who has annotated the unit here, or holds it, so importing again is harmless.
    fn add_imported_version(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit, author: Author, body: &str) {
        let state = &mut unit.state;
        if state.annotators.contains(&author.account)
            || state.working.contains(&author.account)
            || state.reviewer == Some(author.account)
        {
            return;
        }
        let counts = state.stage().is_some()
            && !state.taken
            && state.reviewer.is_none()
            && state.partners().count() < MOST_AUTHORS;
        let now = self.clock.now();
        tx.stage(query!(
            "INSERT INTO task (id, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, submitted_at, revision, carried_from)
             VALUES ($1, $2, $3, $4, 'annotate', 'routed', $5, $6, 'submitted', $7, $7, 1, $1)",
            author.task, seat.layer, unit.id, author.account, state.round, rand::random::<u32>(), now
        ));
        tx.stage(query!(
            "INSERT INTO version VALUES ($1, 1, $2, $3, $4, $5, $6)",
            author.task,
            body,
            (!counts).then_some(TOO_LATE),
            seat.schema_version,
            seat.guideline_version,
            now
        ));
        state.note_annotator(author.account);
        if counts {
            state.annotate(author);
            state.wanted = state.wanted.max(state.partners().count() as u32);
        }
    }

    /// The member of that name or, for anyone else, an account that stands for them and cannot sign in.
    async fn author_named(&self, tx: &mut Tx, layer: i64, name: &str) -> Result<AccountId> {
        if let Some(member) = member_named(tx, layer, name).await? {
            return Ok(member);
        }
        // No one can choose a name with a space.
        let name = format!("{} (imported)", &name[..name.floor_char_boundary(100)]);
        tx.stage(query!(
            "INSERT INTO account VALUES ((SELECT MAX(id) + 1 FROM account), $1, $1, NULL, 0, 1, $2) ON CONFLICT DO NOTHING",
            &name, self.clock.now()
        ));
        let account = query!("SELECT id FROM account WHERE folded_name = $1", name).one(tx).await?;
        tx.stage(query!(
            "INSERT INTO member (layer, account) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            layer,
            account
        ));
        Ok(account)
    }
}

async fn member_named(source: &mut impl Source, layer: i64, name: &str) -> Result<Option<AccountId>> {
    let Some(account) = account_named(source, name).await? else { return Ok(None) };
    let member = query!(
        "SELECT account FROM member WHERE layer = $1 AND account = $2 AND annotator + judge + manager > 0",
        layer,
        account.0.id
    );
    member.optional(source).await
}
