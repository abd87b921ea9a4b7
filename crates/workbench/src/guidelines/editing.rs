//! Writing the guideline's Markdown. An edit names the version that it began from, and is joined with whatever
//! has been published since.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use goldlens_model::{Guideline, Label, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::markdown::{MOST_NESTED, too_deep};
use super::merge::{first_mark, merge};
use super::optional_text;
use super::reading::{COMPARING, present};
use super::versions::{Wording, existing};
use crate::access::Seat;
use crate::db::query;
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// The rules and all the help together.
const MOST_CHARS: usize = 200_000;
const SUMMARY_CHARS: usize = 200;

/// The Markdown of one version.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct GuidelineSource {
    pub version: u32,
    pub text: String,
    /// By label name.
    pub help: BTreeMap<String, String>,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GuidelineEdit {
    /// The version that the edit began from. What others have changed since is kept, and a change to the same
    /// lines gets 409. Without it, what is sent replaces what is there.
    pub base: Option<u32>,
    /// One line for those who are shown the change. By default, it names the parts that changed.
    pub summary: String,
    /// The general rules, in Markdown.
    pub text: Option<String>,
    /// Markdown by label name. An empty text removes that label's help.
    pub help: BTreeMap<String, String>,
}

/// An edit joined with the latest version. Where both changed the same lines, it holds both wordings.
#[derive(Clone, Debug)]
pub struct GuidelineDraft {
    pub source: GuidelineSource,
    /// Without examples.
    pub preview: Guideline,
}

struct Joined {
    seat: Seat,
    schema: Arc<Schema>,
    latest: Wording,
    edited: Wording,
}

impl Workbench {
    pub async fn guideline_source(&self, actor: &Actor, layer: &LayerName) -> Result<GuidelineSource> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        let wording = Wording::at(&mut reader, &seat, &schema, seat.guideline_version).await?;
        Ok(source(&seat, &schema, wording))
    }

    pub async fn preview_guideline(
        &self,
        actor: &Actor,
        layer: &LayerName,
        edit: &GuidelineEdit,
    ) -> Result<GuidelineDraft> {
        let Joined { seat, schema, edited, .. } = self.join_edit(actor, layer, edit).await?;
        off_thread(move || GuidelineDraft {
            preview: present(&schema, &edited, &[]),
            source: source(&seat, &schema, edited),
        })
        .await
    }

    /// Returns the version that holds the edit. One that changes nothing makes no new version.
    pub async fn publish_guideline(
        &self,
        actor: &Actor,
        layer: &LayerName,
        edit: &GuidelineEdit,
    ) -> Result<u32> {
        let summary = optional_text("A summary", &edit.summary, SUMMARY_CHARS)?;
        let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        // Joining takes time, so it is done outside the write lock, and again if someone else came first.
        loop {
            let joined = self.join_edit(actor, layer, edit).await?;
            joined.refuse_rival_wordings()?;
            if joined.edited == joined.latest {
                return Ok(joined.seat.guideline_version);
            }
            let mut tx = self.db.write().await?;
            let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
            if seat.guideline_version != joined.seat.guideline_version {
                continue;
            }
            let summary = if summary.is_empty() { joined.summary() } else { summary };
            let version = self.add_guideline_version(&mut tx, &seat, &summary, Some(&joined.edited)).await?;
            // Whoever writes in the guideline is no newcomer to it.
            tx.stage(query!(
                "INSERT INTO guideline_reader VALUES ($1, $2, $3) ON CONFLICT (layer, account) DO NOTHING",
                seat.layer,
                seat.account,
                version
            ));
            return tx.commit().await.map(|()| version);
        }
    }

    async fn join_edit(&self, actor: &Actor, layer: &LayerName, edit: &GuidelineEdit) -> Result<Joined> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        let base = existing(&seat, edit.base.unwrap_or(seat.guideline_version))?;
        let base = Wording::at(&mut reader, &seat, &schema, base).await?;
        let latest = Wording::at(&mut reader, &seat, &schema, seat.guideline_version).await?;
        drop(reader);
        let edit = edit.clone();
        off_thread(move || {
            let edited = apply(&schema, &edit, &base, &latest)?;
            Ok(Joined { seat, schema, latest, edited })
        })
        .await?
    }
}

