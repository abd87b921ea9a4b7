//! Searches and look-ups: the calls that each takes, and what is kept of the answers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::RemoteBaseKind::{Dbpedia, Reconciliation, Wikidata, Wikipedia};
use super::line::{Asker, Line};
use super::protocols::{
    BATCH, Batch, Endpoint, Place, dbpedia, place_of, plain_words, reconciliation, wikidata, wikipedia,
};
use super::records::{Known, Match};
use crate::Workbench;
use crate::db::json;
use crate::services::fault::{CallFault, Outlook};

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// What is not there may soon be written.
const EMPTY_LIFETIME: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone)]
pub(super) struct Client {
    pub workbench: Workbench,
    pub line: Arc<Line>,
    pub asker: Asker,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) enum Topic {
    Search,
    Entity,
    TypeName,
    LinkPattern,
}

impl Line {
    /// A hash, so that the cache holds none of a document's words.
    pub fn question(&self, topic: Topic, subject: &str, language: &str) -> String {
        let language = if topic == Topic::Search || self.settings.kind == Wikidata { language } else { "" };
        hex::encode(
            &Sha256::digest(json(&(self.base, self.revision, topic, subject, language)).as_bytes())[..16],
        )
    }
}

/// What an earlier version cached in another shape counts as not cached.
pub(super) fn decoded<T: DeserializeOwned>(answers: Vec<Option<Arc<str>>>) -> Vec<Option<T>> {
    answers.into_iter().map(|answer| serde_json::from_str(&answer?).ok()).collect()
}

impl Client {
    pub async fn search(&self, name: &str, language: &str) -> Result<Vec<Match>, CallFault> {
        let (endpoint, words) = (self.endpoint(language)?, plain_words(name));
        let mut matches = match self.line.settings.kind {
            Wikipedia | Dbpedia if words.is_empty() => Vec::new(),
            Wikidata => {
                let mut found = self.ask(wikidata::search_call(&endpoint, name), wikidata::search).await?;
                if found.is_none() && language != "en" {
                    found = self
                        .ask(wikidata::search_call(&self.endpoint("en")?, name), wikidata::search)
                        .await?;
                }
                self.described(found.unwrap_or_default(), language).await?
            }
            Wikipedia => {
                let mut titles =
                    self.ask(wikipedia::search_call(&endpoint, &words), wikipedia::search).await?;
                if titles.is_empty() {
                    titles =
                        self.ask(wikipedia::completion_call(&endpoint, name), wikipedia::completions).await?;
                }
                // The name may itself be a title, or a redirect such as "Man U".
                let titles = wikipedia::with_ids(language, [name.to_owned()].into_iter().chain(titles));
                self.described(titles, language).await?
            }
            Dbpedia => {
                let name = name.to_owned();
                let read = move |reply: &str| dbpedia::search(reply, &name);
                self.ask(dbpedia::search_call(&endpoint, &words), read).await?
            }
            Reconciliation => {
                let pattern = self.link_pattern(&endpoint).await?;
                let call = reconciliation::search_call(&endpoint, name, &self.line.settings.entity_type);
                self.ask(call, move |reply: &str| reconciliation::search(reply, &pattern)).await?
            }
        };
        let mut seen = HashSet::new();
        matches.retain(|one| seen.insert(one.record.id.clone()));
        if !self.line.settings.kind.is_mediawiki() {
            for one in &matches {
                self.keep_entity(&one.record.id, language, &Known::Found(one.record.clone()));
            }
        }
        self.keep(Topic::Search, name, language, &matches, matches.is_empty());
        Ok(matches)
    }

    /// Asks only about the ids that are not cached. What each batch gives is kept, also if a later one fails.
    pub async fn entities(&self, ids: &[String], language: &str) -> Result<Vec<Known>, CallFault> {
        let mut known = self.cached::<Known>(Topic::Entity, ids, language).await?;
        let mut wanted: BTreeMap<Batch, BTreeMap<String, Vec<usize>>> = BTreeMap::new();
        for (position, id) in ids.iter().enumerate() {
            match place_of(&self.line.settings, id) {
                Place::In(batch, word) if known[position].is_none() => {
                    wanted.entry(batch).or_default().entry(word).or_default().push(position);
                }
                Place::Plain(plain) => known[position] = Some(plain),
                Place::In(..) | Place::OnlySearched => {}
            }
        }
        for (batch, positions) in wanted {
            let words: Vec<String> = positions.keys().cloned().collect();
            for words in words.chunks(BATCH) {
                let mut answers = self.ask_about(&batch, words, language).await?;
                self.name_types(&mut answers, language).await?;
                for (word, answer) in words.iter().zip(answers) {
                    for &position in &positions[word] {
                        self.keep_entity(&ids[position], language, &answer);
                        known[position] = Some(answer.clone());
                    }
                }
            }
        }
        Ok(known.into_iter().map(|known| known.unwrap_or(Known::Foreign)).collect())
    }

