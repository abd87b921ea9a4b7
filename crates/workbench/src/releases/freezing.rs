//! Copies one snapshot of the gold into a release, in short transactions. The last one makes it visible.

use std::collections::BTreeSet;

use super::guideline::FrozenGuideline;
use super::storage::{FrozenLayer, Manifest, id_of, pack};
use super::versions::Pseudonyms;
use super::{NewRelease, Release, ReleaseOutline, StoredLens, plain_name, writable};
use crate::access::Seat;
use crate::db::{Connection, Source, Tx, json, query};
use crate::export::{AS_DECIDED, GoldDocument, GoldReader, summarise};
use crate::{Actor, Error, Result, Workbench};

const DESCRIPTION_CHARS: usize = 10_000;
const LICENCE_CHARS: usize = 300;

impl Workbench {
    /// `progress` is told the gold units that are frozen, and how many there are.
    pub async fn create_release(
        &self,
        actor: &Actor,
        project: &str,
        new: NewRelease,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<Release> {
        let seats = Seat::managing_project(&mut self.db.read().await?, actor, project).await?;
        let name = plain_name("A release's name", &new.name)?;
        let optional = |what, text: &str, most| match text.trim() {
            "" => Ok(String::new()),
            text => crate::short_text(what, text, most).map(String::from),
        };
        let outline = ReleaseOutline {
            description: optional("A description", &new.description, DESCRIPTION_CHARS)?,
            licence: optional("A licence", &new.licence, LICENCE_CHARS)?,
            formats: writable(&new.formats)?,
            versions: new.versions,
            ..ReleaseOutline::default()
        };
        require_unused(&mut self.db.read().await?, seats[0].project, name).await?;
        self.tidy_releases().await?;

        // The row comes before the snapshot, so that any purge which the snapshot misses finds the row.
        let id = rand::random::<i64>() & i64::MAX;
        let begin = query!(
            "INSERT INTO corpus_release (id, project, name, state, account, created_at, heartbeat_at)
             VALUES ($1, $2, $3, 'filling', $4, $5, $5)",
            id,
            seats[0].project,
            name,
            actor.id,
            self.clock.now()
        );
        self.db.execute(begin).await?;
        if let Err(error) = self.fill_release(actor, &seats, (id, name), outline, progress).await {
            let discard = "UPDATE corpus_release SET state = 'discarded' WHERE id = $1 AND state = 'filling'";
            self.db.execute(query!(discard, id)).await?;
            self.tidy_releases().await?;
            return Err(error);
        }
        self.release_named(actor, project, name).await
    }

    async fn fill_release(
        &self,
        actor: &Actor,
        seats: &[Seat],
        (id, name): (i64, &str),
        mut outline: ReleaseOutline,
        mut progress: impl FnMut(u64, u64) + Send,
    ) -> Result<()> {
        for seat in seats {
            self.settle_agreement(seat).await?;
        }
        let bases = self.local_links(seats[0].project, seats[0].layer).await?;
        let _turn = self.exporters.acquire().await.map_err(Error::storage)?;
        let (mut layers, mut reader) = self.gold_now(actor, seats).await?;
        for (layer, seat) in layers.iter_mut().zip(seats) {
            layer.provenance = super::provenance::read(&mut reader.snapshot, seat, &layer.schema).await?;
            outline.units += layer.summary.units;
            outline.layers.extend((layer.summary.units > 0).then(|| (layer.name.clone(), layer.schema.kind)));
            let chosen = layer.provenance.least_certain_first.filter(|units| *units > 0);
            outline.least_certain_first.extend(chosen.map(|units| (layer.name.clone(), units)));
            outline.unverified += layer.summary.unverified;
            outline.lenses.extend(layer.lenses.iter().map(|lens| lens.name.clone()));
        }
        if outline.units == 0 {
            return Err(Error::conflict("There is no gold to release yet."));
        }

        let (mut pseudonyms, mut sets, mut done) = (Pseudonyms::default(), BTreeSet::new(), 0);
        while let Some(mut documents) = reader.next().await? {
            for layer in layers.iter().filter(|_| outline.versions) {
                pseudonyms.add_versions(&mut reader.snapshot, layer, &mut documents).await?;
            }
            for FrozenLayer { name, schema, lenses, .. } in &mut layers {
                for lens in lenses.iter_mut().filter(|lens| lens.follows_bases()) {
                    lens.freeze_links((name, schema), &documents, &bases);
                }
            }
            outline.documents += documents.len() as u64;
            for gold in &documents {
                sets.extend(gold.document.sets.iter().cloned());
                outline.mentions += mentions_in(gold);
                done += gold.units.values().sum::<u64>();
            }
            self.add_chunk(id, documents, (done, outline.units)).await?;
            progress(done, outline.units);
        }
        for layer in &mut layers {
            for set in &sets {
                layer.sets.insert(set.clone(), summarise(&mut reader.snapshot, layer.id, Some(set)).await?);
            }
        }
        drop(reader);

        let manifest = pack(Manifest { project: seats[0].project_name.clone(), layers }).await?;
        let mut tx = self.db.write().await?;
        require_filling(&mut tx, id).await?;
        require_unused(&mut tx, seats[0].project, name).await?;
        let freeze = "UPDATE corpus_release SET state = 'frozen', outline = $2, manifest = $3 WHERE id = $1";
        tx.stage(query!(freeze, id, json(&outline), manifest));
        self.record(&mut tx, actor.id, seats[0].layer, None, "released", name);
        self.announce_release(&mut tx, &seats[0], name).await?;
        tx.commit().await
    }

    /// What a release that was made now would hold, but for its sets and provenance.
    pub(super) async fn gold_now(
        &self,
        actor: &Actor,
        seats: &[Seat],
    ) -> Result<(Vec<FrozenLayer>, GoldReader)> {
        let mut guidelines = Vec::new();
        for seat in seats {
            self.refresh_lenses(seat.layer).await?;
            guidelines.push(FrozenGuideline::read(self, actor, seat).await?);
        }
        let mut snapshot: Connection = self.db.snapshot().await?;
        let (mut layers, mut read) = (Vec::new(), Vec::new());
        for (seat, guideline) in seats.iter().zip(guidelines) {
            let seat = Seat::of(&mut snapshot, actor.id, seat.layer).await?;
            let schema = self.schema_of(&mut snapshot, &seat).await?;
            layers.push(FrozenLayer {
                id: seat.layer,
                name: seat.layer_name.clone(),
                unit: seat.unit,
                schema: (*schema).clone(),
                guideline,
                lenses: StoredLens::load(&mut snapshot, seat.layer, None).await?,
                summary: summarise(&mut snapshot, seat.layer, None).await?,
                sets: Default::default(),
                provenance: Default::default(),
            });
            read.push((seat, schema, AS_DECIDED));
        }
        let mut reader = GoldReader::new(snapshot, read, None);
        (reader.splits, reader.keeps) = (true, true);
        Ok((layers, reader))
    }

    async fn add_chunk(
        &self,
        release: i64,
        documents: Vec<GoldDocument>,
        (done, units): (u64, u64),
    ) -> Result<()> {
        let last_document = documents.last().map(|gold| gold.number);
        let body = pack(documents).await?;
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        require_filling(&mut tx, release).await?;
        tx.stage(query!("INSERT INTO release_chunk VALUES ($1, $2, $3)", release, last_document, body));
        tx.stage(query!(
            "UPDATE corpus_release SET heartbeat_at = $2, units_done = $3, units = $4 WHERE id = $1",
            release,
            self.clock.now(),
            done as i64,
            units as i64
        ));
        pace.commit(tx).await
    }
}

pub(super) fn mentions_in(gold: &GoldDocument) -> u64 {
    gold.document.layers.values().map(|layer| layer.annotation.spans.len() as u64).sum()
}

async fn require_unused(source: &mut impl Source, project: i64, name: &str) -> Result<()> {
    match id_of(source, project, name).await? {
        Some(_) => Err(Error::conflict(format!(
            "There is already a release \"{name}\", and a release never changes. Choose another name."
        ))),
        None => Ok(()),
    }
}

async fn require_filling(tx: &mut Tx, release: i64) -> Result<()> {
    match query!("SELECT COUNT(*) FROM corpus_release WHERE id = $1 AND state = 'filling'", release)
        .one(tx)
        .await?
    {
        true => Ok(()),
        false => Err(Error::conflict(
            "The release was given up, since a document was purged meanwhile or the work had stalled. Make it again.",
        )),
    }
}
