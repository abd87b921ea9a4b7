//! Tells the XML and its keys from other files, and chooses the key that goes with each XML file.

use std::sync::Arc;

use crate::fault::excerpt;
use crate::{Fault, Format, ReadOptions, Source};

#[derive(Debug)]
pub(crate) struct KeyChoice {
    pub(super) key: Source,
    /// The names of the keys that it was preferred to.
    pub(super) others: Vec<String>,
}

pub(crate) fn recognise(source: &Source, head: &str) -> Option<Format> {
    let is_xml = head.trim_start().starts_with('<');
    let root = head.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!'])).filter(|_| is_xml);
    if root.is_some_and(|root| root.starts_with("corpus")) {
        let has_ids = head
            .split("<wf ")
            .nth(1)
            .and_then(|rest| rest.split('>').next())
            .is_some_and(|tag| tag.contains("id="));
        let is_wsd = head.contains("<wf")
            || head.contains("<instance")
            || root.is_some_and(|root| root.contains("lang="));
        return is_wsd.then_some(if has_ids { Format::Semeval2015 } else { Format::Wsd });
    }
    let name = source.file_name().to_ascii_lowercase();
    let is_named = name.ends_with(".key") || name.ends_with(".key.txt");
    (!is_xml && (is_named || starts_with_an_id(head))).then_some(Format::Wsd)
}

/// As in `d000.s000.t000 bank%1:17:01::`.
fn starts_with_an_id(head: &str) -> bool {
    let mut cells = head.trim_start().lines().next().unwrap_or_default().split_ascii_whitespace();
    let is_numbered = |part: Option<&str>, letters: &[char]| {
        part.and_then(|part| part.strip_prefix(letters)).is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let mut parts = cells.next().unwrap_or_default().rsplit('.');
    is_numbered(parts.next(), &['t', 'h']) && is_numbered(parts.next(), &['s']) && cells.next().is_some()
}

/// Moves each key out of `files`, to the XML file that it answers.
pub(crate) fn gather(files: &mut Vec<(Source, Option<Format>)>, options: &ReadOptions) -> Result<(), Fault> {
    let (mut texts, mut keys) = (Vec::new(), Vec::new());
    for (at, (source, _)) in
        files.iter().enumerate().filter(|(_, (_, it))| matches!(it, Some(Format::Wsd | Format::Semeval2015)))
    {
        let head = source.head(options.encoding.as_deref()).map_err(|fault| fault.in_file(&source.name))?;
        match head.trim_start().starts_with('<') {
            true => texts.push((at, Vec::new())),
            false => keys.push((at, starts_with_an_id(&head))),
        }
    }
    let mut is_moved = vec![false; files.len()];
    for (at, has_ids) in keys {
        let key = files[at].0.clone();
        let is_alone = texts.len() == 1;
        let fit = |text: &Source| {
            let name = base(text);
            let length = if key.file_name().contains(name) { name.len() } else { 0 };
            (length, text.folder() == key.folder())
        };
        let best = only_best(texts.iter_mut(), |(text, _)| fit(&files[*text].0));
        match best.filter(|(text, _)| is_alone || fit(&files[*text].0) > (0, !key.is_found)) {
            Some((_, own)) => {
                is_moved[at] = true;
                own.push(key);
            }
            None if key.is_found => files[at].1 = Format::of_file(key.file_name()).filter(|_| !has_ids),
            None if !has_ids && options.format.is_none() && Format::of_file(key.file_name()).is_some() => {
                files[at].1 = Format::of_file(key.file_name());
            }
            None => {
                let message = "it holds answers, and no one XML file goes with it; give that file too, and name this one like it";
                return Err(Fault::fatal(None, message).in_file(&key.name));
            }
        }
    }
    for (at, keys) in texts.into_iter().filter(|(_, keys)| options.annotations && !keys.is_empty()) {
        let text = &mut files[at].0;
        text.key = Some(Arc::new(choose(text, keys).map_err(|fault| fault.in_file(&text.name))?));
    }
    let mut moved = is_moved.into_iter();
    files.retain(|_| moved.next() == Some(false));
    Ok(())
}

fn base(text: &Source) -> &str {
    text.stem().strip_suffix(".data").unwrap_or(text.stem())
}

/// The gold key, or else the one that has just the XML file's name.
fn choose(text: &Source, keys: Vec<Source>) -> Result<KeyChoice, Fault> {
    let rank = |key: &&Source| {
        let own = key.file_name().replacen(base(text), "", 1).to_ascii_lowercase();
        let is_plain = own.split('.').all(|part| ["", "gold", "key", "txt"].contains(&part));
        let is_in_gold = key.folder().rsplit('/').take(3).any(|folder| folder.starts_with("gold"));
        (own.contains("gold"), is_plain, is_in_gold)
    };
    let Some(key) = only_best(keys.iter(), rank) else {
        let names = keys.iter().take(5).map(|key| excerpt(key.file_name())).collect::<Vec<_>>().join(", ");
        let remedy = "give the XML file with one of them, or put \"gold\" in the name of one";
        return Err(Fault::fatal(None, format!("several keys go with it ({names}); {remedy}")));
    };
    let others =
        keys.iter().filter(|other| other.name != key.name).map(|other| other.file_name().into()).collect();
    Ok(KeyChoice { key: key.clone(), others })
}

fn only_best<T, R: Ord>(items: impl Iterator<Item = T>, rank: impl Fn(&T) -> R) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_by_cached_key(&rank);
    items.pop().filter(|best| items.last().is_none_or(|next| rank(next) < rank(best)))
}
