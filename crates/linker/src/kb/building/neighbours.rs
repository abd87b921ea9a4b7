//! What an entity's record needs of the others: their main ids and labels, and how common each term is.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fst::Map;
use memmap2::Mmap;

use super::Pace;
use super::facts::{About, Fact, REDIRECT};
use super::identities::{Identities, by_entity, new_index, opened};
use super::keyphrases::Frequencies;
use super::sorter::Sorter;
use crate::kb::bytes::{Put, Take};
use crate::kb::{file, ids};
use crate::names;

pub struct Neighbours {
    identities: Identities,
    offsets: Map<Mmap>,
    briefs: Mmap,
    pub frequencies: Frequencies,
}

pub struct Neighbour<'a> {
    /// The `names::key` of its main id.
    pub key: u32,
    /// In English where there is one, since types are told by their English words. May be empty.
    pub label: &'a str,
    /// In the base's own language.
    pub local_label: &'a str,
}

#[derive(Default)]
struct Brief {
    id: Option<(u32, String)>,
    /// Each after how ill it fits.
    labels: [Option<(u32, String)>; 2],
}

impl Neighbours {
    /// `languages` are the base's own, the first the most wanted.
    pub fn survey(
        identities: Identities,
        facts: &mut Sorter,
        languages: &[String],
        folder: &Path,
        pace: &mut Pace,
    ) -> io::Result<Neighbours> {
        let (mut offsets, mut briefs) = (new_index(folder)?, BufWriter::new(tempfile::tempfile_in(folder)?));
        let (mut frequencies, mut offset, mut bytes) = (Frequencies::default(), 0, Vec::new());
        let add = |brief: &mut Brief, entity, fact: Fact| {
            let position = languages.iter().position(|language| language == fact.language);
            match fact.about {
                About::Id => {
                    keep_least(&mut brief.id, fact.number, fact.text());
                    if let Some(("en", title)) = ids::article(fact.text()).filter(|_| fact.number < REDIRECT)
                    {
                        let title = title.replace('_', " ");
                        brief.labels.iter_mut().for_each(|label| keep_least(label, 1000, &title));
                    }
                }
                About::Label => {
                    let unfit = position.map_or(2000, |at| at as u32 + 1);
                    keep_least(
                        &mut brief.labels[0],
                        if fact.language == "en" { 0 } else { unfit },
                        fact.text(),
                    );
                    keep_least(&mut brief.labels[1], unfit, fact.text());
                }
                About::Terms => frequencies.count(entity, fact.terms()),
                _ => {}
            }
            if matches!(fact.about, About::Label | About::Description) && position.is_some() {
                frequencies.count(entity, names::terms(fact.text(), Some(fact.language)));
            }
        };
        pace.stage(0.68);
        by_entity(facts, pace, add, |Brief { id, labels: [label, local] }, entity| {
            let [id, label, local] = [id, label, local].map(|text| text.unwrap_or_default().1);
            bytes.clear();
            bytes.number(names::key(&id)).piece(&label).piece(if local == label { "" } else { &local });
            offsets.insert(entity.to_be_bytes(), offset).map_err(io::Error::other)?;
            offset += bytes.len() as u64;
            briefs.write_all(&bytes)
        })?;
        // An empty file cannot be mapped everywhere.
        briefs.write_all(&[0])?;
        Ok(Neighbours {
            identities,
            offsets: opened(offsets)?,
            briefs: file::map(&briefs.into_inner()?)?,
            frequencies,
        })
    }

    pub fn get(&self, id: &str) -> Option<Neighbour<'_>> {
        let mut brief = Take::at(&self.briefs, self.offsets.get(self.identities.entity(id)?.to_be_bytes())?)?;
        let (key, label, local) = (brief.small()?, brief.text()?, brief.text()?);
        Some(Neighbour { key, label, local_label: if local.is_empty() { label } else { local } })
    }
}

/// Of equals, the one that comes first in the alphabet is kept.
pub fn keep_least(best: &mut Option<(u32, String)>, rank: u32, text: &str) {
    if best.as_ref().is_none_or(|(least, kept)| (rank, text) < (*least, kept.as_str())) {
        *best = Some((rank, text.into()));
    }
}
