//! A release as one zip archive: every lens in the chosen formats, files that `datasets` loads, and a data card.
//! It is written on a thread of its own, with one pass over the chunks for each lens.

mod archive;
mod card;
mod escaping;
mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use goldlens_formats::{Format, Writer};
use goldlens_lenses::Lens;
use goldlens_metrics::CorpusStatistics;
use goldlens_model::{Document, LayerKind};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use self::archive::{Archive, Spool, spool};
pub(super) use self::escaping::markdown_text;
use super::storage::{ChunkReader, FrozenLayer, StoredRelease};
use super::{StoredLens, writable};
use crate::access::Seat;
use crate::export::{GoldDocument, LayerView, Lineup, format_suits, unmapped_note};
use crate::lenses::LensChoice;
use crate::shaping::statistics_of;
use crate::{Actor, Error, Result, Workbench};

/// The name of the files that hold all layers. No lens has a plus in its name, and no layer's suffix lacks a number.
const MERGED: &str = "gold+all";

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Call `next_chunk` until it gives `None`.
pub struct ReleaseDownload {
    pub file_name: String,
    /// Documents to write, counted once for each lens.
    pub steps: u64,
    done: Arc<AtomicU64>,
    chunks: mpsc::Receiver<Result<Option<Vec<u8>>>>,
}

/// One layer under one lens, and what was written of it.
struct Written {
    /// In file names, and for `load_dataset`.
    name: String,
    layer: i64,
    /// `gold`, or the name of a lens.
    lens: String,
    statistics: CorpusStatistics,
    /// By partition; documents without one are under an empty name.
    partitions: BTreeMap<String, CorpusStatistics>,
    /// Each split that has documents, with their number.
    splits: Vec<(&'static str, u64)>,
    languages: BTreeSet<String>,
    unmapped: Option<String>,
    chains: u64,
    files: Vec<Listed>,
}

/// A file's path, and what its format could not hold.
type Listed = (String, Vec<String>);

/// A file in one format, on its way into the archive.
struct Pending {
    format: Format,
    lineup: Lineup,
    writer: Writer<Spool>,
}

struct Packer {
    reader: ChunkReader,
    archive: Archive,
    formats: Vec<Format>,
    done: Arc<AtomicU64>,
}

impl Workbench {
    /// Without `formats`, those that were chosen for the release.
    pub async fn download_release(
        &self,
        actor: &Actor,
        project: &str,
        name: &str,
        formats: &[Format],
    ) -> Result<ReleaseDownload> {
        let seats = Seat::managing_project(&mut self.db.read().await?, actor, project).await?;
        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let mut snapshot = self.db.snapshot().await?;
        let release = StoredRelease::named(&mut snapshot, seats[0].project, name).await?;
        let formats = writable(if formats.is_empty() { &release.outline.formats } else { formats })?;
        for seat in &seats {
            self.note_gold_seen(seat).await?;
        }

        let views = layers_with_gold(&release).map(|layer| views_of(layer).len()).sum::<usize>();
        let further = [release.outline.versions, !merging(&release, &formats).is_empty()];
        let steps = (views + further.into_iter().filter(|is_made| *is_made).count()) as u64
            * release.outline.documents;
        let ((sender, chunks), done) = (mpsc::channel(4), Arc::new(AtomicU64::new(0)));
        let reader = ChunkReader::new(snapshot, release.id);
        let packer = Packer { reader, archive: Archive::new(sender.clone()), formats, done: done.clone() };
        tokio::task::spawn_blocking(move || {
            let outcome = packer.pack(&release).map(|()| None).map_err(Error::storage);
            drop(turn);
            // Nobody is left to tell when this fails.
            sender.blocking_send(outcome).ok();
        });
        Ok(ReleaseDownload { file_name: format!("{project}-{name}.zip"), steps, done, chunks })
    }
}

impl ReleaseDownload {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        self.chunks.recv().await.unwrap_or_else(|| Err(Error::storage("the release's archive was cut short")))
    }

    /// How many of `steps` are done.
    pub fn done(&self) -> u64 {
        self.done.load(Ordering::Relaxed)
    }
}

