//! LEMMA, UPOS, XPOS and FEATS, to and from the words of a morphology layer.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use goldlens_model::tag_sets::{SEJONG, UNIVERSAL};
use goldlens_model::{Annotation, Feature, Segment, Span, vocabulary as names};

use super::cuts;
use super::escapes::{cell, fits_cell, is_blank};
use super::table::{BLANK, FEATS, FORM, LEMMA, Row, Table, UPOS, XPOS};
use crate::QuickSet;
use crate::losses::Losses;

pub const COLUMNS: std::ops::RangeInclusive<usize> = LEMMA..=FEATS;

/// A tag of up to five bytes as a number, which no other tag has.
fn packed(tag: &str) -> Option<u64> {
    let bytes = tag.as_bytes();
    let (last, length) = (bytes.len().checked_sub(1).filter(|last| *last < 5)?, bytes.len() as u64);
    Some((0..5).fold(length, |number, at| number << 8 | u64::from(bytes[last.min(at)])))
}

fn is_sejong(tag: &str) -> bool {
    static TAGS: LazyLock<QuickSet<u64>> =
        LazyLock::new(|| SEJONG.iter().filter_map(|tag| packed(tag.0)).collect());
    packed(tag).is_some_and(|tag| TAGS.contains(&tag))
}

fn is_universal(tag: &str) -> bool {
    static TAGS: LazyLock<QuickSet<u64>> =
        LazyLock::new(|| UNIVERSAL.iter().filter_map(|tag| packed(tag.0)).collect());
    packed(tag).is_some_and(|tag| TAGS.contains(&tag))
}

/// Other tag sets share a few tags with Sejong's, such as NNP and VV.
pub fn is_korean(table: &Table) -> bool {
    let tagged = || table.rows.iter().filter(|row| row.is_word() && row.has(XPOS)).take(200);
    tagged().any(|row| row.cells[FORM].contains(|letter| matches!(letter, '가'..='힣')))
        && tagged().filter(|row| row.cells[XPOS].split('+').all(is_sejong)).count() * 2 > tagged().count()
}

/// A plus sign can be a morpheme too, so each form takes at least one character.
fn segments(mut lemma: &str, mut xpos: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::with_capacity(4);
    loop {
        let (tag, later) = cuts::before(xpos, b'+');
        let is_one_of_several = !(later.is_empty() && segments.is_empty());
        if lemma.is_empty() || !(is_sejong(tag) || (is_one_of_several && is_universal(tag))) {
            return None;
        }
        let end = match later {
            "" => lemma.len(),
            _ => 1 + lemma.as_bytes()[1..].iter().position(|&byte| byte == b'+')?,
        };
        segments.push(Segment { form: lemma[..end].into(), tag: tag.into() });
        if later.is_empty() {
            return Some(segments);
        }
        (lemma, xpos) = (&lemma[end + 1..], &later[1..]);
    }
}

type Features = BTreeMap<String, Feature>;

/// Those that a word has in any layer.
#[inline]
pub fn word_features(row: &Row) -> Features {
    let mut features = BTreeMap::new();
    if row.part().is_some() && !row.cells[FORM].is_empty() {
        features.insert(names::FORM.into(), Feature::Text(row.cells[FORM].to_string()));
    }
    features
}

#[inline]
pub fn word(row: &Row, features: Features) -> Span {
    Span { morpheme: row.part(), features, ..Span::new(row.token, names::WORD) }
}

/// The features of a word, or `None` where it has no tag.
#[inline]
pub fn read(row: &Row, is_korean: bool) -> Option<Features> {
    let [lemma, xpos] = [LEMMA, XPOS].map(|column| &*row.cells[column]);
    let upos = if row.cells[UPOS] == "CONJ" { "CCONJ" } else { &row.cells[UPOS] };
    let may_be_split = is_korean || !row.has(UPOS) || xpos.bytes().any(|byte| byte == b'+');
    let (segments, other) = match may_be_split.then(|| segments(lemma, xpos)).flatten() {
        Some(segments) => (segments, (names::UPOS, upos)),
        None if row.has(UPOS) => {
            (vec![Segment { form: lemma.into(), tag: upos.into() }], (names::XPOS, xpos))
        }
        None => return None,
    };
    let mut features = word_features(row);
    features.insert(names::MORPHEMES.into(), Feature::Segments(segments));
    for &(name, value) in &[other, (names::FEATS, &row.cells[FEATS])] {
        if value != "_" && !value.is_empty() {
            features.insert(name.into(), Feature::Text(value.into()));
        }
    }
    Some(features)
}

