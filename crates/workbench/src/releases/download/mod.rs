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
use goldlens_model::Document;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use self::archive::{Archive, Spool, spool};
pub(super) use self::escaping::markdown_text;
use super::storage::{ChunkReader, FrozenLayer, StoredRelease};
use super::writable;
use crate::access::Seat;
use crate::export::{GoldDocument, LayerView, unmapped_note};
use crate::lenses::LensChoice;
use crate::{Actor, Error, Result, Workbench};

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
    /// Each file, with what its format could not hold.
    files: Vec<(String, Vec<String>)>,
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

        let passes = layers_with_gold(&release).map(|layer| 1 + Lens::ALL.len() + layer.lenses.len());
        let steps =
            (passes.sum::<usize>() as u64 + u64::from(release.outline.versions)) * release.outline.documents;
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
            let built_in =
                [("gold", None)].into_iter().chain(Lens::ALL.map(|lens| (lens.name(), Some(lens))));
            let own =
                layer.lenses.iter().map(|lens| (lens.name.as_str(), lens.rule.base, Some(lens.clone())));
            for (name, lens, custom) in built_in.map(|(name, lens)| (name, lens, None)).chain(own) {
                let view = LayerView::new(
                    &layer.name,
                    &layer.schema,
                    LensChoice { lens, verified_only: false },
                    custom,
                );
                written.push(self.add_view(layer, &view, name, format!("{name}{suffix}"))?);
            }
            let guideline =
                format!("# Guideline: {}\n\n{}", markdown_text(&layer.name), layer.guideline.markdown());
            self.archive.add_text(&format!("GUIDELINE{suffix}.md"), &guideline)?;
            let schema = serde_json::to_string_pretty(&layer.schema)? + "\n";
            self.archive.add_text(&format!("schema{suffix}.json"), &schema)?;
        }
        let annotators = if release.outline.versions { self.add_versions()? } else { 0 };
        self.archive.add_text("README.md", &card::write(release, &written, annotators))?;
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
        layer: &FrozenLayer,
        view: &LayerView,
        lens: &str,
        name: String,
    ) -> Result<Written, Failure> {
        let writers = self.formats.iter().map(|format| Writer::new(*format, spool()));
        let mut writers = writers.collect::<Result<Vec<_>, _>>()?;
        let has_splits =
            rows::SPLITS.iter().any(|(set, _)| layer.sets.get(*set).is_some_and(|held| held.units > 0));
        let mut splits: BTreeMap<usize, (Spool, u64)> = BTreeMap::new();
        let (mut partitions, mut languages, mut unmapped) = (BTreeMap::new(), BTreeSet::new(), 0);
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
            CorpusStatistics::add(partition.or_default(), &document, &layer.name);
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
        for (format, writer) in self.formats.iter().zip(writers) {
            let path = format!("{format}/{name}.{}", format.extension());
            files.push((path.clone(), writer.losses()));
            self.archive.add(&path, writer.finish()?)?;
        }
        let (layer, lens, unmapped) = (layer.id, lens.into(), unmapped_note(unmapped));
        Ok(Written { name, layer, lens, statistics, partitions, splits: counts, languages, unmapped, files })
    }

    /// Returns the number of annotators.
    fn add_versions(&mut self) -> Result<usize, Failure> {
        let (mut writer, mut annotators) = (Writer::new(Format::Jsonl, spool())?, BTreeSet::new());
        self.each_document(|GoldDocument { document, .. }| {
            annotators.extend(document.versions.keys().cloned());
            if !document.versions.is_empty() {
                writer.write(&document)?;
            }
            Ok(())
        })?;
        if !annotators.is_empty() {
            self.archive.add("versions.jsonl", writer.finish()?)?;
        }
        Ok(annotators.len())
    }
}
