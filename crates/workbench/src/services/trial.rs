//! "Try it": one sentence, sent once, for an administrator to see what comes back.

use std::time::Instant;

use goldlens_model::{Document, IndexedText, Span};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::caller::Tries;
use super::protocols::Prompt;
use super::{StoredService, System};
use crate::{Actor, Error, Result, RunGranularity, Workbench};

pub const SAMPLE_SENTENCE: &str = "Oslo is the capital of Norway.";
const SAMPLE_LABELS: [&str; 3] = ["PER", "ORG", "LOC"];
const TEXT_CHARS: usize = 2000;
const SHOWN_CHARS: usize = 4000;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
pub struct TrialText {
    /// Up to 2,000 characters. By default, a sample sentence in English.
    pub text: Option<String>,
    /// By default, English if the service takes it, or else its first.
    pub language: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ServiceTrial {
    pub text: String,
    pub spans: Vec<Span>,
    /// Why there is no answer.
    pub fault: Option<String>,
    /// The start of the reply as it came, or what the connection's fault was.
    pub reply: Option<String>,
    pub milliseconds: u64,
}

impl Workbench {
    pub async fn try_service(&self, actor: &Actor, name: &str, sample: TrialText) -> Result<ServiceTrial> {
        actor.require_admin()?;
        let service = StoredService::named(&mut self.db.read().await?, name).await?;
        let text =
            crate::short_text("The text", sample.text.as_deref().unwrap_or(SAMPLE_SENTENCE), TEXT_CHARS)?;
        let language = sample.language.as_deref().map(goldlens_formats::language_tag).transpose();
        let taken = service.settings.all_languages();
        let usual = taken.iter().find(|language| *language == "en").or(taken.first()).cloned();
        let language = language.map_err(Error::invalid)?.or(usual);

        let mut started = Instant::now();
        let outcome = match System::new(service, SAMPLE_LABELS.map(String::from).into(), 0) {
            System::Remote(remote) => {
                let url = remote.address_for(language.as_deref()).map_err(Error::invalid)?;
                let asked =
                    remote.ask(&url, Prompt { text: text.into(), language, spans: None }, Tries::One).await;
                asked.map(|(answer, reply)| (answer, Some(remote.caller.transport.without_secrets(&reply))))
            }
            System::Local(model) => {
                let sample = Document { text: text.into(), language, ..Document::default() };
                model.check_language(&sample).map_err(Error::invalid)?;
                // Loading is not part of the time to answer. Its fault comes back below.
                model.load().await.ok();
                started = Instant::now();
                model.annotate(sample, RunGranularity::Sentence).await.map(|answer| (answer, None))
            }
        };
        let (mut spans, fault, reply) = match outcome {
            Ok((answer, reply)) => (answer.spans, None, reply),
            Err(fault) => (Vec::new(), Some(fault.reason), fault.detail),
        };
        let (milliseconds, indexed) = (started.elapsed().as_millis() as u64, IndexedText::new(text));
        spans.iter_mut().for_each(|span| span.text = indexed.slice(span.range()).map(String::from));
        let reply = reply.map(|reply| reply.chars().take(SHOWN_CHARS).collect());
        Ok(ServiceTrial { text: text.into(), spans, fault, reply, milliseconds })
    }
}
