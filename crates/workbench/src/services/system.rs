//! A registered service at work: it annotates texts, and is watched for signs that it is down.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Range};
use tokio::sync::Mutex;
use url::Url;

use super::caller::{Caller, LONGEST_REST, Tries};
use super::fault::{CallFault, Outlook};
use super::protocols::{Dialogue, Prompt, Wire};
use super::transformer::Transformer;
use super::{SAMPLE_SENTENCE, ServiceProtocol, ServiceSettings, StoredService};
use crate::export::JoinedUnits;
use crate::routing::routing_language;
use crate::{RunAnswer, RunGranularity};

/// After this many documents have failed in a row, the sample sentence shows whether any text would.
const SUSPICIOUS: u32 = 3;

pub(crate) enum System {
    Remote(Box<Remote>),
    Local(Box<Transformer>),
}

pub(crate) struct Remote {
    settings: ServiceSettings,
    pub(super) caller: Caller,
    dialogue: Arc<Dialogue>,
    opened: Mutex<HashSet<Url>>,
    failed_in_a_row: AtomicU32,
}

pub(crate) struct DocumentAnswer {
    pub answer: RunAnswer,
    /// Why there is no use in going on.
    pub halt: Option<String>,
}

impl System {
    /// `number` tells this use of the service from others.
    pub fn new(
        StoredService { settings, credentials, .. }: StoredService,
        labels: Vec<String>,
        number: i64,
    ) -> System {
        let protocol = match settings.protocol {
            ServiceProtocol::Nif => Wire::Nif,
            ServiceProtocol::Spotlight => Wire::Spotlight,
            ServiceProtocol::LabelStudio => Wire::LabelStudio,
            ServiceProtocol::Transformer => return System::Local(Transformer::new(settings, labels).into()),
        };
        let timeout = Duration::from_secs(settings.timeout_seconds.into());
        System::Remote(Box::new(Remote {
            caller: Caller::new(timeout, settings.calls_at_once as usize, credentials),
            dialogue: Arc::new(Dialogue {
                protocol,
                parameters: settings.parameters.clone(),
                labels,
                number,
            }),
            settings,
            opened: Mutex::default(),
            failed_in_a_row: AtomicU32::new(0),
        }))
    }

    pub fn at_once(&self) -> usize {
        match self {
            System::Remote(remote) => remote.at_once(),
            System::Local(model) => model.at_once(),
        }
    }

    pub async fn annotate(&self, document: &Document, by: RunGranularity) -> DocumentAnswer {
        match self {
            System::Remote(remote) => remote.annotate(document, by).await,
            System::Local(model) => model.answer(document, by).await,
        }
    }
}

impl Remote {
    fn at_once(&self) -> usize {
        self.settings.calls_at_once as usize
    }

    pub(super) fn address_for(&self, language: Option<&str>) -> Result<Url, String> {
        self.settings.address_for(&routing_language(language))
    }

    /// If the document has a layer, its spans are sent to be linked.
    async fn annotate(&self, document: &Document, by: RunGranularity) -> DocumentAnswer {
        let url = match self.address_for(document.language.as_deref()) {
            Ok(url) => url,
            Err(reason) => return DocumentAnswer { answer: Err(reason), halt: None },
        };
        match self.ask_in_pieces(&url, document, by).await {
            Ok(annotation) => {
                let covered = document.layers.values().next().and_then(|gold| gold.covered.clone());
                DocumentAnswer { answer: Ok(DocumentLayer { annotation, covered }), halt: None }
            }
            Err((place, fault)) => {
                let halt = self.reason_to_halt(&url, document, &fault).await;
                DocumentAnswer { answer: Err(format!("{place}{}", fault.reason)), halt }
            }
        }
    }

    async fn ask_in_pieces(
        &self,
        url: &Url,
        document: &Document,
        by: RunGranularity,
    ) -> Result<Annotation, (String, CallFault)> {
        let mut waiting = pieces(document, by).into_iter();
        let (mut asked, mut answers) = (FuturesUnordered::new(), Vec::new());
        loop {
            for (number, range, prompt) in waiting.by_ref().take(self.at_once() - asked.len()) {
                asked.push(async move { (number, range, self.ask(url, prompt, Tries::Several).await) });
            }
            let Some((number, range, answer)) = asked.next().await else { break };
            let place =
                if by == RunGranularity::Sentence { format!("Sentence {number}: ") } else { String::new() };
            let (mut annotation, _) = answer.map_err(|fault| (place, fault))?;
            self.failed_in_a_row.store(0, Ordering::Relaxed);
            annotation.shift(range.start);
            answers.push((range, annotation));
        }
        answers.sort_by_key(|(range, _)| range.start);
        let mut joined = JoinedUnits::default();
        answers.into_iter().for_each(|(range, annotation)| joined.add(range, annotation));
        Ok(joined.finish().1)
    }

