//! `convert`.

use anyhow::{Result, bail, ensure};
use goldlens_formats::{Finding, FindingKind, Format, Outcome, Survey, Writer};
use goldlens_lenses::{FileLenses, Lens};
use goldlens_model::{Document, LayerKind};
use goldlens_workbench::counted;

use super::output::{Destination, Target, progress, spare_inputs};
use super::sources::{Skipping, Sources};

#[derive(clap::Args)]
pub struct Convert {
    #[command(flatten)]
    pub(super) sources: Sources,
    #[command(flatten)]
    pub(super) skipping: Skipping,
    #[command(flatten)]
    pub(super) target: Target,
    /// Keep only this layer. It also names the layer of a format that has no names [default: entities]
    #[arg(long)]
    pub(super) layer: Option<String>,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        self.target.spare_databases()?;
        let Target { to, ref lens, verified_only, ref output } = self.target;
        let lens: Option<Lens> = lens.as_deref().map(str::parse).transpose().map_err(anyhow::Error::msg)?;
        let mut lenses = FileLenses::default();
        lenses.verified_only = verified_only;
        // A name may be known from anywhere in the files, so they are read twice rather than kept.
        if matches!(lens, Some(Lens::Max | Lens::Omax)) {
            let is_pipe = |path: &&std::path::PathBuf| {
                *path == "-" || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
            };
            if let Some(pipe) = self.sources.files.iter().find(is_pipe) {
                bail!("this lens reads its input twice, so {} must be an ordinary file", pipe.display());
            }
            self.each_document(false, |mut document| {
                with_mentions_only(&mut document, |mentions| lenses.learn(mentions));
                Ok(())
            })?;
        }

        let destination = Destination::create(output, to)?;
        // A stand-in for a missing text must never be written as if it were one.
        let texts_optional = to == Format::Neleval && !destination.is_zipped();
        let mut writer = if destination.is_zipped() {
            Writer::zipped(to, destination)
        } else {
            Writer::new(to, destination)
        }?;
        let (mut documents, mut unverified, mut undecided) = (0, 0, 0);
        let findings = self.each_document(texts_optional, |mut document| {
            // A layer that covers nothing only speaks of what is kept, which such a format does not write.
            document.layers.retain(|_, layer| {
                to.holds_many_layers() || document.kept.is_empty() || layer.covered.as_deref() != Some(&[])
            });
            let names = || document.layers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let fits = to.holds_many_layers() || document.layers.len() <= 1;
            ensure!(
                fits,
                "{to} holds one layer, and \"{}\" has several ({}); choose one with --layer",
                document.id,
                names()
            );
            unverified += lens
                .map_or(0, |lens| with_mentions_only(&mut document, |mentions| lenses.apply(lens, mentions)))
                as u64;
            documents += 1;
            undecided += u64::from(document.layers.is_empty() && !document.versions.is_empty());
            Ok(writer.write(&document)?)
        })?;
        ensure!(
            undecided == 0 || !writer.losses().iter().any(|loss| loss.contains("own versions")),
            "{to} cannot hold several people's annotations, and no final one is given for {}; write jsonl, or import the files with --as versions",
            counted(undecided, "document")
        );
        self.skipping.tell(&findings)?;
        writer.losses().iter().for_each(|loss| eprintln!("note: {loss}"));
        if writer.needs_flat_lens() {
            eprintln!("note: --lens min keeps the outermost mentions, and --lens max their parts.");
        }
        writer.finish()?.finish()?;

        let count = |outcome, kind: Option<FindingKind>| {
            findings
                .iter()
                .filter(|found| found.outcome == outcome && kind.is_none_or(|kind| found.kind == kind))
                .count() as u64
        };
        let lost = count(Outcome::SetAside, Some(FindingKind::Unreadable))
            + count(Outcome::SetAside, Some(FindingKind::DuplicateId));
        let notes = [
            (unverified, "mention", "split by an unverified proposal"),
            (count(Outcome::Mended, Some(FindingKind::MissingOffset)), "mention", "without an offset placed"),
            (count(Outcome::Mended, Some(FindingKind::WrongOffset)), "mention", "with a wrong offset moved"),
            (count(Outcome::SetAside, None) - lost, "row", "set aside"),
            (lost, "faulty document", "left out"),
        ];
        let notes = notes.into_iter().filter(|(count, ..)| *count > 0);
        let notes: String =
            notes.map(|(count, noun, note)| format!("; {} {note}", counted(count, noun))).collect();
        eprintln!("Wrote {}{notes}.", counted(documents, "document"));
        Ok(())
    }

    pub(super) fn each_document(
        &self,
        texts_optional: bool,
        mut visit: impl FnMut(Document) -> Result<()>,
    ) -> Result<Vec<Finding>> {
        self.skipping.report.iter().try_for_each(|report| spare_inputs(report, &self.sources.files))?;
        let reading = self.sources.open(self.layer.as_deref(), texts_optional)?;
        let (mut survey, mut findings, mut has_layer) = (Survey::default(), Vec::<Finding>::new(), false);
        for record in progress("documents", None).wrap_iter(reading) {
            let (from, mut document) = (findings.len(), None);
            match record {
                Err(fault) if fault.fatal => return Err(fault.into()),
                Err(fault) => findings.push(fault.into()),
                Ok(mut record) => {
                    findings.append(&mut record.findings);
                    if !record.lacks_text || texts_optional {
                        let repeat = survey.repeat(&record);
                        document = repeat.is_none().then_some(record.document);
                        findings.extend(repeat);
                    }
                }
            }
            let set_aside = findings[from..].iter().find(|finding| finding.outcome == Outcome::SetAside);
            if let Some(finding) = set_aside.filter(|_| !self.skipping.skip_bad) {
                bail!("{finding}\n`goldlens check` lists every problem, and --skip-bad sets them aside.");
            }
            let Some(mut document) = document else { continue };
            for layers in std::iter::once(&mut document.layers).chain(document.versions.values_mut()) {
                layers.retain(|name, _| self.layer.as_ref().is_none_or(|kept| kept == name));
                has_layer |= !layers.is_empty();
            }
            visit(document)?;
        }
        if let Some(layer) = self.layer.as_ref().filter(|_| !has_layer) {
            bail!("no document has a layer named \"{layer}\"");
        }
        Ok(findings)
    }
}

/// Lenses are for mentions, so they never see a layer that is named after another kind.
pub(crate) fn with_mentions_only<T>(document: &mut Document, look: impl FnOnce(&mut Document) -> T) -> T {
    let is_other = |name: &String| LayerKind::named(name).is_some_and(|kind| kind != LayerKind::Entities);
    let others: Vec<_> = document.layers.extract_if(.., |name, _| is_other(name)).collect();
    let seen = look(document);
    document.layers.extend(others);
    seen
}
