//! Gathers senses by lemma and part of speech, within the limits of an inventory.

use std::collections::HashMap;

use goldlens_model::vocabulary::NOT_IN_INVENTORY;
use goldlens_model::{Entry, Sense};

use crate::fault::excerpt;
use crate::{Fault, Finding, FindingKind, Outcome};

pub(super) const MOST_SENSES: usize = 2_000_000;
const SENSES_OF_ENTRY: usize = 1000;
/// Of a lemma, a part of speech or an id.
const NAME_BYTES: usize = 512;
/// Of a gloss or an example.
const PROSE_BYTES: usize = 4000;
const EXAMPLES: usize = 20;
/// Of everything. Senses that share a synset each have a copy of its gloss.
const ALL_BYTES: usize = 1 << 30;
const FINDINGS: usize = 1000;

#[derive(Default)]
pub(super) struct Entries {
    /// The one that is being read.
    pub file: String,
    entries: Vec<Entry>,
    places: HashMap<(String, String), usize>,
    senses: usize,
    bytes: usize,
    findings: Vec<Finding>,
    untold: usize,
    has_cut: bool,
}

impl Entries {
    /// A sense that comes again adds its examples.
    pub fn add(&mut self, line: u64, lemma: &str, pos: &str, mut sense: Sense) -> Result<(), Fault> {
        let (lemma, pos) = (lemma.trim(), universal(pos.trim()));
        if let Some((value, message)) = flaw(lemma, pos, &sense.id) {
            self.set_aside(line, value, &message);
            return Ok(());
        }
        self.senses += 1;
        self.bytes += sense.gloss.len() + sense.examples.iter().map(String::len).sum::<usize>();
        if self.senses > MOST_SENSES || self.bytes > ALL_BYTES {
            return Err(too_large(line));
        }
        let place = *self.places.entry((lemma.into(), pos.into())).or_insert_with(|| {
            self.entries.push(Entry { lemma: lemma.into(), pos: pos.into(), senses: Vec::new() });
            self.entries.len() - 1
        });
        let senses = &mut self.entries[place].senses;
        let at = senses.iter().position(|known| known.id == sense.id).unwrap_or(senses.len());
        let is_cut = match senses.get_mut(at) {
            None if at == SENSES_OF_ENTRY => {
                let message =
                    format!("{} has more than {SENSES_OF_ENTRY} senses; keep fewer", excerpt(lemma));
                self.set_aside(line, &sense.id, &message);
                return Ok(());
            }
            None => {
                let is_cut = shorten(&mut sense);
                senses.push(sense);
                is_cut
            }
            Some(known) => {
                let is_cut = shorten(&mut sense);
                if known.gloss.is_empty() {
                    known.gloss = sense.gloss;
                } else if !sense.gloss.is_empty() && sense.gloss != known.gloss {
                    let (lemma, id) = (excerpt(lemma), excerpt(&sense.id));
                    let message = format!(
                        "{lemma} has the sense {id} already, with another gloss; give each its own id"
                    );
                    self.note(FindingKind::DuplicateId, Outcome::SetAside, line, &sense.id, &message);
                    return Ok(());
                }
                sense.examples.retain(|example| !known.examples.contains(example));
                known.examples.extend(sense.examples);
                shorten(known) || is_cut
            }
        };
        if is_cut && !std::mem::replace(&mut self.has_cut, true) {
            let message = format!(
                "a sense of {} has more than {EXAMPLES} examples, or a gloss or an example of more than {PROSE_BYTES} \
                 bytes; cut short, as is any other such sense",
                excerpt(lemma)
            );
            self.note(FindingKind::NotRead, Outcome::Kept, line, lemma, &message);
        }
        Ok(())
    }

    pub fn set_aside(&mut self, line: u64, value: &str, message: &str) {
        self.note(FindingKind::Unreadable, Outcome::SetAside, line, value, message);
    }

    pub fn note(&mut self, kind: FindingKind, outcome: Outcome, line: u64, value: &str, message: &str) {
        if self.findings.len() == FINDINGS {
            self.untold += 1;
        } else {
            self.findings.push(Finding {
                file: self.file.clone(),
                ..Finding::new(kind, outcome, line, value, message)
            });
        }
    }

    pub fn finish(mut self, take: &mut dyn FnMut(Entry)) -> Result<Vec<Finding>, Fault> {
        if self.entries.is_empty() {
            let none = "it holds no senses; give WordNet-LMF, or a table with the columns lemma and id";
            let first = self.findings.iter().find(|finding| finding.outcome == Outcome::SetAside);
            return Err(Fault { fatal: true, ..first.map_or(Fault::fatal(None, none), Fault::from) });
        }
        if self.untold > 0 {
            let message = format!("{} more problems are not listed; mend these first", self.untold);
            self.findings.push(Fault::fatal(None, message).in_file(&self.file).into());
        }
        self.entries.into_iter().for_each(take);
        Ok(self.findings)
    }
}

pub(super) fn too_large(line: u64) -> Fault {
    let limits = format!("{MOST_SENSES} senses, or {} GiB of glosses and examples", ALL_BYTES >> 30);
    Fault::fatal(line, format!("the inventory has more than {limits}; keep the lemmas that you need"))
}

fn flaw<'a>(lemma: &'a str, pos: &'a str, id: &'a str) -> Option<(&'a str, String)> {
    let is_odd = |name: &&str| name.len() > NAME_BYTES || name.contains(char::is_control);
    if let Some(name) = [lemma, pos, id].into_iter().find(is_odd) {
        let remedy = format!("use up to {NAME_BYTES} bytes, with no tab or line break");
        return Some((
            name,
            format!("{} cannot be a lemma, a part of speech or an id; {remedy}", excerpt(name)),
        ));
    }
    Some(match (lemma, id) {
        ("", _) => (id, format!("the sense {} has no lemma; give it in every row", excerpt(id))),
        (_, "") => (lemma, format!("a sense of {} has no id; give each its own", excerpt(lemma))),
        (_, NOT_IN_INVENTORY) => {
            (id, format!("the id \"{id}\" stands for a sense that is not listed; choose another"))
        }
        _ => return None,
    })
}

/// Whether anything was cut off.
fn shorten(sense: &mut Sense) -> bool {
    let mut is_cut = sense.examples.len() > EXAMPLES;
    sense.examples.truncate(EXAMPLES);
    for prose in sense.examples.iter_mut().chain([&mut sense.gloss]) {
        is_cut |= prose.len() > PROSE_BYTES;
        prose.truncate(prose.floor_char_boundary(PROSE_BYTES));
        prose.retain(|letter| letter != '\0');
    }
    is_cut
}

/// WordNet's letters and the English names become universal tags. Any other tag stays as it is.
fn universal(pos: &str) -> &str {
    const NAMES: [(&str, &[&str]); 4] = [
        ("NOUN", &["n", "noun"]),
        ("VERB", &["v", "verb"]),
        ("ADJ", &["a", "s", "j", "adj", "adjective"]),
        ("ADV", &["r", "adv", "adverb"]),
    ];
    let is_named = |name: &&str| name.eq_ignore_ascii_case(pos.trim_end_matches('.'));
    NAMES.iter().find(|(_, names)| names.iter().any(is_named)).map_or(pos, |(tag, _)| tag)
}
