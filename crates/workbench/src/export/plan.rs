//! Which layers an export holds, under which lens, and where their gold comes from.

use goldlens_lenses::Lens;
use goldlens_model::LayerKind;

use super::{
    AS_DECIDED, ExportOptions, ExportSummary, GoldDocument, GoldReader, LayerView, Lineup, summarise,
};
use crate::access::Seat;
use crate::db::query;
use crate::lenses::LensChoice;
use crate::releases::{ChunkReader, StoredLens, StoredRelease};
use crate::{Actor, Error, Result, Workbench};

/// Where documents come from.
pub(crate) enum GoldOrigin {
    Now(GoldReader),
    Release(ChunkReader),
}

pub(super) struct Plan {
    pub origin: GoldOrigin,
    /// Each layer's id, its view, and what it holds.
    pub layers: Vec<(i64, LayerView, ExportSummary)>,
    pub lineup: Lineup,
}

/// What the actor may export of a project.
struct Access {
    /// Those that are asked for.
    seats: Vec<Seat>,
    /// All the project's layers, in order.
    layers: Vec<(i64, String, LayerKind)>,
    manages_all: bool,
}

impl Access {
    fn plan(
        &self,
        options: &ExportOptions,
        origin: GoldOrigin,
        mut layers: Vec<(i64, LayerView, ExportSummary)>,
        project: &[(&str, LayerKind)],
    ) -> Plan {
        let written: Vec<_> = layers.iter().map(|(_, view, _)| (view.layer.as_str(), view.kind)).collect();
        let lineup = Lineup::new(options.format, &written, project, self.manages_all);
        layers.retain(|(_, view, _)| !options.format.holds_many_layers() || lineup.has(&view.layer));
        Plan { origin, layers, lineup }
    }

    fn kind_of(&self, seat: &Seat) -> LayerKind {
        self.layers.iter().find(|(id, ..)| *id == seat.layer).map(|(.., kind)| *kind).unwrap_or_default()
    }
}

impl Plan {
    pub fn summary(&self) -> ExportSummary {
        let mut summary = ExportSummary::default();
        for (_, view, held) in &self.layers {
            summary.units += held.units;
            summary.not_gold += held.not_gold;
            summary.unverified += if view.takes_proposals() { held.unverified } else { 0 };
        }
        summary
    }
}

impl Workbench {
    /// Gives the seats of the layers in it too.
    pub(super) async fn plan_export(
        &self,
        actor: &Actor,
        project: &str,
        options: &ExportOptions,
    ) -> Result<(Plan, Vec<Seat>)> {
        let mut access = self.export_access(actor, project, options).await?;
        if options.lens.is_some() && options.custom_lens.is_some() {
            return Err(Error::invalid("An export goes through one lens: name only one."));
        }
        let plan = match &options.release {
            Some(release) => self.plan_from_release(&access, release, options).await?,
            None => self.plan_from_gold(&access, options).await?,
        };
        access.seats.retain(|seat| plan.layers.iter().any(|(layer, ..)| *layer == seat.layer));
        Ok((plan, access.seats))
    }

    async fn export_access(&self, actor: &Actor, project: &str, options: &ExportOptions) -> Result<Access> {
        let mut reader = self.db.read().await?;
        let seats = crate::jobs::managed_layers(&mut reader, actor, project, options).await?;
        let ids = query!("SELECT id FROM layer WHERE project = $1 ORDER BY id", seats[0].project);
        let (mut layers, mut manages_all) = (Vec::new(), true);
        for id in ids.all::<i64>(&mut reader).await? {
            let seat = Seat::of(&mut reader, actor.id, id).await?;
            manages_all &= seat.roles.manager;
            layers.push((id, seat.layer_name.clone(), self.schema_of(&mut reader, &seat).await?.kind));
        }
        Ok(Access { seats, layers, manages_all })
    }

