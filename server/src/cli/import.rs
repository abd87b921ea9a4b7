//! `import`.

use anyhow::Result;
use goldlens_workbench::{
    Actor, ImportAs, ImportFile, ImportOptions, ImportReport, RunGranularity, Workbench,
};

use super::output::progress;
use super::sources::{Skipping, Sources};
use crate::http::label_mapping;

#[derive(clap::Args)]
pub struct Import {
    project: String,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    skipping: Skipping,
    /// text: to be annotated. gold: what the files' annotations cover is gold. suggestions: annotators are
    /// offered the annotations. versions: people's own annotations, which go straight to routing.
    /// tests: gold, which goes out as hidden test units. run:NAME: a system's output, to be scored
    #[arg(long = "as", value_name = "KIND", default_value = "text", value_parser = kind)]
    kind: String,
    /// With --as run:NAME, whether the system read a sentence or a document at a time
    #[arg(long, value_name = "sentence|document")]
    granularity: Option<RunGranularity>,
    /// Only into this layer [default: each layer of the files into the one of its name or kind]
    #[arg(long)]
    layer: Option<String>,
    /// For documents that name none
    #[arg(long)]
    language: Option<String>,
    /// For documents that name none
    #[arg(long)]
    partition: Option<String>,
    /// Read a label, arc label or tag in the files as one of the layer's; LAYER:FROM holds for one layer. May be repeated
    #[arg(long, value_name = "FROM=TO", value_parser = label_mapping)]
    map_label: Vec<(String, String)>,
    /// With --as versions, read a name in the files as a member's; may be repeated
    #[arg(long, value_name = "FROM=TO", value_parser = label_mapping)]
    map_annotator: Vec<(String, String)>,
    /// Add the labels and tags that the layer lacks
    #[arg(long)]
    add_labels: bool,
    /// The batch's name [default: the first file's]
    #[arg(long, value_name = "NAME")]
    batch: Option<String>,
    /// Higher goes first
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    priority: i32,
    /// People per unit [default: 2]
    #[arg(long, value_name = "N")]
    annotators: Option<u32>,
    /// Give every unit to every annotator
    #[arg(long, conflicts_with = "annotators")]
    pilot: bool,
}

fn kind(given: &str) -> Result<String, String> {
    ImportOptions::default().set_kind(given).map(|()| given.into())
}

impl Import {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let Sources { files, from: format, encoding, column, prefix_ids } = self.sources;
        let Import {
            granularity,
            layer,
            language,
            partition,
            add_labels,
            batch,
            priority,
            annotators,
            pilot,
            ..
        } = self;
        let map_labels = self.map_label.into_iter().collect();
        let mut options = ImportOptions {
            granularity,
            layer,
            format,
            encoding,
            language,
            partition,
            skip_bad: self.skipping.skip_bad,
            columns: column.into_iter().collect(),
            map_annotators: self.map_annotator.into_iter().collect(),
            prefix_ids,
            map_labels,
            add_labels,
            batch,
            priority,
            annotators,
            pilot,
            ..ImportOptions::default()
        };
        options.set_kind(&self.kind).map_err(anyhow::Error::msg)?;
        let is_run = options.kind == ImportAs::Run;
        let files = files
            .into_iter()
            .map(|path| ImportFile::OnDisk { name: path.display().to_string(), path })
            .collect();
        let bar = progress(if is_run { "documents" } else { "units" }, None);
        let operator = Actor::command_line();
        let on_progress =
            |so_far: &ImportReport| bar.set_position(if is_run { so_far.documents } else { so_far.units });
        let report = workbench.import(&operator, &self.project, files, options, on_progress).await;
        drop(bar);
        // There may be no server to clear away what was replaced or given up.
        while is_run && workbench.tidy_runs().await? {}
        let report = report?;
        self.skipping.tell(&report.findings)?;
        eprintln!("{report}");
        Ok(())
    }
}
