//! The comments of a sentence: what they say of the document, and how they follow a change.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use goldlens_model::{Document, IndexedText, Offset};
use serde_json::Value;

use super::escapes::{cell, escaped, steady_json};
use super::kept::TEXT;
use super::spacing::{self, PARAGRAPH_BREAK};
use super::table::Table;
use crate::iob::{DETAILS, Details};
use crate::losses::Losses;

pub const ENTITY_FIELDS: &str = "global.Entity";
/// Names layers in which a sentence was annotated, where nothing else shows it.
pub const ANNOTATED: &str = "goldlens.annotated";
/// Names layers of the document in which a sentence was not.
pub const UNANNOTATED: &str = "goldlens.unannotated";
const META: &str = "meta::";

#[inline]
fn body(comment: &str) -> &str {
    let body = comment.strip_prefix('#').unwrap_or_default();
    // Each comment is asked many times, and nearly all have one space.
    match body.as_bytes() {
        [b' ', b'!'..=b'~', ..] => &body[1..],
        _ => body.trim_start(),
    }
}

/// The value of `# key = value`.
#[inline]
pub fn value_of<'c>(comment: &'c str, key: &str) -> Option<&'c str> {
    Some(body(comment).strip_prefix(key)?.trim_start().strip_prefix('=')?.trim())
}

#[inline]
fn is_mark(comment: &str, mark: &str) -> bool {
    body(comment).strip_prefix(mark).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '=']))
}

pub fn is_newdoc(comment: &str) -> bool {
    is_mark(comment, "newdoc") || is_mark(comment, "newdoc_id")
}

pub fn is_newpar(comment: &str) -> bool {
    is_mark(comment, "newpar")
}

fn id_in(comment: &str) -> Option<&str> {
    Some(comment.split_once('=').filter(|_| is_newdoc(comment))?.1.trim()).filter(|id| !id.is_empty())
}

fn meta_in(comment: &str) -> Option<(&str, &str)> {
    body(comment).strip_prefix(META)?.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
}

pub fn is_of_document(comment: &str) -> bool {
    is_newdoc(comment)
        || meta_in(comment).is_some()
        || [ENTITY_FIELDS, DETAILS].iter().any(|it| is_mark(comment, it))
}

/// A document without its text, from the comments of its first sentence.
pub fn read_heading(comments: &[Cow<str>]) -> Document {
    let details = comments.iter().find_map(|comment| serde_json::from_str(value_of(comment, DETAILS)?).ok());
    let Details { id, language, partition, mut meta } = details.unwrap_or_default();
    for (key, value) in comments.iter().filter_map(|comment| meta_in(comment)) {
        meta.entry(key).or_insert_with(|| value.into());
    }
    let id = id.or_else(|| comments.iter().find_map(|comment| id_in(comment)).map(String::from));
    Document { id: id.unwrap_or_default(), language, partition, meta, ..Document::default() }
}

/// Makes the first sentence's comments tell of the document. `must_open` asks for a `newdoc` where none was kept.
pub fn write_heading(
    comments: &mut Vec<Cow<str>>,
    document: &Document,
    is_kept: bool,
    must_open: bool,
    losses: &mut Losses,
) {
    let (old, id) = (read_heading(comments), cell(&document.id, " "));
    let newdoc = comments.iter().position(|comment| is_newdoc(comment));
    let is_renamed = !old.id.is_empty() && old.id != document.id;
    if is_renamed || (newdoc.is_none() && must_open) {
        newdoc.into_iter().for_each(|at| _ = comments.remove(at));
        comments.insert(newdoc.unwrap_or(0), format!("# newdoc id = {id}").into());
    }
    let has_details = comments.iter().any(|comment| is_mark(comment, DETAILS));
    let is_placed = (&old.language, &old.partition) == (&document.language, &document.partition);
    // A file that is written back gains no comment for what its import was told.
    let stays_silent = is_kept && !has_details;
    losses.add(
        "leaves out the language or partition of a document that came as CoNLL-U",
        usize::from(stays_silent && !is_placed),
    );
    if is_kept && old.meta == document.meta && !is_renamed && (stays_silent || is_placed) {
        return;
    }
    let still_holds = |(key, _): (&str, &str)| old.meta.get(key) == document.meta.get(key);
    comments.retain(|comment| meta_in(comment).is_none_or(still_holds) && !is_mark(comment, DETAILS));
    let told: HashSet<String> =
        comments.iter().filter_map(|comment| Some(meta_in(comment)?.0.into())).collect();
    let mut details = Details { id: (id != document.id).then(|| document.id.clone()), ..Details::default() };
    if !stays_silent {
        (details.language, details.partition) = (document.language.clone(), document.partition.clone());
    }
    let mut added = Vec::new();
    for (key, value) in document.meta.iter().filter(|(key, _)| !told.contains(*key)) {
        match value {
            Value::String(text)
                if cell(text, " ") == *text && cell(key, " ") == *key && !key.contains('=') =>
            {
                added.push(format!("# {META}{key} = {text}"));
            }
            _ => _ = details.meta.insert(key.clone(), value.clone()),
        }
    }
    if details != Details::default() {
        added.push(format!(
            "# {DETAILS} = {}",
            steady_json(serde_json::to_string(&details).unwrap_or_default())
        ));
    }
    let at = comments.iter().take_while(|comment| is_of_document(comment)).count();
    comments.splice(at..at, added.into_iter().map(Cow::Owned));
}

