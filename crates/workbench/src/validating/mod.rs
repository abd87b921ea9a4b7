//! Validating a delivered corpus: files against files, or against a project's gold.
//!
//! The stages are in `goldlens_metrics::validation`. This reads for them, and keeps what does not fit in memory.

mod feed;
mod learning;
mod origin;
mod project;
mod shelf;

use std::collections::BTreeMap;
use std::io;

use goldlens_formats::{Format, ReadOptions};
use goldlens_metrics::validation::{
    Annotator, Delivered, IdRule, Library, Report, Rules, Validation, Verdict,
};
use goldlens_model::{Document, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::feed::{Feed, Layers, Step, issue};
use self::learning::{Annotating, Learners, with_layers};
pub use self::project::{DeliveryPart, ValidatedDelivery};
use self::shelf::Shelf;
use crate::{Error, ImportFile, LayerDefinition, Result};

const PATTERN_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ValidationOptions {
    /// Without one, every layer.
    pub layer: Option<String>,
    /// From 0 to 100: the least score against the gold that passes. Without one, any difference fails.
    pub min_score: Option<f64>,
    /// A regular expression that each document's id must match, whole.
    pub ids: Option<String>,
    pub sentence_ids: Option<String>,
    /// `file`, `folder` or a field of the metadata, in place of each document's own partition.
    pub partition_by: Option<String>,
    /// In a project: a stored run as the silver set.
    pub silver_run: Option<String>,
    /// Without a silver set, leave the consistency stage out, rather than learn one from the gold.
    pub no_silver: bool,
    /// In a project: only the gold of this set.
    pub set: Option<String>,
    /// Of the delivered files.
    #[schema(value_type = Option<String>)]
    pub from: Option<Format>,
    pub encoding: Option<String>,
    pub prefix_ids: bool,
}

#[derive(Default)]
pub struct ValidationFiles<'a> {
    pub gold: Vec<ImportFile>,
    pub delivery: Vec<ImportFile>,
    pub silver: Vec<ImportFile>,
    pub texts: Vec<ImportFile>,
    /// Is given each document of a silver set that is learnt from the gold.
    pub keep_silver: Option<Keeper<'a>>,
}

type Keeper<'a> = &'a mut dyn FnMut(&Document) -> io::Result<()>;
/// Is told how much of the work is done, out of the delivery's bytes. An error ends the work.
type Watcher<'a> = &'a mut dyn FnMut(u64, u64) -> Result<()>;
type Documents<'a> = Box<dyn Iterator<Item = Result<Delivered>> + 'a>;

/// All that one validation goes by.
struct Inputs<'a> {
    rules: Rules,
    layers: Layers,
    /// Of the delivery and of the gold.
    titles: [String; 2],
    gold: Documents<'a>,
    silver: Option<Documents<'a>>,
    texts: Vec<ImportFile>,
    delivery: Vec<ImportFile>,
}

impl ValidationOptions {
    fn rules(&self) -> Result<Rules> {
        if self.min_score.is_some_and(|least| !(0.0..=100.0).contains(&least)) {
            return Err(Error::invalid("The least score is a number from 0 to 100, such as 95."));
        }
        let ids = [id_rule(self.ids.as_deref())?, id_rule(self.sentence_ids.as_deref())?];
        Ok(Rules { min_score: self.min_score.map(|least| least / 100.0), ids, ..Rules::default() })
    }

    fn reading(&self) -> ReadOptions {
        ReadOptions {
            encoding: self.encoding.clone(),
            layer: self.layer.clone().unwrap_or_else(|| "entities".into()),
            annotations: true,
            prefix_ids: self.prefix_ids,
            ..ReadOptions::default()
        }
    }
}

fn id_rule(pattern: Option<&str>) -> Result<Option<IdRule>> {
    let Some(pattern) = pattern else { return Ok(None) };
    if pattern.len() > PATTERN_BYTES {
        return Err(Error::invalid(format!("A pattern for ids has at most {PATTERN_BYTES} bytes.")));
    }
    let compiled = regex::Regex::new(pattern).and_then(|_| regex::Regex::new(&format!("^(?:{pattern})$")));
    let compiled = compiled.map_err(|fault| {
        let fault = fault.to_string();
        let fault = fault.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!("\"{pattern}\" is not a regular expression: {fault}."))
    })?;
    Ok(Some(IdRule { pattern: pattern.into(), accepts: Box::new(move |id| compiled.is_match(id)) }))
}

fn title_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names =
        names.into_iter().map(|name| name.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(name));
    match &names.collect::<Vec<_>>()[..] {
        [first, rest @ ..] if rest.len() > 1 => format!("{first} and {} more", rest.len()),
        names => names.join(" and "),
    }
}