    /// The answer, and the reply that it was read from.
    pub(super) async fn ask(
        &self,
        url: &Url,
        prompt: Prompt,
        tries: Tries,
    ) -> Result<(Annotation, String), CallFault> {
        self.open(url, tries).await?;
        let reply = self.caller.send(self.dialogue.call(url, &prompt), tries).await?;
        let (dialogue, transport, url) = (self.dialogue.clone(), self.caller.transport.clone(), url.clone());
        let reading = tokio::task::spawn_blocking(move || match dialogue.read(&prompt, &reply) {
            Ok(annotation) => Ok((annotation, reply)),
            Err(reason) => Err(CallFault {
                reason: transport.for_managers(&url, &reason).replace(char::is_control, " "),
                detail: Some(transport.without_secrets(&reply)),
                outlook: Outlook::Final,
            }),
        });
        reading.await.unwrap_or_else(|_| Err(CallFault::new(Outlook::Final, "The reply could not be read.")))
    }

    async fn open(&self, url: &Url, tries: Tries) -> Result<(), CallFault> {
        let mut opened = self.opened.lock().await;
        if !opened.contains(url)
            && let Some(call) = self.dialogue.opening(url)
        {
            self.caller.send(call, tries).await?;
            opened.insert(url.clone());
        }
        Ok(())
    }

    async fn reason_to_halt(&self, url: &Url, document: &Document, fault: &CallFault) -> Option<String> {
        if matches!(fault.outlook, Outlook::Busy(Some(rest)) if rest > LONGEST_REST) {
            let minutes = LONGEST_REST.as_secs() / 60;
            return Some(format!("The service asks to be left alone for more than {minutes} minutes."));
        } else if self.failed_in_a_row.fetch_add(1, Ordering::Relaxed) + 1 < SUSPICIOUS {
            return None;
        }
        let first_word = Range::of(SAMPLE_SENTENCE.split(' ').next().unwrap_or_default());
        let spans = (!document.layers.is_empty()).then(|| vec![first_word]);
        let sample = Prompt { text: SAMPLE_SENTENCE.into(), language: document.language.clone(), spans };
        let fault = self.ask(url, sample, Tries::One).await.err();
        self.failed_in_a_row.store(0, Ordering::Relaxed);
        fault.map(|fault| {
            format!("{SUSPICIOUS} documents failed in a row, and so did a sample sentence. {}", fault.reason)
        })
    }
}

/// What is sent of a document: each piece's number, place and prompt.
fn pieces(document: &Document, by: RunGranularity) -> Vec<(usize, Range, Prompt)> {
    let text = IndexedText::new(&document.text);
    let mut given: Option<Vec<Range>> = document
        .layers
        .values()
        .next()
        .map(|gold| gold.annotation.spans.iter().map(|span| span.range()).collect());
    if let Some(given) = &mut given {
        given.retain(|range| !range.is_empty());
        given.sort_by_key(|range| range.reading_order());
        given.dedup();
    }
    let mut ranges = vec![(1, text.range())];
    if by == RunGranularity::Sentence && !document.sentences.is_empty() {
        ranges =
            whole_around((1..).zip(document.sentences.iter().copied()), given.as_deref().unwrap_or_default());
    }
    let piece = |(number, range): (usize, Range)| {
        let spans = given.as_ref().map(|given| {
            let from = |offset| given.partition_point(|span| span.start < offset);
            given[from(range.start)..from(range.end)].iter().map(|span| span.shifted(-range.start)).collect()
        });
        let words = text.slice(range).filter(|words| !words.trim().is_empty())?;
        let prompt = Prompt { text: words.into(), language: document.language.clone(), spans };
        (!prompt.spans.as_ref().is_some_and(Vec::is_empty)).then_some((number, range, prompt))
    };
    ranges.into_iter().filter_map(piece).collect()
}

/// The sentences, with those joined that one of the ordered `spans` runs across.
fn whole_around(sentences: impl Iterator<Item = (usize, Range)>, spans: &[Range]) -> Vec<(usize, Range)> {
    let (mut joined, mut spans): (Vec<(usize, Range)>, _) = (Vec::new(), spans.iter().peekable());
    for (number, mut sentence) in sentences {
        let end = sentence.end;
        while let Some(span) = spans.next_if(|span| span.start < end) {
            sentence = sentence.union(*span);
        }
        match joined.last_mut() {
            Some((_, last)) if last.end > sentence.start => *last = last.union(sentence),
            _ => joined.push((number, sentence)),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use goldlens_model::Span;

    use super::*;

    #[test]
    fn a_given_span_is_never_cut_and_a_sentence_without_one_is_not_sent() {
        let spans = [Range::new(3, 10), Range::new(22, 26)].map(|range| Span::new(range, "LOC"));
        let gold = DocumentLayer { annotation: Annotation::of_spans(spans.into()), covered: None };
        let document = Document {
            text: "In St. Ives. It rains. Oslo too.".into(),
            sentences: [(0, 6), (7, 12), (13, 22), (23, 32)]
                .map(|(start, end)| Range::new(start, end))
                .into(),
            layers: [("entities".into(), gold)].into(),
            ..Document::default()
        };
        let sent = pieces(&document, RunGranularity::Sentence);
        let sent: Vec<_> =
            sent.iter().map(|(number, _, prompt)| (*number, &*prompt.text, prompt.spans.clone())).collect();
        let only = |start, end| Some(vec![Range::new(start, end)]);
        assert_eq!(sent, [(1, "In St. Ives.", only(3, 10)), (4, " Oslo too.", only(0, 4))]);
    }
}