/// A sentence says each thing once. Translations run on, and of other values that differ the first stands.
fn join<'c, 'a: 'c>(
    comments: &mut Vec<Cow<'a, str>>,
    later: impl Iterator<Item = &'c Cow<'a, str>>,
    losses: &mut Losses,
) {
    fn parts(comment: &str) -> (&str, &str) {
        let pair = body(comment).split_once('=').filter(|(key, _)| !key.starts_with("goldlens."));
        pair.map_or((comment, ""), |(key, value)| (key.trim(), value.trim()))
    }
    let earlier: HashMap<String, usize> =
        comments.iter().enumerate().map(|(at, comment)| (parts(comment).0.into(), at)).collect();
    for comment in later {
        let (key, value) = parts(comment);
        match earlier.get(key).map(|&at| &mut comments[at]) {
            None => comments.push(comment.clone()),
            Some(first) if key.starts_with("text_") || key == "translit" => {
                first.to_mut().extend([" ", value])
            }
            Some(first) => losses.add(
                "leaves out a comment in which a joined sentence differs from the first",
                usize::from(parts(first).1 != value),
            ),
        }
    }
}

/// Gives each sentence the comments of the kept ones that start in it. One that is new or changed also gets its id,
/// its text and its spacing; with `completes`, so does every other.
pub fn write<'a>(
    table: &mut Table<'a>,
    kept: &Table<'a>,
    text: &IndexedText,
    id: &str,
    completes: bool,
    losses: &mut Losses,
) {
    let (id, mut olds) = (escaped(id, "/"), kept.sentences.iter().peekable());
    let gap = |start: Offset, end: Offset| text.slice((start, end).into()).unwrap_or_default();
    for at in 0..table.sentences.len() {
        let range = table.sentences[at].range;
        let next = table.sentences.get(at + 1).map(|next| next.range.start);
        let mut comments: Vec<Cow<str>> = Vec::new();
        let mut is_later = false;
        while let Some(old) = olds.next_if(|old| next.is_none_or(|next| old.range.start < next)) {
            let is_single = |it: &str| {
                is_newpar(it) || ["sent_id", "text", "parallel_id"].iter().any(|key| is_mark(it, key))
            };
            let own = old.comments.iter().filter(|comment| !is_later || !is_single(comment));
            join(&mut comments, own, losses);
            // The sentence that opened a paragraph may now start earlier, even inside a word.
            comments.retain(|comment| is_later || old.range.start == range.start || !is_newpar(comment));
            is_later = true;
        }
        if table.sentences[at].origin.is_none() || completes {
            let before = at.checked_sub(1).map(|before| table.sentences[before].range.end);
            let breaks = |start, end| {
                kept.rows.is_empty() && gap(start, end).replace('\r', "").contains(PARAGRAPH_BREAK)
            };
            if before.is_some_and(|before| breaks(before, range.start)) {
                comments.push("# newpar".into());
            }
            let next =
                next.map(|next| (next, breaks(range.end, next) || gap(range.end, next) == PARAGRAPH_BREAK));
            let told = spacing::tell(text, &mut table.rows[table.sentences[at].rows.clone()], at == 0, next);
            if !comments.iter().any(|comment| is_mark(comment, "sent_id")) {
                // Among kept ids, a number could be taken.
                let own = if kept.rows.is_empty() || completes {
                    format!("-{}", at + 1)
                } else {
                    format!("@{}", range.start)
                };
                comments.push(format!("# sent_id = {id}{own}").into());
            }
            let place = comments.iter().position(|comment| value_of(comment, "text").is_some());
            let place = place.map_or(comments.len()..comments.len(), |place| place..place + 1);
            comments.splice(place, [format!("{TEXT}{told}").into()]);
        }
        table.sentences[at].comments = comments;
    }
}
