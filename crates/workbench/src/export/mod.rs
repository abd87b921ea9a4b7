//! Streams gold out, as it stood at one moment or as a release holds it.

mod gold;
mod joining;
mod lineup;
mod plan;
mod view;

use std::fmt;

use goldlens_formats::{Format, Writer};
use goldlens_lenses::Lens;
use goldlens_model::Document;
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;

pub(crate) use gold::{AS_DECIDED, GoldDocument, GoldReader, summarise};
pub(crate) use joining::{JoinedUnits, coverage, numbered};
pub(crate) use lineup::Lineup;
pub use lineup::format_suits;
pub(crate) use plan::GoldOrigin;
pub(crate) use view::{LayerView, unmapped_note};

use self::plan::Plan;
use crate::access::Seat;
use crate::db::query;
use crate::threads::off_thread;
use crate::{Actor, Error, Result, Workbench};

#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct ExportOptions {
    pub format: Format,
    /// Without one, the gold as it was decided.
    pub lens: Option<Lens>,
    /// One of the manager's lenses, in place of `lens`.
    #[serde(default)]
    pub custom_lens: Option<String>,
    /// Without one, the gold as it is now.
    #[serde(default)]
    pub release: Option<String>,
    /// A zip archive of the format's files. CSV and TSV then come as two tables.
    #[serde(default)]
    pub zipped: bool,
    /// Without one, every layer that the actor manages.
    pub layer: Option<String>,
    pub set: Option<String>,
    /// Leave out the decompositions that no judge has accepted.
    pub verified_only: bool,
}

impl ExportOptions {
    pub fn new(format: Format, lens: Option<Lens>) -> ExportOptions {
        ExportOptions {
            format,
            lens,
            custom_lens: None,
            release: None,
            zipped: false,
            layer: None,
            set: None,
            verified_only: false,
        }
    }

