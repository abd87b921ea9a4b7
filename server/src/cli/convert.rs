//! `convert`.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, bail, ensure};
use goldlens_formats::{Fault, ReadOptions, Record, Writer};
use goldlens_lenses::{FileLenses, Lens};
use goldlens_model::Document;
use goldlens_workbench::counted;

use super::import::Sources;
use super::output::{Output, Target, progress};

#[derive(clap::Args)]
pub struct Convert {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    target: Target,
    /// Keep only this layer. It also names the layer of a format that has no names [default: entities]
    #[arg(long)]
    layer: Option<String>,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        self.target.spare_databases()?;
        let Target { to, lens, verified_only, ref output } = self.target;
        let mut lenses = FileLenses::default();
        lenses.verified_only = verified_only;
        // A name may be known from anywhere in the files, so they are read twice rather than kept.
        if matches!(lens, Some(Lens::Max | Lens::Omax)) {
            if let Some(pipe) = self
                .sources
                .files
                .iter()
                .find(|path| path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()))
            {
                bail!("this lens reads its input twice, so {} must be an ordinary file", pipe.display());
            }
            self.each_document(
                |_| {},
                |document| {
                    lenses.learn(&document);
                    Ok(())
                },
            )?;
        }

        let mut writer = Writer::new(to, Output::create(output)?)?;
        let (mut documents, mut unverified, mut skipped) = (0, 0, 0);
        let on_skip = |fault| {
            skipped += 1;
            eprintln!("left out: {fault}");
        };
        self.each_document(on_skip, |mut document| {
            let fits = to.holds_many_layers() || document.layers.len() <= 1;
            ensure!(
                fits,
                "{to} holds one layer, and \"{}\" has several; choose one with --layer",
                document.id
            );
            unverified += lens.map_or(0, |lens| lenses.apply(lens, &mut document)) as u64;
            documents += 1;
            Ok(writer.write(&document)?)
        })?;
        writer.losses().iter().for_each(|loss| eprintln!("note: {loss}"));
        writer.finish()?.finish()?;

        let notes = [(unverified, "split by an unverified proposal"), (skipped, "left out")];
        let notes =
            notes.into_iter().zip(["mention", "faulty document"]).filter(|((count, _), _)| *count > 0);
        let notes: String =
            notes.map(|((count, note), noun)| format!("; {} {note}", counted(count, noun))).collect();
        eprintln!("Wrote {}{notes}.", counted(documents, "document"));
        Ok(())
    }

    fn each_document(
        &self,
        mut on_skip: impl FnMut(Fault),
        mut visit: impl FnMut(Document) -> Result<()>,
    ) -> Result<()> {
        let Sources { files, from, encoding, skip_bad, prefix_ids } = &self.sources;
        let layer = self.layer.clone().unwrap_or_else(|| "entities".into());
        let options = ReadOptions {
            format: *from,
            encoding: encoding.clone(),
            layer,
            annotations: true,
            prefix_ids: *prefix_ids,
            ..ReadOptions::default()
        };
        let bar = progress("documents", None);
        let (mut texts, hasher, mut has_layer) = (HashMap::new(), RandomState::new(), false);
        for path in files {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
            for record in goldlens_formats::read(&name, file, &options)? {
                let first = record.and_then(|Record { document, line, .. }| {
                    // As in an import, a text that is only repeated adds nothing.
                    let text = document.layers.is_empty().then(|| hasher.hash_one(&document.text));
                    match texts.insert(document.id.clone(), text) {
                        None => Ok(Some(document)),
                        Some(earlier) if text.is_some() && earlier == text => Ok(None),
                        Some(_) => {
                            let message = format!("an earlier document has the id \"{}\" too; give each its own, or use --prefix-ids", document.id);
                            Err(Fault { file: name.clone(), line: Some(line), message, fatal: false })
                        }
                    }
                });
                match first {
                    Ok(None) => {}
                    Ok(Some(mut document)) => {
                        document.layers.retain(|name, _| self.layer.as_ref().is_none_or(|kept| kept == name));
                        has_layer |= !document.layers.is_empty();
                        visit(document)?;
                        bar.inc(1);
                    }
                    Err(fault) if *skip_bad && !fault.fatal => bar.suspend(|| on_skip(fault)),
                    Err(fault) => return Err(fault.into()),
                }
            }
        }
        ensure!(has_layer || self.layer.is_none(), "no document has a layer named \"{}\"", options.layer);
        Ok(())
    }
}
