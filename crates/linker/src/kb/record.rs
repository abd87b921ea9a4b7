//! An entity as the file holds it. It is known by its offset in its section.

use super::bytes::{Put, Take};
use crate::{Entity, names};

/// Weights are whole numbers of this part of 1.
pub const WEIGHT_SCALE: f32 = 65_536.0;
/// What a description that is not among the stored terms is given of the weight.
const DESCRIPTION_SHARE: f32 = 0.4;

#[derive(Default)]
pub struct Record {
    pub id: String,
    pub kind: String,
    pub is_disambiguation: bool,
    pub popularity: u32,
    /// The language to fall back on comes first.
    pub wordings: Vec<Wording>,
    pub same_as: Vec<String>,
    pub terms: Vec<(u32, u16)>,
    pub related: Vec<u32>,
}

#[derive(Default)]
pub struct Wording {
    /// In lower case; empty where it is not known.
    pub language: String,
    pub label: String,
    pub description: String,
    pub is_in_terms: bool,
}

impl Record {
    pub fn put(&self, out: &mut Vec<u8>) {
        out.piece(&self.id).piece(&self.kind).number(self.is_disambiguation).number(self.popularity);
        out.number(self.wordings.len() as u64);
        for Wording { language, label, description, is_in_terms } in &self.wordings {
            out.piece(language).piece(label).piece(description).number(*is_in_terms);
        }
        out.number(self.same_as.len() as u64);
        for id in &self.same_as {
            out.piece(id);
        }
        out.number(self.terms.len() as u64 * 6);
        for (term, weight) in &self.terms {
            out.raw(term.to_le_bytes()).raw(weight.to_le_bytes());
        }
        out.number(self.related.len() as u64 * 4);
        out.extend(self.related.iter().flat_map(|key| key.to_le_bytes()));
    }
}

/// Named and described in the language, as far as it can be.
pub fn entity(mut record: Take, language: Option<&str>) -> Option<Entity> {
    let (id, kind) = (record.text()?.into(), record.text()?.into());
    let (is_disambiguation, popularity) = (record.number()? == 1, record.small()?);
    let (mut label, mut description) = ((0, &[][..]), (0, &[][..], true));
    for _ in 0..record.number()? {
        let fit = fit(record.piece()?, language);
        let (its_label, its_description, is_in_terms) =
            (record.piece()?, record.piece()?, record.number()? == 1);
        if fit > label.0 && !its_label.is_empty() {
            label = (fit, its_label);
        }
        if fit > description.0 && !its_description.is_empty() {
            description = (fit, its_description, is_in_terms);
        }
    }
    let same_as = (0..record.number()?).map(|_| record.text().map(String::from)).collect::<Option<_>>()?;
    let term = |&[a, b, c, d, low, high]: &[u8; 6]| {
        (u32::from_le_bytes([a, b, c, d]), f32::from(u16::from_le_bytes([low, high])) / WEIGHT_SCALE)
    };
    let mut terms = record.piece()?.as_chunks().0.iter().map(term).collect();
    let related = record.piece()?.as_chunks().0.iter().map(|key| u32::from_le_bytes(*key)).collect();
    let (name, is_in_terms) = (str::from_utf8(label.1).ok()?.into(), description.2);
    let description = str::from_utf8(description.1).ok()?.to_owned();
    if !is_in_terms {
        blend(&mut terms, &names::terms(&description, language));
    }
    Some(Entity { id, name, description, kind, is_disambiguation, popularity, same_as, terms, related })
}

fn fit(given: &[u8], wanted: Option<&str>) -> u8 {
    let Some(wanted) = wanted else { return 1 };
    let primary = names::primary(wanted).as_bytes();
    if given.eq_ignore_ascii_case(wanted.as_bytes()) {
        5
    } else if given.eq_ignore_ascii_case(primary) {
        4
    } else if given.split(|byte| *byte == b'-').next().is_some_and(|own| own.eq_ignore_ascii_case(primary)) {
        3
    } else {
        1 + u8::from(given == b"mul")
    }
}

fn blend(terms: &mut Vec<(u32, f32)>, more: &[u32]) {
    if more.is_empty() {
        return;
    }
    // A little under the whole, so that rounding cannot take the sum over 1.
    terms.iter_mut().for_each(|(_, weight)| *weight *= 0.999 - DESCRIPTION_SHARE);
    terms.extend(more.iter().map(|term| (*term, DESCRIPTION_SHARE / more.len() as f32)));
    terms.sort_by_key(|(term, _)| *term);
    terms.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
}