    /// Takes min, max, omax, or the name of one of the manager's lenses.
    pub fn through(self, name: Option<String>) -> ExportOptions {
        let lens = name.as_deref().and_then(|name| name.parse().ok());
        ExportOptions { lens, custom_lens: name.filter(|_| lens.is_none()), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct ExportSummary {
    /// Gold units, which are in the export.
    pub units: u64,
    pub not_gold: u64,
    /// Distinct proposals in the export that no judge has verified.
    pub unverified: u64,
}

/// An export under way. Call `next_chunk` until it gives `None`.
pub struct Export {
    pub summary: ExportSummary,
    pub file_name: String,
    pub media_type: &'static str,
    /// Whether a mention was lost for overlapping another, which MIN or MAX would avoid; known at the end.
    pub needs_flat_lens: bool,
    /// Units written so far.
    pub written: u64,
    /// What the format could not hold; known at the end.
    pub losses: Vec<String>,
    /// Which columns come from imported files and not from gold; known at the end.
    pub notes: Vec<String>,
    plan: Plan,
    set: Option<String>,
    unmapped_links: u64,
    writer: Option<Writer<Vec<u8>>>,
    _turn: OwnedSemaphorePermit,
}

impl Workbench {
    /// Whoever has seen a layer's gold in bulk cannot annotate any of it that is reopened.
    pub(crate) async fn note_gold_seen(&self, seat: &Seat) -> Result<()> {
        let seen = query!(
            "INSERT INTO member (layer, account, saw_gold_at) VALUES ($1, $2, $3)
             ON CONFLICT (layer, account) DO UPDATE SET saw_gold_at = $3",
            seat.layer,
            seat.account,
            self.clock.now()
        );
        self.db.execute(seen).await
    }

    /// What an export with these options would hold.
    pub async fn export_summary(
        &self,
        actor: &Actor,
        project: &str,
        options: &ExportOptions,
    ) -> Result<ExportSummary> {
        // Without a lens, nothing waits for the proposals to catch up.
        let plain = ExportOptions { lens: None, custom_lens: None, ..options.clone() };
        let (plan, _) = self.plan_export(actor, project, &plain).await?;
        Ok(ExportSummary {
            unverified: plan.layers.iter().map(|(.., held)| held.unverified).sum(),
            ..plan.summary()
        })
    }

    pub async fn export(&self, actor: &Actor, project: &str, options: ExportOptions) -> Result<Export> {
        crate::jobs::managed_layers(&mut self.db.read().await?, actor, project, &options).await?;
        let format = options.format;
        let start = if options.zipped { Writer::zipped } else { Writer::new };
        let writer = start(format, Vec::new()).map_err(|error| Error::invalid(error.to_string()))?;

        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let (plan, seats) = self.plan_export(actor, project, &options).await?;
        if plan.layers.len() > 1 && !format.holds_many_layers() {
            let many: Vec<Format> =
                Format::WRITABLE.into_iter().filter(|other| other.holds_many_layers()).collect();
            let many = Format::list(&many);
            return Err(Error::invalid(format!(
                "{format} holds one layer: say which to export. Several fit in {many}."
            )));
        }
        let summary = plan.summary();
        if let Some(set) = options.set.as_deref().filter(|_| summary.units + summary.not_gold == 0) {
            let whole = if options.release.is_some() { "release" } else { "project" };
            return Err(Error::not_found(format!("No document of the {whole} is in a set named \"{set}\".")));
        }
        for seat in &seats {
            self.note_gold_seen(seat).await?;
        }

        let ExportOptions { lens, custom_lens, release, layer, set, zipped, .. } = options;
        let lens = lens.map(Lens::name).or(custom_lens.as_deref());
        let stem = [Some(project), release.as_deref(), layer.as_deref(), set.as_deref(), lens];
        let (extension, media_type) =
            if zipped { ("zip", "application/zip") } else { (format.extension(), format.media_type()) };
        Ok(Export {
            summary,
            file_name: format!("{}.{extension}", stem.into_iter().flatten().collect::<Vec<_>>().join("-")),
            media_type,
            needs_flat_lens: false,
            written: 0,
            losses: Vec::new(),
            notes: Vec::new(),
            plan,
            set,
            unmapped_links: 0,
            writer: Some(writer),
            _turn: turn,
        })
    }
}

impl Export {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(mut writer) = self.writer.take() else { return Ok(None) };
        let Some(documents) = self.next_batch().await? else {
            (self.losses, self.needs_flat_lens) = (writer.losses(), writer.needs_flat_lens());
            self.losses.extend(self.plan.lineup.losses());
            self.notes = self.plan.lineup.notes();
            self.losses.extend(unmapped_note(self.unmapped_links));
            let finishing = off_thread(move || writer.finish());
            return finishing.await?.map(Some).map_err(Error::storage);
        };
        let writing = off_thread(move || {
            documents.iter().try_for_each(|document| writer.write(document)).map(|()| writer)
        });
        let mut writer = writing.await?.map_err(Error::storage)?;
        let chunk = std::mem::take(writer.get_mut());
        self.writer = Some(writer);
        Ok(Some(chunk))
    }

    /// For a caller that only counts: no document comes with what was kept of its files.
    pub(crate) fn without_kept(mut self) -> Export {
        self.plan.lineup.keeps = false;
        if let GoldOrigin::Now(reader) = &mut self.plan.origin {
            reader.keeps = false;
        }
        self
    }

    /// The next few documents, for a caller that does not want them as a file. There may be none, and more later.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<Document>>> {
        let Some(batch) = self.plan.origin.next().await? else { return Ok(None) };
        let is_frozen = matches!(self.plan.origin, GoldOrigin::Release(_));
        let mut documents = Vec::with_capacity(batch.len());
        for mut gold in batch {
            if self.set.as_ref().is_some_and(|set| !gold.document.sets.contains(set)) {
                continue;
            }
            let mut layers = std::collections::BTreeMap::new();
            for (_, view, _) in &self.plan.layers {
                let layer = if is_frozen {
                    view.take_base(&mut gold)
                } else {
                    gold.document.layers.remove(&view.layer)
                };
                let Some(layer) = layer else { continue };
                self.written += gold.units[&view.layer];
                layers.insert(view.layer.clone(), view.mapped(layer, &mut self.unmapped_links));
            }
            documents.extend(self.plan.lineup.arrange(gold.document, layers));
        }
        Ok(Some(documents))
    }
}

impl fmt::Display for ExportSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {} not yet gold", crate::counted(self.units, "gold unit"), self.not_gold)?;
        match self.unverified {
            0 => Ok(()),
            count => write!(f, "; {}", crate::counted(count, "unverified lens proposal")),
        }
    }
}
