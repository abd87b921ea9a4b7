//! A token-classification model as a service. It is loaded at the first text, and goes with the job.

use std::io;
use std::sync::Arc;

use goldlens_model::{Annotation, Document, DocumentLayer};
use tokio::sync::{OnceCell, oneshot};

use super::fault::{CallFault, Outlook};
use super::{DocumentAnswer, ServiceSettings, label_for};
use crate::routing::routing_language;
use crate::{Recogniser, RunGranularity};

pub(crate) struct Transformer {
    settings: ServiceSettings,
    /// The layer's.
    labels: Vec<String>,
    loaded: OnceCell<Result<Arc<Recogniser>, CallFault>>,
}

impl Transformer {
    pub(super) fn new(settings: ServiceSettings, labels: Vec<String>) -> Transformer {
        Transformer { settings, labels, loaded: OnceCell::new() }
    }

    /// Each document takes a core, and one is left for the people who are working.
    pub(super) fn at_once(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        (self.settings.calls_at_once as usize).min(cores - 1).max(1)
    }

    pub(super) fn check_language(&self, document: &Document) -> Result<(), String> {
        self.settings.serving(&routing_language(document.language.as_deref())).map(drop)
    }

    pub(super) async fn answer(&self, document: &Document, by: RunGranularity) -> DocumentAnswer {
        if let Err(reason) = self.check_language(document) {
            return DocumentAnswer { answer: Err(reason), halt: None };
        }
        let answer = self.annotate(document.clone(), by).await.map_err(|fault| fault.reason);
        let halt = self.load().await.err().map(|fault| fault.reason);
        DocumentAnswer { answer: answer.map(|annotation| DocumentLayer { annotation, covered: None }), halt }
    }

    pub(super) async fn load(&self) -> Result<Arc<Recogniser>, CallFault> {
        let (model, reason) = (self.settings.url.clone(), "The model could not be loaded.");
        let open = move |_: &dyn Fn() -> bool| Recogniser::open(&model, &mut |_, _| ()).map(Arc::new);
        self.loaded.get_or_init(|| aside(reason, open)).await.clone()
    }

    pub(super) async fn annotate(
        &self,
        mut document: Document,
        by: RunGranularity,
    ) -> Result<Annotation, CallFault> {
        let recogniser = self.load().await?;
        let recognise = move |is_wanted: &dyn Fn() -> bool| {
            goldlens_segmenter::segment(&mut document);
            recogniser.recognise(&document, by, is_wanted)
        };
        let mut annotation = aside("The model failed on this text.", recognise).await?;
        for span in &mut annotation.spans {
            let renamed = self.settings.parameters.get(&span.label).unwrap_or(&span.label);
            span.label = label_for(&[renamed.as_str()], &self.labels);
        }
        annotation.spans.retain(|span| !span.label.is_empty());
        Ok(annotation)
    }
}

/// On a thread of its own, since the runtime would wait for a download before it let the server stop. The work can
/// ask whether anyone still waits for it. What went wrong may tell of the server's files, so it is only a detail.
async fn aside<T: Send + 'static>(
    reason: &str,
    work: impl FnOnce(&dyn Fn() -> bool) -> io::Result<T> + Send + 'static,
) -> Result<T, CallFault> {
    let fault = |error: &dyn ToString| CallFault {
        detail: Some(error.to_string()),
        ..CallFault::new(Outlook::Final, reason)
    };
    let (sender, receiver) = oneshot::channel();
    let thread = std::thread::Builder::new().spawn(move || {
        let outcome = work(&|| !sender.is_closed());
        sender.send(outcome).ok();
    });
    thread.map_err(|error| fault(&error))?;
    let outcome = receiver.await.map_err(|_| fault(&"it is not a model that can be run"))?;
    outcome.map_err(|error| fault(&error))
}
