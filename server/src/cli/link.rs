//! `link`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use goldlens_encoder::SentenceEncoder;
use goldlens_formats::{Format, language_tag};
use goldlens_linker::{
    Candidate, Embedder, KnowledgeBase, Linker, NilClusters, Part, Settings, Signal, Source,
};
use goldlens_model::{Document, DocumentLayer, IndexedText, LayerKind, Link, Range, Span};
use goldlens_workbench::counted;
use serde_json::{Value, json};

use super::convert::Convert;
use super::output::{Output, Target, spare_inputs, with_download, writable};
use super::sources::{Skipping, Sources};

#[derive(clap::Args)]
pub struct LinkFiles {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    skipping: Skipping,
    /// A file made by `goldlens kb build`; may be repeated, and ids are those of the first that knows an entity
    #[arg(long, value_name = "KB", required = true)]
    kb: Vec<PathBuf>,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Any format that `convert` writes [default: by the name of OUT, or jsonl]
    #[arg(long, value_name = "FORMAT", value_parser = writable)]
    to: Option<Format>,
    /// The layer of mentions [default: entities, or the only one that a document has]
    #[arg(long)]
    layer: Option<String>,
    /// Also find the names that overlap no given mention. A document without a layer of mentions always has this
    #[arg(long)]
    find: bool,
    /// Replace the links that mentions have, rather than keep and use them
    #[arg(long)]
    relink: bool,
    /// The language of documents that state none, such as es
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Switch off a part of the linker; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = part())]
    without: Vec<Part>,
    /// A mention whose first candidate is less likely than this is NIL
    #[arg(long, value_name = "0..1", default_value_t = Settings::default().nil_threshold)]
    nil_threshold: f64,
    /// A sentence-embedding model, by its folder or its Hugging Face name
    #[arg(long, value_name = "MODEL")]
    embeddings: Option<String>,
    /// Also write each mention's ranked candidates, and the evidence for them, as JSON lines
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// How many candidates of a mention to write
    #[arg(long, value_name = "N", default_value_t = 5, requires = "candidates")]
    top: usize,
}

fn part() -> impl TypedValueParser<Value = Part> {
    let names = Part::ALL.iter().map(|part| PossibleValue::new(part.name()).help(part.description()));
    PossibleValuesParser::new(names).try_map(|name| super::by_name::<Part>(&name))
}

/// What carries over from one document to the next.
pub(super) struct Job {
    linker: Linker,
    clusters: NilClusters,
    layer: Option<String>,
    find: bool,
    relink: bool,
    /// CoNLL-U names an entity by its title, given the address of its English article.
    wants_articles: bool,
    candidates: Option<(Output, usize)>,
    has_layer: bool,
    found: u64,
    kept: u64,
    pub linked: u64,
    pub nil: u64,
}

impl LinkFiles {
    pub fn run(self) -> Result<()> {
        ensure!((0.0..=1.0).contains(&self.nil_threshold), "--nil-threshold is a number from 0 to 1");
        let language = self.language.as_deref().map(language_tag).transpose().map_err(anyhow::Error::msg)?;
        let to = Target::named(&self.output, self.to).to;
        let target = |output: &PathBuf| Target::named(output, Some(to));
        self.check_outputs()?;

        let linking = Job::new(self.linker()?, self.layer, to);
        let candidates =
            self.candidates.as_deref().map(Output::create).transpose()?.map(|file| (file, self.top));
        let mut job = Job { find: self.find, relink: self.relink, candidates, ..linking };
        let mut writer = target(&self.output).writer()?;
        let reading = Convert {
            sources: self.sources,
            skipping: self.skipping,
            target: target(&self.output),
            layer: None,
        };
        let mut documents = 0;
        let findings = reading.each_document(false, |mut document| {
            let stated = document.language.clone();
            document.language = stated.clone().or(language.clone());
            let layer = job.link(&mut document)?;
            document.language = stated;
            document.layers.retain(|name, _| to.holds_many_layers() || *name == layer);
            documents += 1;
            Ok(writer.write(&document)?)
        })?;
        if let Some(layer) = job.layer.as_ref().filter(|_| !job.has_layer && !job.find) {
            bail!("no document has a layer named \"{layer}\"; --find makes one");
        }
        reading.skipping.tell(&findings)?;
        writer.losses().iter().for_each(|loss| eprintln!("note: {loss}"));
        writer.finish()?.finish()?;
        job.candidates.map(|(file, _)| file.finish()).transpose()?;

        let notes = [(job.found, "found here"), (job.kept, "left as they were linked (see --relink)")];
        let notes = notes.iter().filter(|(count, _)| *count > 0);
        let notes: String = notes.map(|(count, note)| format!("; {count} {note}")).collect();
        let mentions = counted(job.linked + job.nil + job.kept, "mention");
        eprintln!(
            "Wrote {} with {mentions}: {} linked, {} NIL{notes}.",
            counted(documents, "document"),
            job.linked,
            job.nil
        );
        Ok(())
    }

