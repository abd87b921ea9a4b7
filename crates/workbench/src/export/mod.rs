//! Streams gold out, as it stood at one moment or as a release holds it.

mod gold;
mod view;

use std::fmt;

use goldlens_formats::{Format, Writer};
use goldlens_lenses::Lens;
use goldlens_model::Document;
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;

pub(crate) use gold::{AS_DECIDED, GoldDocument, GoldReader, JoinedUnits, coverage, numbered, summarise};
pub(crate) use view::{LayerView, unmapped_note};

use crate::access::Seat;
use crate::db::query;
use crate::lenses::LensChoice;
use crate::releases::{ChunkReader, StoredLens, StoredRelease};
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
    plan: Plan,
    set: Option<String>,
    unmapped_links: u64,
    writer: Option<Writer<Vec<u8>>>,
    _turn: OwnedSemaphorePermit,
}

/// Where documents come from.
pub(crate) enum GoldOrigin {
    Now(GoldReader),
    Release(ChunkReader),
}

struct Plan {
    origin: GoldOrigin,
    /// Each layer's id, its view, and what it holds.
    layers: Vec<(i64, LayerView, ExportSummary)>,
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

    pub async fn export(&self, actor: &Actor, project: &str, options: ExportOptions) -> Result<Export> {
        let mut seats =
            Seat::in_project(&mut self.db.read().await?, actor, project, options.layer.as_deref()).await?;
        seats.retain(|seat| seat.roles.manager);
        let format = options.format;
        if seats.is_empty() {
            return Err(Error::forbidden("Only a manager can export."));
        } else if options.lens.is_some() && options.custom_lens.is_some() {
            return Err(Error::invalid("An export goes through one lens: name only one."));
        }
        let start = if options.zipped { Writer::zipped } else { Writer::new };
        let writer = start(format, Vec::new()).map_err(|error| Error::invalid(error.to_string()))?;

        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let plan = match &options.release {
            Some(release) => self.plan_from_release(&seats, release, &options).await?,
            None => self.plan_from_gold(&seats, &options).await?,
        };
        if plan.layers.len() > 1 && !format.holds_many_layers() {
            return Err(Error::invalid(format!("{} holds one layer: say which to export.", format.name())));
        }
        let mut summary = ExportSummary::default();
        for (_, view, held) in &plan.layers {
            summary.units += held.units;
            summary.not_gold += held.not_gold;
            summary.unverified += if view.takes_proposals() { held.unverified } else { 0 };
        }
        if let Some(set) = options.set.as_deref().filter(|_| summary.units + summary.not_gold == 0) {
            let whole = if options.release.is_some() { "release" } else { "project" };
            return Err(Error::not_found(format!("No document of the {whole} is in a set named \"{set}\".")));
        }
        for seat in seats.iter().filter(|seat| plan.layers.iter().any(|(layer, ..)| *layer == seat.layer)) {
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
            plan,
            set,
            unmapped_links: 0,
            writer: Some(writer),
            _turn: turn,
        })
    }

    async fn plan_from_gold(&self, seats: &[Seat], options: &ExportOptions) -> Result<Plan> {
        let mut lenses = Vec::new();
        for seat in seats {
            lenses.push(match &options.custom_lens {
                Some(name) => StoredLens::load(&mut self.db.read().await?, seat.layer, Some(name)).await?,
                None => Vec::new(),
            });
        }
        let mut chosen = Vec::new();
        for (seat, lenses) in seats.iter().zip(lenses) {
            let Some((choice, custom)) = options.choose(lenses) else { continue };
            if matches!(choice.lens, Some(Lens::Max | Lens::Omax)) {
                self.refresh_lenses(seat.layer).await?;
            }
            chosen.push((seat, choice, custom));
        }
        if chosen.is_empty() {
            let known = StoredLens::outlines(&mut self.db.read().await?, seats[0].layer).await?;
            return Err(options.unknown_lens(known.iter()));
        }

        let mut snapshot = self.db.snapshot().await?;
        let (mut layers, mut read) = (Vec::new(), Vec::new());
        for (seat, choice, custom) in chosen {
            let seat = Seat::of(&mut snapshot, seat.account, seat.layer).await?;
            let schema = self.schema_of(&mut snapshot, &seat).await?;
            let held = summarise(&mut snapshot, seat.layer, options.set.as_deref()).await?;
            layers.push((seat.layer, LayerView::new(&seat.layer_name, &schema, choice, custom), held));
            read.push((seat, schema, choice));
        }
        Ok(Plan { origin: GoldOrigin::Now(GoldReader::new(snapshot, read, options.set.clone())), layers })
    }

    async fn plan_from_release(&self, seats: &[Seat], name: &str, options: &ExportOptions) -> Result<Plan> {
        let mut snapshot = self.db.snapshot().await?;
        let StoredRelease { id, mut manifest, .. } =
            StoredRelease::named(&mut snapshot, seats[0].project, name).await?;
        manifest.layers.retain(|frozen| seats.iter().any(|seat| seat.layer == frozen.id));
        if manifest.layers.is_empty() {
            return Err(Error::not_found(format!("The release \"{name}\" does not hold this layer.")));
        }
        let unknown = options.unknown_lens(manifest.layers.iter().flat_map(|frozen| &frozen.lenses));
        let layers = manifest.layers.into_iter().filter_map(|frozen| {
            let (choice, custom) = options.choose(frozen.lenses)?;
            let held = options.set.as_ref().map_or(Some(&frozen.summary), |set| frozen.sets.get(set));
            let view = LayerView::new(&frozen.name, &frozen.schema, choice, custom);
            Some((frozen.id, view, held.copied().unwrap_or_default()))
        });
        match layers.collect::<Vec<_>>() {
            layers if layers.is_empty() => Err(unknown),
            layers => Ok(Plan { origin: GoldOrigin::Release(ChunkReader::new(snapshot, id)), layers }),
        }
    }
}

