//! How fast each format is read, checks included: `cargo bench -p goldlens-formats -- [FILE…]`.
//! Without files it makes a corpus of GOLDLENS_BENCH_DOCUMENTS documents, and writes that in every format.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::time::Instant;

use goldlens_formats::{Format, ReadOptions, Reading, Source, Writer};
use goldlens_model::{
    Annotation, Arc, Document, DocumentLayer, Feature, IndexedText, Link, Offset, Range, Segment, Span,
};

/// As in the product.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 3;
const WORDS: &str = "the of and to in a said that for on with was by at from has its after government report \
                     company minister agreement market announced yesterday percent million election talks café";
const NAMES: [(&str, &str); 8] = [
    ("Oslo", "LOC"),
    ("Zürich", "LOC"),
    ("São Paulo", "LOC"),
    ("United Nations", "ORG"),
    ("European Central Bank", "ORG"),
    ("Ada Lovelace", "PER"),
    ("Antonín Dvořák", "PER"),
    ("World Cup", "MISC"),
];

/// Like a news story: twenty sentences, with a linked mention to every ten words.
fn document(number: usize, words: &[&str]) -> Document {
    let mut state = number as u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let (mut text, mut spans, mut at) = (String::new(), Vec::new(), Offset::ZERO);
    for _ in 0..20 {
        let mut pieces = vec![("The", None)];
        for _ in 0..10 + below(20) {
            let (name, label) = NAMES[below(NAMES.len())];
            pieces.extend([
                (" ", None),
                if below(10) == 0 { (name, Some(label)) } else { (words[below(words.len())], None) },
            ]);
        }
        for (piece, label) in pieces.into_iter().chain([(". ", None)]) {
            let range = Range::of(piece).shifted(at);
            let link =
                || Link::parse(&format!("http://dbpedia.org/resource/{}", piece.replace(' ', "_"))).ok();
            spans.extend(label.map(|label| Span::new(range, label).linked(link())));
            text.push_str(piece);
            at = range.end;
        }
    }
    text.pop();
    let layers =
        [("entities".into(), DocumentLayer { annotation: Annotation::of_spans(spans), covered: None })];
    let (id, language) = (format!("story-{number}"), Some("en".into()));
    let mut document = Document { id, text, language, layers: layers.into(), ..Document::default() };
    goldlens_segmenter::segment(&mut document);
    document
}

/// The same story as a treebank: every word has a lemma, tags, features and a head.
fn treebank(story: &Document) -> Document {
    let text = IndexedText::new(&story.text);
    let (mut words, mut tree, mut tokens) =
        (Vec::new(), Annotation::default(), story.tokens.iter().peekable());
    for sentence in &story.sentences {
        let mut head = String::from("root");
        while let Some(&token) = tokens.next_if(|token| sentence.contains(**token)) {
            let (mut word, id) = (Span::new(token, "word"), words.len().to_string());
            tree.spans.push(Span { id: Some(id.clone()), ..word.clone() });
            let label = if head == "root" { "root" } else { "nmod" }.into();
            tree.arcs.push(Arc { from: std::mem::replace(&mut head, id.clone()), to: id, label });
            let lemma =
                Segment { form: text.slice(token).unwrap_or_default().to_lowercase(), tag: "NOUN".into() };
            word.features.insert("morphemes".into(), Feature::Segments(vec![lemma]));
            word.set_feature("xpos", "NN");
            word.set_feature("feats", "Case=Nom|Number=Sing");
            words.push(word);
        }
    }
    let layers = [("morphology", Annotation::of_spans(words)), ("dependencies", tree)];
    let layers = layers.map(|(name, annotation)| (name.into(), DocumentLayer { annotation, covered: None }));
    Document { layers: layers.into(), ..story.clone() }
}

/// The best of a few runs. An archive counts as what it unpacks to, and a workbook as its own size.
fn measure(title: &str, path: &Path) {
    let options = ReadOptions {
        layer: "entities".into(),
        annotations: true,
        texts_optional: true,
        ..Default::default()
    };
    let (mut best, mut bytes, mut counts) = (f64::MAX, 0, [0; 3]);
    for _ in 0..RUNS {
        let start = Instant::now();
        let reading = match Reading::open(vec![Source::on_disk(path.to_string_lossy(), path)], &options) {
            Ok(reading) => reading,
            Err(fault) => return println!("{fault}"),
        };
        bytes = reading.progress().1;
        counts = reading.fold([0; 3], |[documents, spans, problems], record| match record {
            Ok(record) => {
                let found: usize =
                    record.document.layers.values().map(|layer| layer.annotation.spans.len()).sum();
                [documents + 1, spans + found, problems + record.findings.len()]
            }
            Err(_) => [documents, spans, problems + 1],
        });
        best = best.min(start.elapsed().as_secs_f64());
    }
    let (megabytes, [documents, spans, problems]) = (bytes as f64 / 1e6, counts);
    println!(
        "| {title} | {megabytes:.1} | {best:.3} | {:.0} | {documents} | {spans} | {problems} |",
        megabytes / best
    );
}

fn main() -> std::io::Result<()> {
    let (flags, files): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|given| given.starts_with("--"));
    println!("| File | MB | Seconds | MB/s | Documents | Spans | Findings |\n|---|--:|--:|--:|--:|--:|--:|");
    if !files.is_empty() {
        files.iter().for_each(|file| measure(file, Path::new(file)));
        return Ok(());
    }
    // `cargo test --benches` runs this too, unoptimised and without the flag.
    let usual = if flags.iter().any(|flag| flag == "--bench") { 3000 } else { 10 };
    let count =
        std::env::var("GOLDLENS_BENCH_DOCUMENTS").ok().and_then(|count| count.parse().ok()).unwrap_or(usual);
    let words: Vec<&str> = WORDS.split(' ').collect();
    let documents: Vec<Document> = (0..count).map(|number| document(number, &words)).collect();
    for format in Format::WRITABLE {
        let folder = tempfile::tempdir()?;
        if format.has_many_files() {
            write(Writer::in_folder(format, folder.path().into())?, &documents)?;
            measure(format.title(), folder.path());
        } else {
            let path = folder.path().join(format!("corpus.{}", format.extension()));
            write(Writer::new(format, BufWriter::new(File::create(&path)?))?, &documents)?;
            measure(format.title(), &path);
        }
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("treebank.conllu");
    let mut writer = Writer::new(Format::Conllu, BufWriter::new(File::create(&path)?))?;
    documents.iter().try_for_each(|story| writer.write(&treebank(story)))?;
    writer.finish()?;
    measure("CoNLL-U, a treebank", &path);
    Ok(())
}

fn write(mut writer: Writer<impl std::io::Write>, documents: &[Document]) -> std::io::Result<()> {
    documents.iter().try_for_each(|document| writer.write(document))?;
    writer.finish().map(drop)
}