    fn check_outputs(&self) -> Result<()> {
        let outputs = [
            ("-o", Some(&self.output)),
            ("--candidates", self.candidates.as_ref()),
            ("--report", self.skipping.report.as_ref()),
        ];
        let (files, mut taken) = (&self.sources.files, Vec::new());
        for (option, output) in outputs.into_iter().filter_map(|(option, path)| Some((option, path?))) {
            Target::named(output, None).spare_databases()?;
            spare_inputs(output, files.iter().chain(&self.kb))?;
            let place = output.canonicalize().or_else(|_| std::path::absolute(output))?;
            ensure!(!taken.contains(&place), "{option} needs a file of its own");
            taken.push(place);
        }
        Ok(())
    }

    fn linker(&self) -> Result<Linker> {
        let sources = open_bases(&self.kb)?;
        let settings =
            Settings { off: self.without.iter().copied().collect(), nil_threshold: self.nil_threshold };
        let model = self.embeddings.as_deref().filter(|_| settings.uses(Part::Embeddings));
        Ok(Linker::new(sources, settings).with_embedder(model.map(embedder).transpose()?))
    }
}

pub(super) fn open_bases(paths: &[PathBuf]) -> Result<Vec<Arc<dyn Source>>> {
    let open = |path: &PathBuf| -> Result<Arc<dyn Source>> {
        let name = path.display().to_string();
        Ok(Arc::new(KnowledgeBase::open(path, &name).with_context(|| format!("cannot open {name}"))?))
    };
    paths.iter().map(open).collect()
}

fn embedder(model: &str) -> Result<Embedder> {
    let encoder = with_download(|progress| SentenceEncoder::open(model, progress))
        .with_context(|| format!("cannot open the model {model}"))?;
    Ok(Embedder::new(move |texts| encoder.embed(texts).map_err(|error| error.to_string())))
}

impl Job {
    pub(super) fn new(linker: Linker, layer: Option<String>, to: Format) -> Job {
        let (clusters, find, relink, candidates, has_layer, found, kept, linked, nil) = Default::default();
        let wants_articles = to == Format::Conllu;
        Job {
            linker,
            clusters,
            layer,
            find,
            relink,
            wants_articles,
            candidates,
            has_layer,
            found,
            kept,
            linked,
            nil,
        }
    }

    fn layer_of(&self, document: &Document) -> Result<String> {
        let (usual, chains) = (LayerKind::Entities.name(), LayerKind::Coreference.name());
        let own: Vec<&str> = document
            .layers
            .keys()
            .map(String::as_str)
            .filter(|name| LayerKind::named(name).is_none())
            .collect();
        Ok(String::from(match (&self.layer, &own[..]) {
            (Some(layer), _) => layer,
            _ if document.layers.contains_key(usual) => usual,
            (None, []) if !self.find && document.layers.contains_key(chains) => chains,
            (None, []) => usual,
            (None, [only]) => only,
            _ => {
                bail!("\"{}\" has several layers ({}); choose one with --layer", document.id, own.join(", "))
            }
        }))
    }