    async fn plan_from_gold(&self, access: &Access, options: &ExportOptions) -> Result<Plan> {
        let (seats, mut lenses) = (&access.seats, Vec::new());
        for seat in seats {
            lenses.push(match &options.custom_lens {
                Some(name) => StoredLens::load(&mut self.db.read().await?, seat.layer, Some(name)).await?,
                None => Vec::new(),
            });
        }
        let mut chosen = Vec::new();
        for (seat, lenses) in seats.iter().zip(lenses) {
            let Some((choice, custom)) = options.choose(access.kind_of(seat), lenses) else { continue };
            if matches!(choice.lens, Some(Lens::Max | Lens::Omax)) {
                self.refresh_lenses(seat.layer).await?;
            }
            chosen.push((seat, choice, custom));
        }
        if options.custom_lens.is_some() && chosen.iter().all(|(.., custom)| custom.is_none()) {
            let known = StoredLens::outlines(&mut self.db.read().await?, seats[0].layer).await?;
            return Err(options.unknown_lens(known.iter()));
        }

        let bases =
            match chosen.iter().any(|(.., custom)| custom.as_ref().is_some_and(StoredLens::follows_bases)) {
                true => self.local_links(seats[0].project, seats[0].layer).await?,
                false => Default::default(),
            };
        let mut snapshot = self.db.snapshot().await?;
        let (mut layers, mut read) = (Vec::new(), Vec::new());
        for (seat, choice, custom) in chosen {
            let seat = Seat::of(&mut snapshot, seat.account, seat.layer).await?;
            let schema = self.schema_of(&mut snapshot, &seat).await?;
            let held = summarise(&mut snapshot, seat.layer, options.set.as_deref()).await?;
            let view = LayerView::new(&seat.layer_name, &schema, choice, custom).with_bases(&bases);
            layers.push((seat.layer, view, held));
            read.push((seat, schema, choice));
        }
        let mut reader = GoldReader::new(snapshot, read, options.set.clone());
        reader.keeps = access.manages_all;
        let project: Vec<_> = access.layers.iter().map(|(_, name, kind)| (name.as_str(), *kind)).collect();
        Ok(access.plan(options, GoldOrigin::Now(reader), layers, &project))
    }

    async fn plan_from_release(&self, access: &Access, name: &str, options: &ExportOptions) -> Result<Plan> {
        let (seats, mut snapshot) = (&access.seats, self.db.snapshot().await?);
        let StoredRelease { id, mut manifest, .. } =
            StoredRelease::named(&mut snapshot, seats[0].project, name).await?;
        let frozen: Vec<_> =
            manifest.layers.iter().map(|layer| (layer.name.clone(), layer.schema.kind)).collect();
        manifest.layers.retain(|frozen| seats.iter().any(|seat| seat.layer == frozen.id));
        if manifest.layers.is_empty() {
            return Err(Error::not_found(format!("The release \"{name}\" does not hold this layer.")));
        }
        let lenses = || manifest.layers.iter().flat_map(|frozen| &frozen.lenses);
        if options.custom_lens.as_ref().is_some_and(|name| lenses().all(|lens| lens.name != *name)) {
            return Err(options.unknown_lens(lenses()));
        }
        let layers = manifest.layers.into_iter().filter_map(|frozen| {
            let (choice, custom) = options.choose(frozen.schema.kind, frozen.lenses)?;
            let held = options.set.as_ref().map_or(Some(&frozen.summary), |set| frozen.sets.get(set));
            let view = LayerView::new(&frozen.name, &frozen.schema, choice, custom);
            Some((frozen.id, view, held.copied().unwrap_or_default()))
        });
        let project: Vec<_> = frozen.iter().map(|(name, kind)| (name.as_str(), *kind)).collect();
        Ok(access.plan(
            options,
            GoldOrigin::Release(ChunkReader::new(snapshot, id)),
            layers.collect(),
            &project,
        ))
    }
}

impl ExportOptions {
    /// `None` for a layer of mentions that lacks the manager's lens which is asked for. Other kinds have no lenses.
    fn choose(&self, kind: LayerKind, lenses: Vec<StoredLens>) -> Option<(LensChoice, Option<StoredLens>)> {
        if kind != LayerKind::Entities {
            return Some((AS_DECIDED, None));
        }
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