fn layers_with_gold(release: &StoredRelease) -> impl Iterator<Item = &FrozenLayer> {
    release.manifest.layers.iter().filter(|layer| layer.summary.units > 0)
}

/// The gold as it was decided and, for mentions, each lens: its name, its base, and the manager's rule.
fn views_of(layer: &FrozenLayer) -> Vec<(&str, Option<Lens>, Option<StoredLens>)> {
    let built_in = Lens::ALL.into_iter().filter(|_| layer.schema.kind == LayerKind::Entities);
    let own = layer.lenses.iter().map(|lens| (lens.name.as_str(), lens.rule.base, Some(lens.clone())));
    [("gold", None, None)]
        .into_iter()
        .chain(built_in.map(|lens| (lens.name(), Some(lens), None)))
        .chain(own)
        .collect()
}

/// The formats in which the layers come as one corpus, if there are several.
fn merging(release: &StoredRelease, formats: &[Format]) -> Vec<Format> {
    let has_several = layers_with_gold(release).nth(1).is_some();
    formats.iter().copied().filter(|format| has_several && format.holds_many_layers()).collect()
}

impl Pending {
    fn new(format: Format, release: &StoredRelease, layers: &[&FrozenLayer]) -> Result<Pending, Failure> {
        fn named(layer: &FrozenLayer) -> (&str, LayerKind) {
            (&layer.name, layer.schema.kind)
        }
        let (written, all) = (layers.iter().copied().map(named), release.manifest.layers.iter().map(named));
        let holds_all = layers.len() == layers_with_gold(release).count();
        let lineup = Lineup::new(format, &written.collect::<Vec<_>>(), &all.collect::<Vec<_>>(), holds_all);
        Ok(Pending { format, lineup, writer: Writer::new(format, spool())? })
    }

    fn write(&mut self, document: &Document) -> std::io::Result<()> {
        let mut document = document.clone();
        let layers = std::mem::take(&mut document.layers);
        self.lineup.arrange(document, layers).map_or(Ok(()), |arranged| self.writer.write(&arranged))
    }

    fn finish(self, name: &str, archive: &mut Archive) -> Result<Listed, Failure> {
        let path = format!("{}/{name}.{}", self.format, self.format.extension());
        let losses = [self.writer.losses(), self.lineup.losses(), self.lineup.notes()].concat();
        archive.add(&path, self.writer.finish()?)?;
        Ok((path, losses))
    }
}

/// What sets a layer's files apart. The first layer's need nothing, so `min` is always there. No lens's name holds
/// a plus, and the number keeps layers apart whose names differ only in what is replaced.
fn layer_suffix(position: usize, layer: &FrozenLayer) -> String {
    let plain: String = layer.name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    if position == 0 { String::new() } else { format!("+{}-{plain}", position + 1) }
}

impl Packer {
    fn pack(mut self, release: &StoredRelease) -> Result<(), Failure> {
        let mut written = Vec::new();
        for (position, layer) in layers_with_gold(release).enumerate() {
            let suffix = layer_suffix(position, layer);
            for (name, lens, custom) in views_of(layer) {
                let view = LayerView::new(
                    &layer.name,
                    &layer.schema,
                    LensChoice { lens, verified_only: false },
                    custom,
                );
                written.push(self.add_view(release, layer, &view, name, format!("{name}{suffix}"))?);
            }
            let guideline =
                format!("# Guideline: {}\n\n{}", markdown_text(&layer.name), layer.guideline.markdown());
            self.archive.add_text(&format!("GUIDELINE{suffix}.md"), &guideline)?;
            let schema = serde_json::to_string_pretty(&layer.schema)? + "\n";
            self.archive.add_text(&format!("schema{suffix}.json"), &schema)?;
        }
        let merged = self.add_merged(release)?;
        let annotators = if release.outline.versions { self.add_versions()? } else { 0 };
        self.archive.add_text("README.md", &card::write(release, &written, &merged, annotators))?;
        Ok(self.archive.finish()?)
    }

