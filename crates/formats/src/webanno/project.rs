//! What files say together: which layer is the main one, and in an INCEpTION project whose work each file is.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::BufReader;
use std::sync::Arc;

use serde::Deserialize;

use super::header::{Declaration, main_type};
use super::read::{MOST_LAYERS, read};
use crate::fault::excerpt;
use crate::output::id_of_stem;
use crate::{Fault, FindingKind, Format, Outcome, ReadOptions, Record, Source};

/// The document as it was before anyone worked on it.
const INITIAL: &str = "INITIAL_CAS";
const CURATOR: &str = "CURATION_USER";

type File = (Source, Option<Format>);

/// What a file's reader must know of the other files.
#[derive(Debug)]
pub struct Company {
    main_type: Option<String>,
    /// In a project, all the files of the document; the best source of its text is the first.
    works: Vec<Work>,
    has_one_annotator: bool,
}

#[derive(Debug)]
struct Work {
    source: Source,
    person: String,
    is_unfinished: bool,
}

/// Leaves one file for each document of a project, and gives each WebAnno file its company.
pub fn gather(files: &mut Vec<File>, options: &ReadOptions) -> Result<(), Fault> {
    let main_type = main_type(&declarations(files, options)?, &options.layer).map(String::from);
    for root in roots(files) {
        gather_project(files, &root, &main_type)?;
    }
    let company = Arc::new(Company { main_type, works: Vec::new(), has_one_annotator: false });
    for (source, _) in files.iter_mut().filter(|(_, format)| *format == Some(Format::Webanno)) {
        source.company.get_or_insert_with(|| company.clone());
    }
    Ok(())
}

/// One for each type that any file declares.
fn declarations(files: &[File], options: &ReadOptions) -> Result<Vec<Declaration>, Fault> {
    let mut layers = BTreeMap::new();
    for (source, _) in files.iter().filter(|(_, format)| *format == Some(Format::Webanno)) {
        let head = source.head(options.encoding.as_deref()).map_err(|fault| fault.in_file(&source.name))?;
        let header =
            head.split(['\r', '\n']).map(str::trim).take_while(|line| !line.starts_with(super::TEXT));
        layers.extend(
            header
                .filter_map(Declaration::parse)
                .take(MOST_LAYERS)
                .map(|layer| (layer.type_name.clone(), layer)),
        );
    }
    Ok(layers.into_values().collect())
}

fn is_settings(source: &Source) -> bool {
    source.file_name().starts_with("exportedproject") && source.file_name().ends_with(".json")
}

/// The folder of the export and the document, for `annotation/DOC/USER.tsv` or `curation/DOC/X.zip/USER.tsv`.
fn place(source: &Source) -> Option<(&str, &str)> {
    let folder = source.folder().strip_suffix('/')?;
    let (above, last) = folder.rsplit_once('/')?;
    let unzipped = above.rsplit_once('/').filter(|_| last.ends_with(".zip"));
    [Some((above, last)), unzipped].into_iter().flatten().find_map(|(above, document)| {
        let root = above.strip_suffix("annotation").or(above.strip_suffix("curation"))?;
        (root.is_empty() || root.ends_with('/')).then_some((root, document))
    })
}

/// Anyone may call a folder `annotation`, so a project must show some other sign.
fn roots(files: &[File]) -> BTreeSet<String> {
    let names: HashSet<&str> = files.iter().map(|(source, _)| source.name.as_str()).collect();
    fn root<'a>(file: &'a File, names: &HashSet<&str>) -> Option<&'a str> {
        let (source, format) = file;
        if is_settings(source) {
            return Some(source.folder()).filter(|_| source.is_found);
        }
        let (root, document) = place(source).filter(|_| *format == Some(Format::Webanno))?;
        let is_project = [INITIAL, CURATOR].contains(&source.stem())
            || [".txt", ".tsv"].iter().any(|extension| document.ends_with(extension))
            || names.contains(&*format!("{root}source/{document}"));
        is_project.then_some(root)
    }
    files.iter().filter_map(|file| root(file, &names)).map(String::from).collect()
}

fn gather_project(files: &mut Vec<File>, root: &str, main_type: &Option<String>) -> Result<(), Fault> {
    let settings =
        files.iter().map(|(source, _)| source).find(|source| source.folder() == root && is_settings(source));
    let (unfinished, settings) =
        (settings.map(unfinished).unwrap_or_default(), settings.map(|source| source.name.clone()));
    let mut documents: BTreeMap<String, Vec<Work>> = BTreeMap::new();
    files.retain_mut(|(source, format)| {
        let document =
            place(source).filter(|(above, _)| *above == root).map(|(_, document)| document.to_string());
        let Some(document) =
            document.filter(|_| *format == Some(Format::Webanno) && source.company.is_none())
        else {
            format.take_if(|_| source.name.strip_prefix(root).is_some_and(is_of_an_export));
            return true;
        };
        let is_curated = source.name[root.len()..].starts_with("curation/");
        let person = if is_curated { CURATOR } else { source.stem() }.to_string();
        let is_unfinished = unfinished.contains(&(document.clone(), person.clone()));
        documents.entry(document).or_default().push(Work { source: source.clone(), person, is_unfinished });
        false
    });
    if let Some(settings) = settings.filter(|_| documents.is_empty()) {
        let message = "this INCEpTION project has no annotations in WebAnno TSV; export it with WebAnno TSV v3 as its secondary format";
        return Err(Fault::fatal(None, message).in_file(&settings));
    }
    let people = documents.values().flatten().map(|work| work.person.as_str());
    let has_one_annotator =
        people.filter(|person| ![INITIAL, CURATOR].contains(person)).collect::<HashSet<_>>().len() == 1;
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_string();
    let mut uses: HashMap<String, usize> = HashMap::new();
    documents.keys().for_each(|name| *uses.entry(stem(name)).or_default() += 1);
    for (name, mut works) in documents {
        works.sort_by_key(|work| (work.person != CURATOR, work.person == INITIAL));
        let id = if uses[&stem(&name)] > 1 { name } else { id_of_stem(&stem(&name)) };
        let source = Source { id, ..works[0].source.clone() };
        let company = Company { main_type: main_type.clone(), works, has_one_annotator };
        files.push((Source { company: Some(Arc::new(company)), ..source }, Some(Format::Webanno)));
    }
    Ok(())
}

