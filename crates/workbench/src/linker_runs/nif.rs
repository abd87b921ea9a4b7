//! The linker as GERBIL calls a system: Turtle in, and Turtle out.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use goldlens_formats::{
    Finding, Format, Outcome, ReadOptions, Reading, Record, Source, language_tag, nif_reply,
};
use goldlens_model::{Document, Range};
use tokio::sync::Semaphore;

use super::inputs::unlinked;
use super::order::check_has_links;
use super::{Answerer, LinkerInput, LinkerOrder};
use crate::access::Seat;
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

const LAYER: &str = "entities";
/// In one request.
const MOST_CHARS: usize = 1_000_000;
/// Mentions may nest, so the text's length does not bound theirs.
const MOST_MENTION_CHARS: usize = 4 * MOST_CHARS;
const PROBLEMS_LISTED: usize = 20;

/// Other requests wait, which leaves the processors to annotators.
static TURNS: Semaphore = Semaphore::const_new(2);

impl Workbench {
    /// Links the mentions of each context, after finding them where it has none. `language` is for contexts that
    /// name none. For a judge or a manager, since all the layer's gold is a source.
    pub async fn link_nif(
        &self,
        actor: &Actor,
        layer: &LayerName,
        turtle: Vec<u8>,
        language: Option<&str>,
    ) -> Result<String> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        check_has_links(&*self.schema_of(&mut reader, &seat).await?)?;
        drop(reader);
        let language = language.map(language_tag).transpose().map_err(Error::invalid)?;
        let turtle = String::from_utf8(turtle).map_err(|error| {
            Error::invalid(format!(
                "The body is not UTF-8, from byte {} on.",
                error.utf8_error().valid_up_to()
            ))
        })?;
        let turn = TURNS.acquire().await.map_err(Error::storage)?;
        let mut answerer = self.answerer(&seat, &LinkerOrder::default()).await?;
        let answering = off_thread(move || {
            let _turn = turn;
            let documents = read(turtle)?;
            answerer.clusters = answerer.sources.nil_clusters();
            let answer = |document| answered(&mut answerer, document, &language);
            nif_reply(&documents.into_iter().map(answer).collect::<Result<Vec<_>>>()?).map_err(Error::storage)
        });
        answering.await?
    }

    /// Whose API token the password of HTTP Basic credentials is. The user's name is not looked at.
    pub async fn basic_token_holder(&self, credentials: &str) -> Result<Actor> {
        let decoded = STANDARD.decode(credentials).unwrap_or_default();
        let decoded = String::from_utf8_lossy(&decoded);
        self.token_holder(decoded.split_once(':').unwrap_or_default().1).await
    }
}

fn read(turtle: String) -> Result<Vec<Document>> {
    let options = ReadOptions {
        format: Some(Format::Nif),
        layer: LAYER.into(),
        annotations: true,
        ..ReadOptions::default()
    };
    let reading = Reading::open(vec![Source::in_memory("request", turtle)], &options);
    let records: Vec<Record> = (reading.and_then(|reading| reading.collect())).map_err(|fault| {
        Error::invalid(format!("The body is not a NIF document: {}.", placed(&fault.into())))
    })?;
    let findings = records.iter().flat_map(|record| &record.findings);
    let faults = findings.filter(|finding| finding.outcome == Outcome::SetAside);
    let problems: Vec<String> = faults.take(PROBLEMS_LISTED).map(placed).collect();
    if let Some(first) = problems.first() {
        return Err(Error::Invalid { message: format!("A mention is faulty: {first}."), problems });
    } else if records.is_empty() {
        return Err(Error::invalid("The body has no nif:Context with a nif:isString."));
    }
    let documents: Vec<Document> = records.into_iter().map(|record| record.document).collect();
    let mentions = documents.iter().flat_map(|it| it.layers.values()).flat_map(|it| &it.annotation.spans);
    let chars: usize = documents.iter().map(|document| document.text.chars().count()).sum();
    if chars > MOST_CHARS || mentions.map(|span| span.range().len()).sum::<usize>() > MOST_MENTION_CHARS {
        return Err(Error::TooLarge(format!(
            "A request may have {MOST_CHARS} characters of text, and {MOST_MENTION_CHARS} within its mentions."
        )));
    }
    Ok(documents)
}

fn placed(Finding { line, message, .. }: &Finding) -> String {
    line.map_or_else(|| message.clone(), |line| format!("line {line}: {message}"))
}

fn answered(answerer: &mut Answerer, mut document: Document, language: &Option<String>) -> Result<Document> {
    let given = unlinked(document.layers.remove(LAYER).unwrap_or_default());
    let unmarked = Vec::from_iter(given.annotation.is_empty().then(|| Range::of(&document.text)));
    let asked = Document { language: document.language.clone().or(language.clone()), ..document.clone() };
    let answer = answerer.answer(None, LinkerInput { row: 0, document: asked, given: Ok(given), unmarked });
    document.layers.insert(LAYER.into(), answer.map_err(Error::conflict)?);
    Ok(document)
}