impl ExportOptions {
    /// `None` for a layer that lacks the manager's lens which is asked for.
    fn choose(&self, lenses: Vec<StoredLens>) -> Option<(LensChoice, Option<StoredLens>)> {
        let custom = match &self.custom_lens {
            Some(name) => Some(lenses.into_iter().find(|lens| lens.name == *name)?),
            None => None,
        };
        let lens = custom.as_ref().map_or(self.lens, |custom| custom.rule.base);
        Some((LensChoice { lens, verified_only: self.verified_only }, custom))
    }

    fn unknown_lens<'a>(&self, known: impl Iterator<Item = &'a StoredLens>) -> Error {
        let names = Lens::ALL.map(Lens::name).into_iter().chain(known.map(|lens| lens.name.as_str()));
        let (name, names) =
            (self.custom_lens.as_deref().unwrap_or_default(), names.collect::<Vec<_>>().join(", "));
        Error::invalid(format!("\"{name}\" is not a lens; choose one of {names}."))
    }
}

impl GoldOrigin {
    pub async fn next(&mut self) -> Result<Option<Vec<GoldDocument>>> {
        match self {
            GoldOrigin::Now(reader) => reader.next().await,
            GoldOrigin::Release(reader) => reader.next().await,
        }
    }
}

impl Export {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(mut writer) = self.writer.take() else { return Ok(None) };
        let Some(documents) = self.next_batch().await? else {
            (self.losses, self.needs_flat_lens) = (writer.losses(), writer.needs_flat_lens());
            self.losses.extend(unmapped_note(self.unmapped_links));
            let finishing = tokio::task::spawn_blocking(move || writer.finish());
            return finishing.await.map_err(Error::storage)?.map(Some).map_err(Error::storage);
        };
        let writing = tokio::task::spawn_blocking(move || {
            documents.iter().try_for_each(|document| writer.write(document)).map(|()| writer)
        });
        let mut writer = writing.await.map_err(Error::storage)?.map_err(Error::storage)?;
        let chunk = std::mem::take(writer.get_mut());
        self.writer = Some(writer);
        Ok(Some(chunk))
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
            if !layers.is_empty() {
                documents.push(Document { layers, versions: Default::default(), ..gold.document });
            }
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
