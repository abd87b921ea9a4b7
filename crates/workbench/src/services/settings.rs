//! What an administrator says about a service.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::ServiceCredentials;
use super::address::{self, LANGUAGE};
use crate::routing::Languages;
use crate::{Error, Result, check_model_name};

const MOST_SECONDS: u32 = 600;
const MOST_AT_ONCE: u32 = 16;
const MOST_ENTRIES: usize = 200;
const MODEL_BYTES: usize = 1000;
const PARAMETER_BYTES: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ServiceProtocol {
    Nif,
    Spotlight,
    LabelStudio,
    /// A token-classification model, which the server runs itself.
    Transformer,
}

impl ServiceProtocol {
    pub const ALL: [ServiceProtocol; 4] = [Self::Nif, Self::Spotlight, Self::LabelStudio, Self::Transformer];

    pub fn name(self) -> &'static str {
        ["nif", "spotlight", "label-studio", "transformer"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["NIF web service", "DBpedia Spotlight", "Label Studio ML backend", "Transformer, run on this server"]
            [self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServiceSettings {
    pub name: String,
    pub protocol: ServiceProtocol,
    /// `{language}` stands for each of `languages`. For a transformer, a Hugging Face name or a folder on the server.
    pub url: String,
    /// The languages that `url` serves. Empty means any.
    #[serde(default)]
    pub languages: Vec<String>,
    /// Languages that have an address of their own.
    #[serde(default)]
    pub language_urls: BTreeMap<String, String>,
    /// Spotlight's form fields, a NIF service's query, or a Label Studio backend's `extra_params`.
    /// For a transformer, other names for its labels.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
    /// For one call: 1 to 600, by default 60.
    #[serde(default = "usual_seconds")]
    pub timeout_seconds: u32,
    /// 1 to 16, by default 2.
    #[serde(default = "usual_at_once")]
    pub calls_at_once: u32,
    /// Never given back. A change that has none keeps those that are stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(write_only)]
    pub credentials: Option<ServiceCredentials>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schema(write_only)]
    pub remove_credentials: bool,
}

fn usual_seconds() -> u32 {
    ServiceSettings::USUAL_SECONDS
}

fn usual_at_once() -> u32 {
    ServiceSettings::USUAL_AT_ONCE
}

impl ServiceSettings {
    pub const USUAL_SECONDS: u32 = 60;
    pub const USUAL_AT_ONCE: u32 = 2;

    pub fn new(name: &str, protocol: ServiceProtocol, url: &str) -> ServiceSettings {
        ServiceSettings {
            name: name.into(),
            protocol,
            url: url.into(),
            languages: Vec::new(),
            language_urls: BTreeMap::new(),
            parameters: BTreeMap::new(),
            timeout_seconds: Self::USUAL_SECONDS,
            calls_at_once: Self::USUAL_AT_ONCE,
            credentials: None,
            remove_credentials: false,
        }
    }

    pub(super) fn checked(mut self) -> Result<ServiceSettings> {
        let name = self.name.trim();
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_plain || name.len() > 40 || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(Error::invalid(
                "A service's name has up to 40 letters, digits and . _ -, and starts with a letter or a digit.",
            ));
        } else if !(1..=MOST_SECONDS).contains(&self.timeout_seconds) {
            return Err(Error::invalid(format!("The time-out is 1 to {MOST_SECONDS} seconds.")));
        } else if !(1..=MOST_AT_ONCE).contains(&self.calls_at_once) {
            return Err(Error::invalid(format!("A service takes 1 to {MOST_AT_ONCE} calls at once.")));
        } else if self.languages.len() + self.language_urls.len() + self.parameters.len() > MOST_ENTRIES {
            return Err(Error::invalid(format!(
                "A service has at most {MOST_ENTRIES} languages and parameters."
            )));
        }
        (self.name, self.url) = (name.into(), self.url.trim().into());
        self.languages = Languages::parse(&self.languages)?.0;
        for (tag, url) in std::mem::take(&mut self.language_urls) {
            let language = Languages::parse(&[tag])?.0.pop();
            let language = language.ok_or_else(|| Error::invalid("An address lacks its language."))?;
            if self.language_urls.insert(language.clone(), url.trim().into()).is_some() {
                return Err(Error::invalid(format!("The language {language} has two addresses.")));
            }
        }
        if self.is_transformer() {
            self.check_model()?;
        }
        // Otherwise whoever imports a document would choose part of the address.
        if self.url.contains(LANGUAGE) && self.languages.is_empty() {
            return Err(Error::invalid(
                "The address holds {language}, so list the languages that it stands for.",
            ));
        }
        self.origins()?;
        self.parameters.iter().try_for_each(|(name, value)| self.check_parameter(name, value))?;
        self.credentials.iter().try_for_each(ServiceCredentials::check)?;
        Ok(self)
    }

    pub(super) fn is_transformer(&self) -> bool {
        self.protocol == ServiceProtocol::Transformer
    }

    fn check_model(&self) -> Result<()> {
        if !self.language_urls.is_empty() || self.url.contains(LANGUAGE) {
            return Err(Error::invalid(
                "A transformer is one model. Register a service for each language's.",
            ));
        } else if self.credentials.is_some() {
            return Err(Error::invalid(
                "A transformer takes no credentials. For a private model, give the server HF_TOKEN.",
            ));
        } else if self.url.len() > MODEL_BYTES || check_model_name(&self.url).is_err() {
            return Err(Error::invalid(
                "A transformer's address is a folder on the server, or a Hugging Face name such as dslim/bert-base-NER.",
            ));
        }
        Ok(())
    }

    fn check_parameter(&self, name: &str, value: &str) -> Result<()> {
        let is_spotlight = self.protocol == ServiceProtocol::Spotlight;
        let is_share = || value.parse::<f64>().is_ok_and(|share| (0.0..=1.0).contains(&share));
        Err(Error::invalid(match name {
            _ if name.is_empty() || name.len() + value.len() > PARAMETER_BYTES => {
                "A parameter needs a name, and has up to 4,000 characters."
            }
            "text" | "url" if is_spotlight => {
                "Goldlens gives the text itself, so text and url cannot be parameters."
            }
            "confidence" if is_spotlight && !is_share() => {
                "The confidence is a number from 0 to 1, such as 0.5."
            }
            "support" if is_spotlight && value.parse::<u32>().is_err() => "The support is a whole number.",
            _ => return Ok(()),
        }))
    }

    /// Every scheme, host and port that it can be called at.
    pub(super) fn origins(&self) -> Result<BTreeSet<String>> {
        if self.is_transformer() {
            return Ok(BTreeSet::new());
        }
        let any = self.languages.is_empty().then_some(("", &self.url));
        let shared = self.languages.iter().map(|language| (language.as_str(), &self.url));
        let own = self.language_urls.iter().map(|(language, url)| (language.as_str(), url));
        let all = any.into_iter().chain(shared).chain(own);
        all.map(|(language, url)| Ok(address::parse(url, language)?.origin().ascii_serialization())).collect()
    }

    /// Empty when it takes any.
    pub fn all_languages(&self) -> Vec<String> {
        let own = self.language_urls.keys().filter(|_| !self.languages.is_empty());
        self.languages.iter().chain(own).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Where a text goes, or why it cannot. `language` is a first subtag, or empty.
    pub(super) fn address_for(&self, language: &str) -> Result<Url, String> {
        let (url, language) = self.serving(language)?;
        address::parse(url, language).map_err(|error| error.to_string())
    }

    /// The address as it was given, and the language to put in it.
    pub(super) fn serving<'a>(&'a self, language: &'a str) -> Result<(&'a str, &'a str), String> {
        let taken = || self.all_languages().join(", ");
        match (self.language_urls.get(language), &self.languages[..]) {
            (Some(url), _) => Ok((url, language)),
            (None, []) => Ok((&self.url, "")),
            (None, all) if all.iter().any(|one| one == language) => Ok((&self.url, language)),
            (None, [only]) if language.is_empty() && self.language_urls.is_empty() => Ok((&self.url, only)),
            _ if language.is_empty() => {
                Err(format!("The text names no language; call the service with one of {}.", taken()))
            }
            _ => Err(format!("The service takes {}, and the text is in {language}.", taken())),
        }
    }

    /// What shapes its answers. Answers on two bases do not belong in one run.
    pub(crate) fn basis(&self) -> String {
        match self.is_transformer() {
            true => crate::db::json(&(self.protocol, &self.parameters, &self.url)),
            false => crate::db::json(&(self.protocol, &self.parameters)),
        }
    }
}
