//! What a model may draw on besides the documents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use goldlens_formats::{Outcome, read_inventory};
use goldlens_learn::{Knowledge, SenseOffers};
use goldlens_linker::Source;
use goldlens_model::LayerKind;
use goldlens_workbench::{names_of, senses_of, word_vectors_of};

use crate::cli::output::with_download;

#[derive(clap::Args)]
pub struct Aids {
    /// For entities: a frozen encoder whose vectors are features, by its folder or its Hugging Face name
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<String>,
    /// For senses: a table or a WordNet-LMF file
    #[arg(long, value_name = "FILE")]
    pub inventory: Option<PathBuf>,
}

impl Aids {
    pub fn suit(&self, kind: LayerKind) -> Result<()> {
        ensure!(
            self.encoder.is_none() || kind == LayerKind::Entities,
            "--encoder is for a model of entities"
        );
        ensure!(
            self.inventory.is_none() || kind == LayerKind::Senses,
            "--inventory is for a model of senses"
        );
        Ok(())
    }

    /// `bases` give the names.
    pub fn knowledge(&self, bases: Vec<Arc<dyn Source>>) -> Result<Knowledge> {
        let open = |model| with_download(|progress| word_vectors_of(model, progress));
        Ok(Knowledge {
            names: (!bases.is_empty()).then(|| names_of(bases)),
            senses: self.inventory.as_deref().map(senses).transpose()?,
            word_vectors: self.encoder.as_deref().map(open).transpose()?,
        })
    }
}

fn senses(path: &Path) -> Result<SenseOffers> {
    let (file, mut entries) =
        (goldlens_formats::Source::on_disk(path.display().to_string(), path), Vec::new());
    let findings = read_inventory(file, None, &mut |entry| entries.push(entry))?;
    if let Some(finding) = findings.iter().find(|finding| finding.outcome == Outcome::SetAside) {
        bail!("{finding}");
    }
    ensure!(!entries.is_empty(), "{} holds no senses", path.display());
    Ok(senses_of(entries))
}
