//! `import`.

use anyhow::Result;
use goldlens_workbench::{Actor, ImportAs, ImportFile, ImportOptions, Workbench};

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
    /// tests: gold, which goes out as hidden test units
    #[arg(long = "as", value_name = "KIND", default_value = "text")]
    kind: ImportAs,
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

impl Import {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let Sources { files, from: format, encoding, column, prefix_ids } = self.sources;
        let Import {
            kind, layer, language, partition, add_labels, batch, priority, annotators, pilot, ..
        } = self;
        let map_labels = self.map_label.into_iter().collect();
        let options = ImportOptions {
            kind,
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
        let files = files
            .into_iter()
            .map(|path| ImportFile::OnDisk { name: path.display().to_string(), path })
            .collect();
        let bar = progress("units", None);
        let operator = Actor::command_line();
        let report = workbench
            .import(&operator, &self.project, files, options, |so_far| bar.set_position(so_far.units))
            .await?;
        drop(bar);
        self.skipping.tell(&report.findings)?;
        eprintln!("{report}");
        Ok(())
    }
}
