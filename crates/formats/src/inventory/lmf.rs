//! WordNet-LMF 1.0 to 1.3. Entries come before the synsets that hold their glosses, so both are read first.

use std::collections::HashMap;

use goldlens_model::Sense;

use super::entries::{Entries, MOST_SENSES, too_large};
use crate::fault::excerpt;
use crate::xml::{Node, Xml};
use crate::{Fault, FindingKind, Outcome, Source};

struct Listed {
    line: u64,
    lemma: String,
    pos: &'static str,
    synset: String,
    sense: Sense,
}

/// Whose definitions and examples come next.
enum Within {
    Sense,
    Synset(String),
    Nothing,
}

pub(super) fn read(file: &Source, encoding: Option<&str>, entries: &mut Entries) -> Result<(), Fault> {
    let mut xml = Xml::new(file.open()?, encoding)?;
    let (mut listed, mut synsets) = (Vec::<Listed>::new(), HashMap::<String, Sense>::new());
    let (mut lemma, mut pos, mut within, mut has_extension) = (String::new(), "", Within::Nothing, false);
    loop {
        let tag = match xml.next()? {
            Node::Open(tag) => tag,
            Node::End => break,
            _ => continue,
        };
        match tag.name() {
            root if tag.depth == 1 && root != "LexicalResource" => {
                let remedy = "give WordNet-LMF, which starts with LexicalResource, or a table";
                return Err(Fault::fatal(
                    tag.line,
                    format!("the XML starts with {}; {remedy}", excerpt(root)),
                ));
            }
            "LexicalEntry" => (lemma, pos, within) = (String::new(), "", Within::Nothing),
            "Lemma" => {
                let [form, letter] = tag.values(["writtenForm", "partOfSpeech"])?;
                // A lemma that is too long is set aside, so its senses need no whole copy.
                (lemma, pos) = (form[..form.floor_char_boundary(1024)].into(), part_of_speech(&letter));
            }
            "Sense" => {
                let [id, synset, identifier] = tag.values(["id", "synset", "identifier"])?;
                let key = Some(identifier.trim()).filter(|key| key.contains('%')).map(String::from);
                let id = key.or_else(|| sense_key(&lemma, &id)).unwrap_or_else(|| id.trim().into());
                let sense = Sense { id, ..Sense::default() };
                listed.push(Listed {
                    line: tag.line,
                    lemma: lemma.clone(),
                    pos,
                    synset: synset.into(),
                    sense,
                });
                within = Within::Sense;
            }
            "Synset" => within = tag.values(["id"]).map(|[id]| Within::Synset(id.into()))?,
            name @ ("Definition" | "Example") => {
                let (is_gloss, mut prose) = (name == "Definition", String::new());
                xml.content(&mut prose)?;
                let sense = match &within {
                    Within::Sense => listed.last_mut().map(|last| &mut last.sense),
                    Within::Synset(id) => Some(synsets.entry(id.clone()).or_default()),
                    Within::Nothing => None,
                };
                sense.into_iter().for_each(|sense| describe(sense, is_gloss, &prose));
            }
            "ExternalLexicalEntry" | "ExternalSynset" => {
                if !std::mem::replace(&mut has_extension, true) {
                    let message = "what an extension adds to another lexicon's entries is not read; merge the two first";
                    entries.note(FindingKind::NotRead, Outcome::Kept, tag.line, tag.name(), message);
                }
                xml.content(&mut String::new())?;
            }
            _ => {}
        }
        if listed.len().max(synsets.len()) > MOST_SENSES {
            return Err(too_large(xml.line()));
        }
    }
    for Listed { line, lemma, pos, synset, mut sense } in listed {
        if let Some(synset) = synsets.get(&synset) {
            sense.gloss.clone_from(&synset.gloss);
            sense.examples.extend_from_slice(&synset.examples);
        }
        entries.add(line, &lemma, pos, sense)?;
    }
    Ok(())
}

fn describe(sense: &mut Sense, is_gloss: bool, prose: &str) {
    let prose = prose.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    match is_gloss {
        _ if prose.is_empty() => {}
        true if sense.gloss.is_empty() => sense.gloss = prose,
        true => sense.gloss.extend(["; ", &prose]),
        false => sense.examples.push(prose),
    }
}

fn part_of_speech(letter: &str) -> &'static str {
    match letter {
        "n" => "NOUN",
        "v" => "VERB",
        "a" | "s" => "ADJ",
        "r" => "ADV",
        "p" => "ADP",
        "c" => "CCONJ",
        _ => "",
    }
}

/// Open English WordNet spells `bank%1:17:01::` as `oewn-bank__1.17.01..`. Its editions escape a lemma in different
/// ways, so the lemma is taken from the entry.
fn sense_key(lemma: &str, id: &str) -> Option<String> {
    let (kind, rest) = id.rsplit_once("__")?.1.split_once('.')?;
    let (file, rest) = rest.split_once('.')?;
    let (number, rest) = rest.split_once('.')?;
    let (head, head_number) = rest.rsplit_once('.')?;
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    let escapes = [("-sp-", "_"), ("-apos-", "'"), ("-ap-", "'"), ("--", "-")];
    let head = escapes.iter().fold(head.to_owned(), |head, (escape, letter)| head.replace(escape, letter));
    let lemma = lemma.trim().to_lowercase().replace(' ', "_");
    [kind, file, number]
        .into_iter()
        .all(is_number)
        .then(|| format!("{lemma}%{kind}:{file}:{number}:{head}:{head_number}"))
}