    /// Gives the name of the layer that it linked.
    pub(super) fn link(&mut self, document: &mut Document) -> Result<String> {
        let name = self.layer_of(document)?;
        let given = document.layers.remove(&name);
        let finds = self.find || given.is_none();
        self.has_layer |= given.is_some();
        let mut layer = given.unwrap_or_default();
        if finds {
            self.add_found(document, &mut layer);
        }
        let annotation = &mut layer.annotation;
        for span in annotation.spans.iter_mut().filter(|_| self.relink) {
            span.set_link(None);
            span.other_links.clear();
        }
        if let Some((file, top)) = &mut self.candidates {
            let text = IndexedText::new(&document.text);
            for (span, candidates) in
                annotation.spans.iter().zip(self.linker.rank(document, &annotation.spans, *top).value)
            {
                let candidates: Vec<_> = candidates.iter().map(described).collect();
                let line = json!({
                    "document": document.id, "start": span.start, "end": span.end, "text": text.slice(span.range()),
                    "label": span.label, "candidates": candidates,
                });
                writeln!(file, "{line}")?;
            }
        }
        let had_links: Vec<bool> = annotation.spans.iter().map(|span| span.link.is_some()).collect();
        let outcome = self.linker.link(document, annotation, &mut self.clusters);
        if let Some(failure) = outcome.embedding_failure {
            bail!("the model failed on \"{}\": {failure}", document.id);
        }
        if let Some((source, _)) = outcome.unavailable.first() {
            bail!("cannot read {}", self.linker.sources()[*source].name());
        }
        for (span, had_link) in annotation.spans.iter_mut().zip(had_links) {
            if self.wants_articles && !had_link {
                span.link = span.link.take().map(as_article);
            }
            match &span.link {
                _ if had_link => self.kept += 1,
                Some(link) if link.is_nil() => self.nil += 1,
                link => self.linked += u64::from(link.is_some()),
            }
        }
        document.layers.insert(name.clone(), layer);
        Ok(name)
    }

    fn add_found(&mut self, document: &Document, layer: &mut DocumentLayer) {
        let whole = [Range::of(&document.text)];
        let covered = layer.covered.as_deref().unwrap_or(&whole);
        let is_covered = |span: &Span| {
            covered
                .get(covered.partition_point(|range| range.end < span.end))
                .is_some_and(|range| range.contains(span.range()))
        };
        let mut given: Vec<Range> = layer.annotation.spans.iter().map(Span::range).collect();
        given.sort();
        let (mut given, mut found) =
            (given.into_iter().peekable(), self.linker.find_mentions(document, whole[0]));
        found.retain(|span| {
            while given.next_if(|range| range.end <= span.start).is_some() {}
            is_covered(span) && given.peek().is_none_or(|range| span.end <= range.start)
        });
        self.found += found.len() as u64;
        layer.annotation.spans.extend(found);
        layer.annotation.sort();
    }
}

fn as_article(link: Link) -> Link {
    let title =
        link.as_str().strip_prefix("http://dbpedia.org/resource/").map(|title| title.replace('?', "%3F"));
    title
        .and_then(|title| Link::parse(&format!("https://en.wikipedia.org/wiki/{title}")).ok())
        .unwrap_or(link)
}

fn described(candidate: &Candidate) -> Value {
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let signals = Signal::ALL.iter().map(|&signal| (signal, rounded(candidate.evidence[signal].into())));
    let evidence: std::collections::BTreeMap<_, _> = signals.filter(|(_, value)| *value != 0.0).collect();
    let entity = &candidate.entity;
    json!({
        "link": entity.id, "name": entity.name, "description": entity.description, "type": entity.kind,
        "score": rounded(candidate.score), "evidence": evidence,
    })
}
