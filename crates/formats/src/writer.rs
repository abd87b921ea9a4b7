//! Writes documents one at a time, in any writable format.

use std::io::{self, Write};
use std::path::PathBuf;

use goldlens_model::{Document, Span};

use crate::losses::Holds;
use crate::one_layer::Narrowing;
use crate::output::{Files, Output};
use crate::{
    Format, brat, coverage, doccano, iob, jsonl, label_studio, neleval, nif, prodigy, table, tac, webanno,
    xlsx,
};

/// One format's writer. Unless it holds coverage, it is given only documents that are wholly annotated, or not at all.
pub(crate) trait Encoder: Send {
    /// What it does not hold is counted for it. Other losses it adds to `out.losses` itself.
    fn holds(&self) -> Holds;

    fn start(&mut self, _: &mut Output) -> io::Result<()> {
        Ok(())
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()>;

    fn finish(&mut self, _: &mut Output) -> io::Result<()> {
        Ok(())
    }
}

pub struct Writer<W: Write> {
    format: Format,
    encoder: Box<dyn Encoder>,
    /// One document, so that `out` needs no buffer of its own and never holds half of one.
    made: Output,
    files: Option<Files>,
    narrowing: Narrowing,
    out: W,
}

impl Writer<io::Sink> {
    /// Writes the format's files into a folder that exists. Tables then come as one of texts and one of mentions.
    pub fn in_folder(format: Format, folder: PathBuf) -> io::Result<Self> {
        Writer::start(format, Some(Files::folder(folder)), io::sink())
    }
}

impl<W: Write> Writer<W> {
    /// Writes one file: a zip archive, where the format has several.
    pub fn new(format: Format, out: W) -> io::Result<Self> {
        Writer::start(format, format.has_many_files().then(Files::archive), out)
    }

    /// Writes what `in_folder` does, as a zip archive.
    pub fn zipped(format: Format, out: W) -> io::Result<Self> {
        Writer::start(format, Some(Files::archive()), out)
    }

    fn start(format: Format, files: Option<Files>, out: W) -> io::Result<Self> {
        let as_files = files.is_some();
        let encoder = match format {
            Format::Jsonl => jsonl::encoder(),
            Format::Csv | Format::Tsv => table::encoder(format, as_files),
            Format::Xlsx => xlsx::encoder(),
            Format::Nif => nif::encoder(),
            Format::Brat => brat::encoder(),
            Format::Iob2 | Format::Iob1 | Format::Bioes => iob::encoder(format),
            Format::Webanno => webanno::encoder(),
            Format::LabelStudio => label_studio::encoder(),
            Format::Doccano => doccano::encoder(),
            Format::Prodigy => prodigy::encoder(),
            Format::Conllu | Format::Up => crate::conllu::encoder(format),
            Format::Conll2012 => crate::conll2012::encoder(),
            Format::Wsd | Format::Semeval2015 => crate::wsd::encoder(format),
            Format::Tac => tac::encoder(),
            Format::Neleval => neleval::encoder(as_files),
            Format::Text | Format::Hipe | Format::Elevant | Format::Html | Format::Docx => {
                let message =
                    format!("{format} cannot be written; choose one of {}", Format::list(&Format::WRITABLE));
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
        };
        let mut writer =
            Writer { format, encoder, made: Output::default(), files, narrowing: Narrowing::default(), out };
        writer.encoder.start(&mut writer.made)?;
        writer.pass_on().map(|()| writer)
    }

    /// Unless the format holds many layers, one is written: `entities`, else `coreference`, else the first that
    /// is not morphology or dependencies.
    pub fn write(&mut self, document: &Document) -> io::Result<()> {
        let holds = self.encoder.holds();
        let takes_all = holds.the_rest || self.format.holds_many_layers();
        let narrowed = (!takes_all).then(|| self.narrowing.apply(document, &mut self.made.losses));
        let document = narrowed.as_deref().unwrap_or(document);
        let stretches = if holds.coverage {
            std::slice::from_ref(document).into()
        } else {
            coverage::stretches(document)
        };
        self.made.losses.count(holds, document, &stretches);
        stretches.iter().try_for_each(|stretch| self.encoder.write(stretch, &mut self.made))?;
        self.pass_on()
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let Output { main, files: whole, parts, .. } = &mut self.made;
        match &mut self.files {
            None => self.out.write_all(main)?,
            Some(files) => {
                if !main.is_empty() {
                    files.append(&format!("corpus.{}", self.format.member_extension()), main)?;
                }
                parts.iter_mut().try_for_each(|(name, bytes)| files.append(name, &std::mem::take(bytes)))?;
                whole.drain(..).try_for_each(|(name, bytes)| {
                    files.add(&name, &bytes[..], bytes.len() as u64, &mut self.out)
                })?;
            }
        }
        main.clear();
        Ok(())
    }

    /// The output, which holds everything written so far.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    /// What the format could not hold of the documents so far, as sentences.
    pub fn losses(&self) -> Vec<String> {
        self.made.losses.sentences(self.format)
    }

    /// Whether some mention was lost for overlapping another, which the MIN and MAX lenses would avoid.
    pub fn needs_flat_lens(&self) -> bool {
        self.made.losses.of_overlap() > 0
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.encoder.finish(&mut self.made)?;
        self.pass_on()?;
        self.files.take().map_or(Ok(()), |files| files.finish(&mut self.out))?;
        self.out.flush()?;
        Ok(self.out)
    }
}

/// The spans that a format of one layer writes. `None` when the document was not annotated.
pub(crate) fn mentions(document: &Document) -> Option<&[Span]> {
    document.layers.values().next().map(|layer| layer.annotation.spans.as_slice())
}