fn apply(schema: &Schema, edit: &GuidelineEdit, base: &Wording, latest: &Wording) -> Result<Wording> {
    check_length(edit.text.iter().chain(edit.help.values()))?;
    let deadline = Instant::now() + COMPARING;
    let mut edited = latest.clone();
    if let Some(text) = &edit.text {
        edited.text = merge(&base.text, &tidied(text), &latest.text, deadline);
    }
    for (name, help) in &edit.help {
        let id = label_named(schema, name)?.id;
        edited.help.insert(id, merge(base.help_for(id), &tidied(help), latest.help_for(id), deadline));
    }
    edited.help.retain(|_, help| !help.is_empty());
    check_length([&edited.text].into_iter().chain(edited.help.values()))?;
    let too_deep = parts(schema, &edited).find_map(|(part, markdown)| Some((part, too_deep(markdown)?)));
    match too_deep {
        None => Ok(edited),
        Some((part, line)) => Err(Error::invalid(format!(
            "Line {line} of {part} is nested more than {MOST_NESTED} deep, in lists, quotations or emphasis."
        ))),
    }
}

fn check_length<'a>(texts: impl Iterator<Item = &'a String>) -> Result<()> {
    match texts.map(|text| text.chars().filter(|sign| *sign != '\r').count()).sum() {
        ..=MOST_CHARS => Ok(()),
        length => Err(Error::TooLarge(format!(
            "The rules and the help have {length} characters together, and can have at most {MOST_CHARS}."
        ))),
    }
}

/// A browser sends CRLF, and a saved file may start with a byte order mark. Neither is a change.
fn tidied(markdown: &str) -> String {
    let lines = markdown.replace("\r\n", "\n").replace('\r', "\n");
    lines.trim_start_matches(['\u{feff}', '\n']).trim_end().into()
}

/// A retired label keeps its help, since it may come back.
pub(super) fn label_named<'a>(schema: &'a Schema, name: &str) -> Result<&'a Label> {
    let found = schema.labels.iter().find(|label| label.name == name && label.merged_into.is_none());
    found.ok_or_else(|| {
        let known = schema.label_names().join(", ");
        Error::invalid(format!("The layer has no label \"{name}\"; it has {known}."))
    })
}

/// Each part's name in a message, with its Markdown.
fn parts<'a>(schema: &'a Schema, wording: &'a Wording) -> impl Iterator<Item = (String, &'a str)> {
    let help = schema
        .labels
        .iter()
        .map(|label| (format!("the help for {}", label.name), wording.help_for(label.id)));
    [("the rules".to_owned(), wording.text.as_str())].into_iter().chain(help)
}

fn source(seat: &Seat, schema: &Schema, Wording { text, help }: Wording) -> GuidelineSource {
    let help = help.into_iter().filter_map(|(id, help)| Some((schema.label(id)?.name.clone(), help)));
    GuidelineSource { version: seat.guideline_version, text, help: help.collect() }
}

impl Joined {
    fn refuse_rival_wordings(&self) -> Result<()> {
        let mut parts = parts(&self.schema, &self.edited);
        let Some((part, line)) = parts.find_map(|(part, markdown)| Some((part, first_mark(markdown)?)))
        else {
            return Ok(());
        };
        Err(Error::conflict(format!(
            "Nothing was published: someone else has changed the same passage, at line {line} of {part}. \
             Join your wording with theirs, which is in version {}, and publish again.",
            self.seat.guideline_version
        )))
    }

    fn summary(&self) -> String {
        let both = parts(&self.schema, &self.latest).zip(parts(&self.schema, &self.edited));
        let changed: Vec<String> = both.filter(|(old, new)| old != new).map(|((part, _), _)| part).collect();
        match &changed[..] {
            _ if self.seat.guideline_version == 0 => "The first version".into(),
            [] | [_] | [_, _] => format!("Changed {}", changed.join(" and ")),
            [first, others @ ..] => format!("Changed {first} and {} other parts", others.len()),
        }
    }
}
