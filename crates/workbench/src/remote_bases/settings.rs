//! What an administrator says about a remote base.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use crate::routing::{Languages, routing_language};
use crate::services::address::{self, LANGUAGE};
use crate::{Error, Result, ServiceCredentials};

const MOST_CALLS_PER_MINUTE: u32 = 60_000;
const MOST_LANGUAGES: usize = 400;
const SHORT_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RemoteBaseKind {
    Wikidata,
    Wikipedia,
    Dbpedia,
    Reconciliation,
}

impl RemoteBaseKind {
    pub const ALL: [RemoteBaseKind; 4] =
        [Self::Wikidata, Self::Wikipedia, Self::Dbpedia, Self::Reconciliation];

    pub fn name(self) -> &'static str {
        ["wikidata", "wikipedia", "dbpedia", "reconciliation"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Wikidata", "Wikipedia", "DBpedia Lookup", "Reconciliation service"][self as usize]
    }

    /// Empty where there is none.
    pub fn public_address(self) -> &'static str {
        match self {
            Self::Wikidata => "https://www.wikidata.org/w/api.php",
            Self::Wikipedia => "https://{language}.wikipedia.org/w/api.php",
            Self::Dbpedia => "https://lookup.dbpedia.org/api/search",
            Self::Reconciliation => "",
        }
    }

    pub fn is_mediawiki(self) -> bool {
        matches!(self, Self::Wikidata | Self::Wikipedia)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RemoteBaseSettings {
    /// The link picker shows it beside the base's candidates.
    pub name: String,
    pub kind: RemoteBaseKind,
    /// For Wikipedia, `{language}` stands for each of `languages`.
    pub url: String,
    /// The operator's e-mail or web address, sent in the User-Agent. Wikidata and Wikipedia require it.
    #[serde(default)]
    pub contact: String,
    /// For Wikipedia, the editions that may be asked. By default, `en`.
    #[serde(default)]
    pub languages: Vec<String>,
    /// For a reconciliation service, the id of the type to search. By default, any.
    #[serde(default)]
    pub entity_type: String,
    /// From each server: 1 to 60,000, by default 180.
    #[serde(default = "usual_calls_per_minute")]
    pub calls_per_minute: u32,
    /// Never given back. A change that has none keeps those that are stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(write_only)]
    pub credentials: Option<ServiceCredentials>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schema(write_only)]
    pub remove_credentials: bool,
}

fn usual_calls_per_minute() -> u32 {
    RemoteBaseSettings::USUAL_CALLS_PER_MINUTE
}

impl RemoteBaseSettings {
    pub const USUAL_CALLS_PER_MINUTE: u32 = 180;

    pub fn new(name: &str, kind: RemoteBaseKind, url: &str) -> RemoteBaseSettings {
        RemoteBaseSettings {
            name: name.into(),
            kind,
            url: url.into(),
            contact: String::new(),
            languages: Vec::new(),
            entity_type: String::new(),
            calls_per_minute: Self::USUAL_CALLS_PER_MINUTE,
            credentials: None,
            remove_credentials: false,
        }
    }

    pub(super) fn checked(mut self) -> Result<RemoteBaseSettings> {
        self.name = crate::short_text("The name", &self.name, 40)?.into();
        for text in [&mut self.url, &mut self.contact, &mut self.entity_type] {
            *text = text.trim().into();
        }
        self.languages = Languages::parse(&self.languages)?.0;
        if self.kind == RemoteBaseKind::Wikipedia && self.languages.is_empty() {
            self.languages.push("en".into());
        }
        if let Some(objection) = self.objection() {
            return Err(Error::invalid(objection));
        }
        self.origins()?;
        self.credentials.iter().try_for_each(ServiceCredentials::check)?;
        Ok(self)
    }

    fn objection(&self) -> Option<&'static str> {
        let is_plain = |c: char| c.is_alphanumeric() || " -_.".contains(c);
        let has_editions = self.url.contains(LANGUAGE);
        Some(match self.kind {
            _ if !self.name.starts_with(char::is_alphanumeric) || !self.name.chars().all(is_plain) => {
                "The name has letters, digits, spaces and . _ -, and starts with a letter or a digit."
            }
            kind if kind.is_mediawiki() && self.contact.is_empty() => {
                "Wikimedia requires a contact: the e-mail or web address of whoever runs this installation."
            }
            _ if !self.contact.is_empty() && !is_contact(&self.contact) => {
                "The contact is one e-mail or web address, in ASCII, of up to 200 characters."
            }
            _ if !(1..=MOST_CALLS_PER_MINUTE).contains(&self.calls_per_minute) => {
                "A base takes 1 to 60,000 calls a minute."
            }
            _ if self.entity_type.len() > SHORT_BYTES => "The type has up to 200 characters.",
            kind if kind != RemoteBaseKind::Reconciliation && !self.entity_type.is_empty() => {
                "Only a reconciliation service takes a type."
            }
            kind if kind != RemoteBaseKind::Wikipedia && (has_editions || !self.languages.is_empty()) => {
                "Only Wikipedia takes languages, or {language} in its address."
            }
            _ if self.languages.len() > MOST_LANGUAGES => "Wikipedia takes up to 400 languages.",
            _ if self.languages.len() > 1 && !has_editions => {
                "An address without {language} serves one edition, so give one language."
            }
            _ => return None,
        })
    }

    /// Every scheme, host and port that it can be called at.
    pub(super) fn origins(&self) -> Result<BTreeSet<String>> {
        let languages =
            self.languages.iter().map(String::as_str).chain(self.languages.is_empty().then_some(""));
        languages.map(|language| Ok(self.address(language)?.origin().ascii_serialization())).collect()
    }

    pub(super) fn address(&self, language: &str) -> Result<Url> {
        address::parse(&self.url, language)
    }

    /// The language in which a text in this one is asked about; empty where the base has only one. Whoever imports
    /// a document chooses its tag, so only a listed language may become part of an address.
    pub(super) fn language_for(&self, tag: Option<&str>) -> String {
        let own = routing_language(tag);
        match self.kind {
            RemoteBaseKind::Wikidata => {
                Languages::parse(&[own]).ok().and_then(|mut parsed| parsed.0.pop()).unwrap_or("en".into())
            }
            _ => {
                let listed = |wanted: &str| self.languages.iter().find(|language| *language == wanted);
                listed(&own).or(listed("en")).or(self.languages.first()).cloned().unwrap_or_default()
            }
        }
    }

    /// In the form that Wikimedia asks for.
    pub(super) fn user_agent(&self) -> String {
        let contact = if self.contact.is_empty() { String::new() } else { format!(" ({})", self.contact) };
        format!("Goldlens/{}{contact} ureq/3", env!("CARGO_PKG_VERSION"))
    }

    /// Wikimedia counts a client's calls to all of its sites together.
    pub(super) fn is_at_wikimedia(&self) -> bool {
        let is_theirs =
            |host: &str| [".wikidata.org", ".wikipedia.org"].iter().any(|end| host.ends_with(end));
        self.address("en").is_ok_and(|url| url.host_str().is_some_and(is_theirs))
    }
}

fn is_contact(contact: &str) -> bool {
    let fits_header = contact.bytes().all(|byte| byte.is_ascii_graphic() && !b"()\\".contains(&byte));
    let is_mail = contact.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    fits_header && contact.len() <= SHORT_BYTES && (is_mail || address::parse(contact, "").is_ok())
}
