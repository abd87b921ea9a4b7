//! "Try it": one search, past the cache, for an administrator to see what comes back.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::client::Client;
use super::line::Asker;
use super::records::{Match, NAME_CHARS, one_line};
use super::registry::StoredBase;
use crate::{Actor, Error, Result, Workbench};

pub const SAMPLE_ENTITY_NAME: &str = "Oslo";
const SHOWN_CHARS: usize = 4000;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
pub struct RemoteTrialQuery {
    /// The name to search for. By default, Oslo.
    pub words: Option<String>,
    /// By default, English if the base takes it, or else its first.
    pub language: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RemoteTrial {
    pub entities: Vec<RemoteTrialEntity>,
    /// Why there is no answer.
    pub fault: Option<String>,
    /// With a fault, the start of the reply as it came, or what the connection's fault was.
    pub reply: Option<String>,
    pub milliseconds: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RemoteTrialEntity {
    pub link: String,
    pub name: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: String,
}

impl Workbench {
    pub async fn try_remote_base(
        &self,
        actor: &Actor,
        name: &str,
        query: RemoteTrialQuery,
    ) -> Result<RemoteTrial> {
        actor.require_admin()?;
        let line = self.remotes.line(StoredBase::named(&mut self.db.read().await?, name).await?);
        let words = one_line(query.words.as_deref().unwrap_or(SAMPLE_ENTITY_NAME), NAME_CHARS + 1);
        let words = crate::short_text("The name to search for", &words, NAME_CHARS)?;
        let tag = query.language.as_deref().map(goldlens_formats::language_tag).transpose();
        let language = line.settings.language_for(tag.map_err(Error::invalid)?.as_deref());
        let (client, started) =
            (Client { workbench: self.clone(), line, asker: Asker::Trial }, Instant::now());
        let (matches, fault, reply) = match client.search(words, &language).await {
            Ok(matches) => (matches, None, None),
            Err(fault) => (Vec::new(), Some(fault.reason), fault.detail),
        };
        let entities = matches.into_iter().map(|Match { record, .. }| RemoteTrialEntity {
            link: record.id,
            name: record.name,
            description: record.description,
            kind: record.kind,
        });
        Ok(RemoteTrial {
            entities: entities.collect(),
            fault,
            reply: reply.map(|reply| reply.chars().take(SHOWN_CHARS).collect()),
            milliseconds: started.elapsed().as_millis() as u64,
        })
    }
}
