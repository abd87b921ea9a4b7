//! Reads the gold and the runs at once, and finds the texts for files that hold only answers.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use goldlens_formats::{Fault, FindingKind, Format, Outcome, ReadOptions, Reading, Source};
use goldlens_model::Document;
use goldlens_workbench::counted;

use super::Score;

/// How the readers' faults start where a file needs its XML, and its texts.
const NEEDS_XML: &str = "it holds answers";
const NEEDS_TEXTS: &str = "it holds annotations, and no texts";
/// What follows the name of an XML file in that of its own answers.
const ANSWERS: [&str; 5] = [".gold.key.txt", ".gold.key", ".key.txt", ".key", ".tab"];

#[derive(Default)]
pub struct Corpus {
    pub name: String,
    pub documents: Vec<Document>,
    /// For each document, whether its text is a stand-in.
    pub lacks_text: Vec<bool>,
    pub is_task_13: bool,
    pub notes: Vec<String>,
    /// The XML files that it was read with.
    xml: Vec<PathBuf>,
}

/// One way of reading a gold or a run.
struct Attempt<'a> {
    path: &'a Path,
    beside: Vec<PathBuf>,
    /// The gold's, as JSON Lines.
    texts: Option<Source>,
    options: ReadOptions,
    skip_bad: bool,
}

pub fn read(score: &Score) -> Result<(Corpus, Vec<Corpus>)> {
    let attempt = |path, columns: &[(String, String)], mut beside: Vec<PathBuf>| {
        beside.extend(own_answers(path));
        let options = score.options(columns);
        Attempt { path, beside, texts: None, options, skip_bad: score.skip_bad }
    };
    let gold = attempt(&score.gold, &score.gold_column, score.texts.clone());
    std::thread::scope(|scope| {
        let runs = score.runs.iter().map(|path| attempt(path, &score.column, Vec::new()));
        let runs: Vec<_> = runs.map(|run| scope.spawn(move || (run.read(), run))).collect();
        let read = gold.read();
        let gold = gold.complete(read, None)?;
        let runs = runs.into_iter().map(|thread| {
            let (read, run) = thread.join().map_err(|_| anyhow!("a run could not be read"))?;
            run.complete(read, Some(&gold))
        });
        let runs = runs.collect::<Result<_>>()?;
        Ok((gold, runs))
    })
}

impl Attempt<'_> {
    /// Reads again for as long as what was lacking can be supplied.
    fn complete(mut self, mut read: Result<Corpus, Fault>, gold: Option<&Corpus>) -> Result<Corpus> {
        let mut has_sought_xml = false;
        loop {
            match read {
                Ok(corpus) => return Ok(corpus),
                Err(fault) if fault.message.starts_with(NEEDS_XML) && !has_sought_xml => {
                    has_sought_xml = true;
                    let golds = || gold.map(|gold| gold.xml.clone()).unwrap_or_default();
                    self.beside.extend(own_xml(self.path).map_or_else(golds, |xml| vec![xml]));
                }
                Err(fault) if fault.message.starts_with(NEEDS_TEXTS) && !self.options.texts_optional => {
                    self.options.texts_optional = true;
                    self.texts = gold.filter(|_| self.options.format.is_none()).and_then(Corpus::texts);
                }
                Err(fault) if fault.message.starts_with(NEEDS_XML) => {
                    bail!("{fault}\n--texts names the gold's XML file.")
                }
                Err(fault) if fault.fatal => return Err(fault.into()),
                Err(fault) => {
                    bail!("{fault}\n`goldlens check` lists every problem, and --skip-bad sets them aside.")
                }
            }
            read = self.read();
        }
    }

    fn read(&self) -> Result<Corpus, Fault> {
        let paths = || self.beside.iter().map(PathBuf::as_path).chain([self.path]);
        let sources = paths().map(|path| Source::on_disk(path.display().to_string(), path));
        let reading = Reading::open(sources.chain(self.texts.clone()).collect(), &self.options)?;
        let mut corpus = Corpus {
            name: self.path.display().to_string(),
            is_task_13: reading.outline(100).iter().any(|file| file.format == Some(Format::Semeval2015)),
            xml: paths().flat_map(xml_in).collect(),
            ..Corpus::default()
        };
        let (mut mended, mut set_aside) = (0, Vec::new());
        for record in reading {
            let record = match record {
                Ok(record) => record,
                Err(fault) if self.skip_bad && !fault.fatal => {
                    set_aside.push(fault.to_string());
                    continue;
                }
                Err(fault) => return Err(fault),
            };
            for finding in &record.findings {
                match finding.outcome {
                    Outcome::SetAside if self.skip_bad => set_aside.push(finding.to_string()),
                    Outcome::SetAside => return Err(finding.into()),
                    Outcome::Mended => mended += u64::from(finding.kind == FindingKind::WrongOffset),
                    _ => {}
                }
            }
            // A text that the run's rows never name came from the gold alone.
            if self.texts.is_none()
                || record.document.layers.values().any(|layer| !layer.annotation.is_empty())
            {
                corpus.lacks_text.push(record.lacks_text);
                corpus.documents.push(record.document);
            }
        }
        if let Some(first) = set_aside.first() {
            corpus
                .notes
                .push(format!("Set aside: {}, first {first}.", counted(set_aside.len() as u64, "fault")));
        }
        if mended > 0 {
            let mentions = counted(mended, "mention");
            corpus.notes.push(format!("Moved {mentions} with a wrong offset; `goldlens check` lists them."));
        }
        Ok(corpus)
    }
}

impl Corpus {
    fn texts(&self) -> Option<Source> {
        let real = self.documents.iter().zip(&self.lacks_text).filter(|(_, lacks_text)| !**lacks_text);
        let lines = real.map(|(own, _)| format!("{}\n", serde_json::json!({"id": own.id, "text": own.text})));
        let lines: String = lines.collect();
        (!lines.is_empty()).then(|| Source::in_memory("the gold's texts.jsonl", lines))
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The name of an XML file, without `.data.xml`.
fn base(path: &Path) -> Option<&str> {
    file_name(path).strip_suffix(".xml").map(|stem| stem.strip_suffix(".data").unwrap_or(stem))
}

/// The file itself, or those in the folder.
fn xml_in(path: &Path) -> Vec<PathBuf> {
    let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<PathBuf> = inside.chain([path.into()]).filter(|path| base(path).is_some()).collect();
    found.sort();
    found
}

fn own_answers(xml: &Path) -> Option<PathBuf> {
    let base = base(xml)?;
    ANSWERS.iter().map(|end| xml.with_file_name(format!("{base}{end}"))).find(|path| path.is_file())
}

/// The XML file beside a file of answers whose name is part of theirs.
fn own_xml(answers: &Path) -> Option<PathBuf> {
    let folder = answers.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let is_named = |xml: &PathBuf| base(xml).is_some_and(|base| file_name(answers).contains(base));
    xml_in(folder).into_iter().filter(is_named).max_by_key(|xml| file_name(xml).len())
}