    /// `found` is each id with the name by which it was found.
    async fn described(&self, found: Vec<(String, String)>, language: &str) -> Result<Vec<Match>, CallFault> {
        let (ids, names): (Vec<String>, Vec<String>) = found.into_iter().unzip();
        let known = self.entities(&ids, language).await?.into_iter().zip(names);
        Ok(known.filter_map(|(known, by)| Some(Match { record: known.record()?.clone(), by })).collect())
    }

    /// A batch that is too large, or that one id spoils, is halved until the rest is answered.
    async fn ask_about(
        &self,
        batch: &Batch,
        words: &[String],
        language: &str,
    ) -> Result<Vec<Known>, CallFault> {
        let endpoint = self.endpoint(if let Batch::Pages(edition) = batch { edition } else { language })?;
        let (mut parts, mut known) = (vec![words], Vec::new());
        while let Some(words) = parts.pop() {
            let asked = (batch.clone(), words.to_vec(), language.to_owned());
            let read = move |reply: &str| asked.0.read(reply, &asked.1, &asked.2);
            match self.ask(batch.call(&endpoint, words), read).await {
                Ok(Some(answers)) => known.extend(answers),
                Ok(None) if words.len() == 1 => known.push(Known::Missing),
                Err(fault) if words.len() == 1 || fault.outlook != Outlook::Oversized => return Err(fault),
                Ok(None) | Err(_) => {
                    let (first, second) = words.split_at(words.len() / 2);
                    parts.extend([second, first]);
                }
            }
        }
        Ok(known)
    }

    /// Puts words in place of the ids by which Wikidata gives types.
    async fn name_types(&self, known: &mut [Known], language: &str) -> Result<(), CallFault> {
        let types: BTreeSet<String> =
            known.iter().filter_map(Known::record).map(|one| one.kind.clone()).collect();
        let types: Vec<String> = types.into_iter().filter(|kind| !kind.is_empty()).collect();
        let cached = self.cached::<String>(Topic::TypeName, &types, language).await?;
        let (mut names, mut unnamed) = (BTreeMap::new(), Vec::new());
        for (id, name) in types.into_iter().zip(cached) {
            match name {
                Some(name) => names.extend([(id, name)]),
                None => unnamed.push(id),
            }
        }
        if !unnamed.is_empty() {
            let labels = self.ask_about(&Batch::Labels, &unnamed, language).await?;
            for (id, label) in unnamed.into_iter().zip(labels) {
                let name = label.record().map(|label| label.name.clone()).unwrap_or_default();
                self.keep(Topic::TypeName, &id, language, &name, name.is_empty());
                names.insert(id, name);
            }
        }
        for record in known.iter_mut().filter_map(Known::record_mut) {
            record.kind = names.get(&record.kind).cloned().unwrap_or_default();
        }
        Ok(())
    }

    async fn link_pattern(&self, endpoint: &Endpoint) -> Result<String, CallFault> {
        if let Some(pattern) = self.cached(Topic::LinkPattern, &[String::new()], "").await?.pop().flatten() {
            return Ok(pattern);
        }
        let pattern = self.ask(reconciliation::manifest_call(endpoint), reconciliation::link_pattern).await?;
        self.keep(Topic::LinkPattern, "", "", &pattern, pattern.is_empty());
        Ok(pattern)
    }

    fn endpoint(&self, language: &str) -> crate::Result<Endpoint> {
        let url = self.line.settings.address(language)?;
        Ok(Endpoint { url, language: language.into(), is_background: self.is_job() })
    }

    async fn cached<T: DeserializeOwned>(
        &self,
        topic: Topic,
        subjects: &[String],
        language: &str,
    ) -> crate::Result<Vec<Option<T>>> {
        let questions: Vec<String> =
            subjects.iter().map(|one| self.line.question(topic, one, language)).collect();
        Ok(decoded(match self.asker {
            Asker::Trial => vec![None; questions.len()],
            _ => self.workbench.cached_replies(&questions).await?,
        }))
    }

    /// Also under the entity's own id, which is the one that will be submitted.
    fn keep_entity(&self, id: &str, language: &str, known: &Known) {
        self.keep(Topic::Entity, id, language, known, known.record().is_none());
        if let Some(record) = known.record().filter(|record| record.id != id) {
            self.keep(Topic::Entity, &record.id, language, &Known::Found(record.clone()), false);
        }
    }

    fn keep(&self, topic: Topic, subject: &str, language: &str, answer: &impl Serialize, is_empty: bool) {
        let lifetime = if is_empty { EMPTY_LIFETIME } else { LIFETIME };
        self.workbench.keep_reply(self.line.question(topic, subject, language), json(answer), lifetime);
    }
}