/// FEATS that were found to be in order. A treebank has a few hundred, which it repeats.
#[derive(Default)]
pub struct Spellings(QuickSet<String>);

impl Spellings {
    const MOST: usize = 4096;
    const MOST_BYTES: usize = 256;

    /// Whether writing the word that was read gives these very cells.
    pub fn is_usual(&mut self, row: &Row) -> bool {
        is_universal(&row.cells[UPOS])
            && fits_cell(&row.cells[LEMMA], " ")
            && fits_cell(&row.cells[XPOS], "_")
            && (!row.has(FEATS) || self.0.contains(&*row.cells[FEATS]) || self.learn(&row.cells[FEATS]))
    }

    fn learn(&mut self, feats: &str) -> bool {
        let is_usual = are_in_order(feats);
        if is_usual && self.0.len() < Self::MOST && feats.len() <= Self::MOST_BYTES {
            self.0.insert(feats.into());
        }
        is_usual
    }
}

fn lower(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}

/// Several values need sorting too, so they are left to `ordered`.
fn are_in_order(feats: &str) -> bool {
    let mut last = ("", "");
    cuts::split(feats, b'|').all(|feature| {
        feature.split_once('=').is_some_and(|(name, value)| {
            let (before, its_name) = std::mem::replace(&mut last, (feature, name));
            is_name(name) && is_value(value) && name != its_name && lower(before).lt(lower(feature))
        })
    })
}