/// Whether an export has such a path, which is then no document.
fn is_of_an_export(path: &str) -> bool {
    const PARTS: [&str; 13] = [
        "annotation/",
        "annotation_ser/",
        "curation/",
        "curation_ser/",
        "source/",
        "log/",
        "guideline/",
        "kb/",
        "gazeteers/",
        "constraints/",
        "META-INF/",
        "event.log",
        "exportedproject",
    ];
    PARTS.iter().any(|part| path.starts_with(part))
}

/// Each document and person whose work the project's settings do not call finished.
fn unfinished(settings: &Source) -> HashSet<(String, String)> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Settings {
        source_documents: Vec<Entry>,
        annotation_documents: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        user: Option<String>,
        state: Option<String>,
    }
    let settings =
        settings.seekable().ok().and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
    let Settings { source_documents, annotation_documents } = settings.unwrap_or_default();
    let entries = source_documents.into_iter().chain(annotation_documents);
    entries
        .filter(|entry| {
            entry.state.as_deref().is_some_and(|state| !matches!(state, "FINISHED" | "CURATION_FINISHED"))
        })
        .map(|entry| (entry.name, entry.user.unwrap_or(CURATOR.into())))
        .collect()
}

/// The document of a file, with everyone's work on it.
pub fn document(source: &Source, options: &ReadOptions) -> Result<Record, Fault> {
    let main_type = source.company.as_ref().and_then(|company| company.main_type.as_deref());
    let mut whole = read(source, main_type, options)?;
    let Some(company) =
        source.company.as_ref().filter(|company| options.annotations && !company.works.is_empty())
    else {
        return Ok(whole);
    };
    let mut first = Some(whole.clone());
    (whole.document.layers, whole.lines, whole.findings) = Default::default();
    let was_worked_on = company.works[0].person != INITIAL;
    for work in company.works.iter().filter(|work| work.person != INITIAL || !was_worked_on) {
        let name = &work.source.name;
        let mut own = match first.take().map_or_else(|| read(&work.source, main_type, options), Ok) {
            Ok(own) => own,
            Err(fault) => {
                whole.findings.push(fault.in_file(name).into());
                continue;
            }
        };
        let counts = work.counts(&mut own, &whole.document.text);
        whole
            .findings
            .extend(own.findings.into_iter().map(|finding| crate::Finding { file: name.clone(), ..finding }));
        let mut layers = own.document.layers;
        if !counts {
            continue;
        } else if main_type.is_some() {
            layers.entry(options.layer.clone()).or_default();
        }
        if work.person == CURATOR || (company.has_one_annotator && whole.document.layers.is_empty()) {
            (whole.document.layers, whole.lines, whole.annotations_file) =
                (layers, own.lines, Some(name.clone()));
        } else {
            whole.document.versions.insert(work.person.clone(), layers);
        }
    }
    Ok(whole)
}

impl Work {
    /// Whether it is someone's annotation of `text`. What is doubtful is noted.
    fn counts(&self, own: &mut Record, text: &str) -> bool {
        let is_empty = own.document.layers.values().all(|layer| layer.annotation.is_empty());
        let (is_same_text, person) = (own.document.text == text, excerpt(&self.person));
        let mut note = |kind, outcome, message: &str| own.note(kind, outcome, 1, &self.person, message);
        if is_empty && (self.person == INITIAL || self.is_unfinished) {
            // Opening a document is enough to give it a file.
            return false;
        } else if self.person == INITIAL {
            let message =
                "annotations that came with the document are not read; import this file alone for them";
            note(FindingKind::NotRead, Outcome::Kept, message);
        } else if !is_same_text {
            let message = format!("the text of {person} differs from the others'; export the project again");
            note(FindingKind::Unreadable, Outcome::SetAside, &message);
        } else if self.is_unfinished {
            let remedy = "finish it in INCEpTION, or remove this file";
            let message =
                format!("{person} has not finished this document, which is read as whole; {remedy}");
            note(FindingKind::BadAnnotation, Outcome::Kept, &message);
        }
        self.person != INITIAL && is_same_text
    }
}