/// Blocks until it is done. A definition without a layer's name is for the one in `options`, or else its kind's.
pub fn validate_files(
    files: ValidationFiles,
    definitions: &[(Option<String>, LayerDefinition)],
    options: &ValidationOptions,
    watcher: Watcher,
) -> Result<Report> {
    let named = |(name, definition): &(Option<String>, LayerDefinition)| {
        let schema = definition.schema(None)?;
        Ok((name.clone().or(options.layer.clone()).unwrap_or_else(|| schema.kind.name().into()), schema))
    };
    let rules = Rules {
        definitions: definitions.iter().map(named).collect::<Result<BTreeMap<String, Schema>>>()?,
        ..options.rules()?
    };
    let layers = Layers { only: options.layer.clone(), ..Layers::default() };
    let ValidationFiles { gold, delivery, silver, texts, keep_silver } = files;
    let titles = [&delivery, &gold].map(|files| title_of(files.iter().map(ImportFile::name)));
    let sound = |files, what| Feed::sound(files, options.reading(), &layers, what);
    let (gold, silver) =
        (sound(gold, "The gold"), (!silver.is_empty()).then(|| sound(silver, "The silver set")));
    Inputs { rules, layers, titles, gold, silver, texts, delivery }.validate(options, watcher, keep_silver)
}

impl Inputs<'_> {
    fn validate(
        self,
        options: &ValidationOptions,
        mut watcher: Watcher,
        mut keep_silver: Option<Keeper>,
    ) -> Result<Report> {
        let Inputs { rules, layers, titles, gold, silver, texts, delivery } = self;
        let mut library = None;
        if let Some(silver) = silver {
            let library = library.insert(Library::new(Shelf::default()));
            for document in silver {
                watcher(0, 0)?;
                let mut document = document?.document;
                layers.take_bases(&mut document);
                library.add(document).map_err(failure)?;
            }
        }
        let needs_gold = rules.definitions.is_empty();
        let mut learners =
            (library.is_none() && !options.no_silver).then(|| Learners::new(&rules.definitions));
        let mut validation = Validation::new(rules, Shelf::default());
        for gold in gold {
            watcher(0, 0)?;
            let mut gold = gold?;
            let bases = layers.take_bases(&mut gold.document);
            if let Some(learners) = &mut learners {
                learners.add_gold(&gold.document, bases).map_err(failure)?;
            }
            validation.add_gold(gold).map_err(failure)?;
        }
        if needs_gold && !validation.has_gold() {
            let what =
                options.layer.as_ref().map_or("annotations".into(), |layer| format!("layer \"{layer}\""));
            return Err(Error::invalid(format!("The gold, {}, holds no {what}.", titles[1])));
        }
        if !texts.is_empty() {
            let bare = ReadOptions { annotations: false, ..options.reading() };
            for document in Feed::sound(texts, bare, &layers, "The raw texts") {
                watcher(0, 0)?;
                validation.add_text(&document?);
            }
        }
        let reading = ReadOptions { format: options.from, ..options.reading() };
        for step in Feed::open(delivery, reading, &layers, options.partition_by.clone()) {
            let (mut delivered, findings, read) = match step? {
                Step::Document(delivered, findings, read) => (*delivered, findings, read),
                Step::Issue(issue) => {
                    validation.add_issue(*issue);
                    continue;
                }
            };
            let [done, total] = learners.as_ref().map_or(read, |learners| learners.progress(read, 0.0));
            watcher(done, total)?;
            let bases = layers.take_bases(&mut delivered.document);
            let findings =
                findings.into_iter().map(|finding| issue(finding, Some(&delivered.document))).collect();
            let Some(learners) = &mut learners else {
                let silver = library.as_mut().map(|library| library as &mut dyn Annotator);
                validation.add(delivered, findings, silver).map_err(failure)?;
                continue;
            };
            let silver = keep_silver.is_some().then(|| with_layers(&delivered.document, BTreeMap::new()));
            let mut annotating = Annotating { learners, bases, watcher: &mut watcher, read, silver };
            validation.add(delivered, findings, Some(&mut annotating)).map_err(failure)?;
            if let Some((keep, silver)) =
                keep_silver.as_mut().zip(annotating.silver.filter(|it| !it.layers.is_empty()))
            {
                keep(&silver)
                    .map_err(|error| Error::invalid(format!("The silver set cannot be written: {error}.")))?;
            }
        }
        let mut report = validation.finish(&titles[0], &titles[1]);
        if let Some(learners) = learners.filter(|_| report.format.verdict != Verdict::Fail) {
            learners.explain(&mut report.consistency);
        }
        Ok(report)
    }
}

fn failure(error: io::Error) -> Error {
    let error = match error.downcast::<Error>() {
        Ok(own) => return own,
        Err(error) => error,
    };
    match error.kind() {
        io::ErrorKind::InvalidInput => Error::TooLarge(format!("Too large: {error}.")),
        _ => Error::of_file("documents in the temporary folder", &error),
    }
}