    fn each_document(
        &mut self,
        mut take: impl FnMut(GoldDocument) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while let Some(documents) = Handle::current().block_on(self.reader.next())? {
            self.archive.check_wanted()?;
            self.done.fetch_add(documents.len() as u64, Ordering::Relaxed);
            documents.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// An archive takes one file at a time, so the files of one pass wait in temporary ones.
    fn add_view(
        &mut self,
        release: &StoredRelease,
        layer: &FrozenLayer,
        view: &LayerView,
        lens: &str,
        name: String,
    ) -> Result<Written, Failure> {
        // Of several layers, each comes in the formats that suit it. Those that know kinds hold them better together.
        let (kind, is_alone) = (layer.schema.kind, layers_with_gold(release).nth(1).is_none());
        let is_merged = |format: Format| {
            format.holds_many_layers() && format != Format::Jsonl && kind != LayerKind::Entities
        };
        let formats = self
            .formats
            .iter()
            .filter(|format| is_alone || (format_suits(**format, kind) && !is_merged(**format)));
        let writers = formats.map(|format| Pending::new(*format, release, &[layer]));
        let mut writers = writers.collect::<Result<Vec<_>, _>>()?;
        let has_splits =
            rows::SPLITS.iter().any(|(set, _)| layer.sets.get(*set).is_some_and(|held| held.units > 0));
        let mut splits: BTreeMap<usize, (Spool, u64)> = BTreeMap::new();
        let (mut partitions, mut languages, mut unmapped) = (BTreeMap::new(), BTreeSet::new(), 0);
        let mut chains = 0;
        self.each_document(|mut gold| {
            let Some(base) = view.take_base(&mut gold) else { return Ok(()) };
            let layers = [(layer.name.clone(), view.mapped(base, &mut unmapped))].into();
            let document = Document { layers, versions: BTreeMap::new(), ..gold.document };
            writers.iter_mut().try_for_each(|writer| writer.write(&document))?;
            let split = if has_splits { rows::split_of(&document) } else { 0 };
            let (file, count) = splits.entry(split).or_insert_with(|| (spool(), 0));
            rows::write(file, &document, &document.layers[&layer.name])?;
            *count += 1;
            let partition = partitions.entry(document.partition.clone().unwrap_or_default());
            CorpusStatistics::merge(partition.or_default(), &statistics_of(&document, &layer.name, kind));
            chains += document.layers[&layer.name].annotation.chains.len() as u64;
            languages.extend(document.language);
            Ok(())
        })?;

        let (mut statistics, mut files, mut counts) = (CorpusStatistics::default(), Vec::new(), Vec::new());
        partitions.values().for_each(|partition| statistics.merge(partition));
        for (split, (file, count)) in splits {
            let split = rows::SPLITS[split].1;
            self.archive.add(&rows::path(&name, split), file)?;
            counts.push((split, count));
        }
        for writer in writers {
            files.push(writer.finish(&name, &mut self.archive)?);
        }
        let (layer, lens, unmapped) = (layer.id, lens.into(), unmapped_note(unmapped));
        Ok(Written {
            name,
            layer,
            lens,
            statistics,
            partitions,
            splits: counts,
            languages,
            unmapped,
            chains,
            files,
        })
    }

    fn add_merged(&mut self, release: &StoredRelease) -> Result<Vec<Listed>, Failure> {
        let layers: Vec<&FrozenLayer> = layers_with_gold(release).collect();
        let writers =
            merging(release, &self.formats).into_iter().map(|format| Pending::new(format, release, &layers));
        let mut writers = writers.collect::<Result<Vec<_>, _>>()?;
        if !writers.is_empty() {
            self.each_document(|gold| {
                Ok(writers.iter_mut().try_for_each(|writer| writer.write(&gold.document))?)
            })?;
        }
        writers.into_iter().map(|writer| writer.finish(MERGED, &mut self.archive)).collect()
    }

    /// Returns the number of annotators.
    fn add_versions(&mut self) -> Result<usize, Failure> {
        let (mut writer, mut annotators) = (Writer::new(Format::Jsonl, spool())?, BTreeSet::new());
        self.each_document(|GoldDocument { document, .. }| {
            annotators.extend(document.versions.keys().cloned());
            if !document.versions.is_empty() {
                writer.write(&Document { kept: BTreeMap::new(), ..document })?;
            }
            Ok(())
        })?;
        if !annotators.is_empty() {
            self.archive.add("versions.jsonl", writer.finish()?)?;
        }
        Ok(annotators.len())
    }
}