fn is_value(value: &str) -> bool {
    value.bytes().next().is_some_and(|first| !first.is_ascii_lowercase())
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_name(name: &str) -> bool {
    let is_layer = |layer: &str| {
        !layer.is_empty() && layer.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let layered = name.strip_suffix(']').and_then(|name| name.split_once('['));
    let name = layered.filter(|(_, layer)| is_layer(layer)).map_or(name, |(name, _)| name);
    name.starts_with(|first: char| first.is_ascii_uppercase()) && is_value(name)
}

fn ordered(feats: &str, losses: &mut Losses) -> Cow<'static, str> {
    let mut values_of: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for feature in feats.split('|').map(str::trim).filter(|feature| !matches!(*feature, "" | "_")) {
        let (name, values) = feature.split_once('=').unwrap_or_default();
        let (name, values) = (name.trim(), values.split(',').map(str::trim));
        match is_name(name) && values.clone().all(is_value) {
            true => values_of.entry(name).or_default().extend(values),
            false => losses.add("leaves out a feature that is not spelt like Case=Nom", 1),
        }
    }
    let spelt = |(name, mut values): (&str, Vec<&str>)| {
        values.sort_by_key(|value| (value.to_lowercase(), *value));
        values.dedup();
        format!("{name}={}", values.join(","))
    };
    let mut features: Vec<String> = values_of.into_iter().map(spelt).collect();
    features.sort_by_key(|feature| feature.to_lowercase());
    if features.is_empty() { BLANK } else { features.join("|").into() }
}

/// The universal tag that a word's morphemes suggest: that of a deriving suffix, or else of its first stem.
fn universal_tag(segments: &[Segment]) -> &str {
    let of_suffix = |segment: &Segment| match segment.tag.as_str() {
        "XSV" => Some("VERB"),
        "XSA" => Some("ADJ"),
        _ => None,
    };
    let of_stem = segments.iter().filter_map(|segment| match segment.tag.as_str() {
        "NNG" | "NNB" | "XR" | "NF" => Some("NOUN"),
        "NNP" => Some("PROPN"),
        "NP" => Some("PRON"),
        "NR" | "SN" => Some("NUM"),
        "VV" | "NV" => Some("VERB"),
        "VA" | "VCN" => Some("ADJ"),
        "VX" | "VCP" => Some("AUX"),
        "MM" => Some("DET"),
        "MAG" => Some("ADV"),
        "MAJ" | "JC" => Some("CCONJ"),
        "IC" => Some("INTJ"),
        "SW" => Some("SYM"),
        "SL" | "SH" | "NA" => Some("X"),
        "SF" | "SP" | "SS" | "SE" | "SO" => Some("PUNCT"),
        "JKS" | "JKC" | "JKG" | "JKO" | "JKB" | "JKV" | "JKQ" | "JX" => Some("ADP"),
        "EP" | "EF" | "EC" | "ETN" | "ETM" | "XSN" => Some("PART"),
        tag => is_universal(tag).then_some(tag),
    });
    segments.iter().rev().find_map(of_suffix).or(of_stem.min_by_key(|tag| *tag == "PUNCT")).unwrap_or("X")
}

fn spell(span: &Span, row: &mut Row, losses: &mut Losses) {
    let parts = span.segments(names::MORPHEMES);
    let joined = |part: fn(&Segment) -> &str| parts.iter().map(part).collect::<Vec<_>>().join("+");
    let (lemma, tags) = (joined(|part| &part.form), joined(|part| &part.tag));
    let given = span.feature(names::UPOS).filter(|tag| is_universal(tag));
    let (upos, xpos) = match is_universal(&tags) {
        true => (&*tags, span.feature(names::XPOS).unwrap_or_default()),
        false => (given.unwrap_or_else(|| universal_tag(parts)), &*tags),
    };
    let is_misread = parts.len() > 1 && segments(&lemma, &tags).as_deref() != Some(parts);
    losses.add("joins morphemes that cannot be told apart again", usize::from(is_misread));
    let is_changed = lemma.contains(|letter| letter != ' ' && is_blank(letter));
    losses.add("changes the white space in a lemma", usize::from(is_changed));
    row.cells[LEMMA] = cell(&lemma, " ").into_owned().into();
    row.cells[UPOS] = upos.to_owned().into();
    row.cells[XPOS] = cell(xpos, "_").into_owned().into();
    row.cells[FEATS] = ordered(span.feature(names::FEATS).unwrap_or_default(), losses);
}

/// The rows hold what was kept. An odd spelling stays if `keeps_spelling`, and the word has not changed.
pub fn write(
    table: &mut Table,
    kept: &Table,
    layer: Option<&Annotation>,
    keeps_spelling: bool,
    losses: &mut Losses,
) {
    let spans = layer.iter().flat_map(|layer| &layer.spans);
    let analysed = spans.filter(|span| !span.segments(names::MORPHEMES).is_empty());
    let mut words: HashMap<_, _> = analysed.map(|span| ((span.range(), span.morpheme), span)).collect();
    for sentence in &table.sentences {
        let rows = &mut table.rows[sentence.rows.clone()];
        for row in rows.iter_mut().filter(|row| row.is_word()) {
            let says = |span: &Span| {
                let mut as_read = [false, true].into_iter().filter_map(|is_korean| read(row, is_korean));
                keeps_spelling && as_read.any(|read| read == span.features)
            };
            match words.remove(&(row.token, row.part())) {
                Some(span) if says(span) => {}
                Some(span) => spell(span, row, losses),
                None if row
                    .origin
                    .is_some_and(|at| kept.sentences[kept.rows[at].sentence].keeps_morphology) => {}
                None => row.cells[COLUMNS].fill(BLANK),
            }
        }
        // The words that another layer has split or joined have no tag yet.
        let is_tagged = |row: &Row| row.has(UPOS) && row.is_word();
        let was_tagged = |row: &Row| {
            let old = &kept.rows[kept.rows.partition_point(|old| old.token.end <= row.token.start)..];
            let old = old.iter().find(|old| old.is_word());
            old.is_some_and(|old| is_tagged(old) && kept.sentences[old.sentence].keeps_morphology)
        };
        if sentence.origin.is_none() {
            let bare = rows.iter_mut().filter(|row| row.is_word() && !row.has(UPOS) && was_tagged(row));
            bare.for_each(|row| row.cells[UPOS] = "X".into());
        }
    }
    losses.add("leaves out the morphology of a word that overlaps another", words.len());
}
