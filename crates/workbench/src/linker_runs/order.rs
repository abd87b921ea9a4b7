//! What a manager asks of the linker.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use goldlens_lenses::Lens;
use goldlens_linker::{Part, Settings};
use goldlens_model::Schema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, RUN_NAME_CHARS, Result, run_name};

/// Holds the suggestions until they are offered, and gives their batch its name.
pub(crate) const SUGGESTING_RUN: &str = "linker-suggestions";

/// Where the mentions come from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum LinkerMentions {
    #[default]
    Find,
    Gold(Lens),
    /// Those that did not come from the linker itself.
    Suggestions,
    Run(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct LinkerOrder {
    /// Offer the result to annotators, for the unfinished units, and keep no run. Not with `run`, `mentions` or `all`.
    pub suggest: bool,
    /// By default, after the mentions and the settings. A run of that name is replaced once this one is whole.
    pub run: Option<String>,
    /// `find` (the default), `gold`, `gold:max`, `gold:omax`, `suggestions` or `run:NAME`.
    #[schema(value_type = String)]
    pub mentions: LinkerMentions,
    /// The documents of this set, with or without gold.
    pub set: Option<String>,
    /// Every document, rather than those with gold.
    pub all: bool,
    /// For documents that name none.
    pub language: Option<String>,
    /// The parts that are switched off, in place of the layer's choice.
    #[schema(value_type = Option<Vec<String>>)]
    pub off: Option<BTreeSet<Part>>,
    /// From 0 to 1. By default, the layer's.
    pub nil_threshold: Option<f64>,
}

pub(super) fn check_has_links(schema: &Schema) -> Result<()> {
    schema.links.then_some(()).ok_or_else(|| Error::invalid("This layer's mentions have no links."))
}

impl LinkerOrder {
    pub fn suggesting() -> LinkerOrder {
        LinkerOrder { suggest: true, ..LinkerOrder::default() }
    }

    /// With every part off but those that are named.
    pub fn with_only(self, on: &[&str]) -> LinkerOrder {
        let off = Part::ALL.iter().filter(|part| !on.contains(&part.name())).copied().collect();
        LinkerOrder { off: Some(off), ..self }
    }

    pub fn parts_off(&self) -> Vec<&'static str> {
        self.off.iter().flatten().map(|part| part.name()).collect()
    }

    /// Fills in what it leaves to the layer, so that a later change there does not reach a run that has begun.
    pub(crate) fn checked(self, schema: &Schema, usual: &Settings) -> Result<LinkerOrder> {
        check_has_links(schema)?;
        let language = self.language.as_deref().map(goldlens_formats::language_tag).transpose();
        let (language, settings) = (language.map_err(Error::invalid)?, self.settings(usual));
        if self.all && self.set.is_some() {
            return Err(Error::invalid("Choose a set or all the documents, not both."));
        } else if !(0.0..=1.0).contains(&settings.nil_threshold) {
            return Err(Error::invalid("The NIL threshold is a number from 0 to 1."));
        } else if self.suggest && (self.all || self.run.is_some() || self.mentions != LinkerMentions::Find) {
            return Err(Error::invalid(
                "Suggestions are for the unfinished units, and keep no run. Leave out the run's name, the mentions and \"all\".",
            ));
        }
        let run: String = match &self.run {
            _ if self.suggest => SUGGESTING_RUN.into(),
            Some(name) => run_name(name)?.into(),
            None => self.usual_name(&settings, usual),
        };
        if !self.suggest && (run == SUGGESTING_RUN || self.mentions == LinkerMentions::Run(run.clone())) {
            return Err(Error::invalid(format!("The name \"{run}\" is in use. Give the run another.")));
        }
        let Settings { off, nil_threshold, .. } = settings;
        Ok(LinkerOrder {
            run: Some(run),
            language,
            off: Some(off),
            nil_threshold: Some(nil_threshold),
            ..self
        })
    }

    pub(crate) fn settings(&self, usual: &Settings) -> Settings {
        let mut settings = usual.clone();
        settings.off = self.off.clone().unwrap_or(settings.off);
        settings.nil_threshold = self.nil_threshold.unwrap_or(settings.nil_threshold);
        settings
    }

    /// Runs that are made to be compared must not replace each other.
    fn usual_name(&self, settings: &Settings, usual: &Settings) -> String {
        let mut name = match &self.mentions {
            LinkerMentions::Find => "linker".into(),
            LinkerMentions::Gold(lens) => format!("linker-on-gold-{lens}"),
            LinkerMentions::Suggestions => "linker-on-suggestions".into(),
            LinkerMentions::Run(run) => format!("linker-on-{run}"),
        };
        name.extend(settings.off.difference(&usual.off).map(|part| format!("-no-{}", part.name())));
        name.extend(usual.off.difference(&settings.off).map(|part| format!("-with-{}", part.name())));
        if settings.nil_threshold != usual.nil_threshold {
            name += &format!("-nil-{}", settings.nil_threshold);
        }
        if name.len() <= RUN_NAME_CHARS {
            return name;
        }
        let mark = format!("-{:08x}", goldlens_linker::names::key(&name));
        name.chars().take(RUN_NAME_CHARS - mark.len()).collect::<String>() + &mark
    }

    pub(crate) fn run_name(&self) -> &str {
        self.run.as_deref().unwrap_or_default()
    }

    pub(crate) fn gold_lens(&self) -> Option<Lens> {
        if let LinkerMentions::Gold(lens) = self.mentions { Some(lens) } else { None }
    }

    /// What a run says that it is from.
    pub fn description(&self) -> String {
        let mentions = match &self.mentions {
            _ if self.suggest => "for annotators".into(),
            LinkerMentions::Find => "finding its own mentions".into(),
            LinkerMentions::Gold(lens) => format!("given the gold's {} spans", lens.name().to_uppercase()),
            LinkerMentions::Suggestions => "given the suggested mentions".into(),
            LinkerMentions::Run(run) => format!("given the mentions of {run}"),
        };
        match &self.parts_off()[..] {
            [] => format!("the linker, {mentions}"),
            off => format!("the linker, {mentions}, without {}", off.join(", ")),
        }
    }
}

impl FromStr for LinkerMentions {
    type Err = String;
    fn from_str(given: &str) -> Result<LinkerMentions, String> {
        match (given, given.split_once(':')) {
            ("find", _) => Ok(LinkerMentions::Find),
            ("gold", _) => Ok(LinkerMentions::Gold(Lens::Min)),
            ("suggestions", _) => Ok(LinkerMentions::Suggestions),
            (_, Some(("gold", lens))) => lens.parse().map(LinkerMentions::Gold),
            (_, Some(("run", name))) => {
                run_name(name).map(|name| LinkerMentions::Run(name.into())).map_err(|error| error.to_string())
            }
            _ => Err(format!(
                "\"{given}\" names no mentions; choose find, gold, gold:LENS, suggestions or run:NAME"
            )),
        }
    }
}

impl fmt::Display for LinkerMentions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LinkerMentions::Find => f.write_str("find"),
            LinkerMentions::Gold(lens) => write!(f, "gold:{lens}"),
            LinkerMentions::Suggestions => f.write_str("suggestions"),
            LinkerMentions::Run(name) => write!(f, "run:{name}"),
        }
    }
}

impl TryFrom<String> for LinkerMentions {
    type Error = String;
    fn try_from(given: String) -> Result<LinkerMentions, String> {
        given.parse()
    }
}

impl From<LinkerMentions> for String {
    fn from(mentions: LinkerMentions) -> String {
        mentions.to_string()
    }
}
