//! LEMMA, UPOS, XPOS and FEATS, to and from the words of a morphology layer.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use goldlens_model::tag_sets::{SEJONG, UNIVERSAL, has};
use goldlens_model::{Annotation, Feature, Segment, Span, vocabulary as names};

use super::escapes::{cell, is_blank};
use super::table::{BLANK, FEATS, FORM, LEMMA, Row, Table, UPOS, XPOS};
use crate::losses::Losses;

pub const COLUMNS: std::ops::RangeInclusive<usize> = LEMMA..=FEATS;

/// Other tag sets share a few tags with Sejong's, such as NNP and VV.
pub fn is_korean(table: &Table) -> bool {
    let tagged = || table.rows.iter().filter(|row| row.is_word() && row.has(XPOS)).take(200);
    tagged().any(|row| row.cells[FORM].contains(|letter| matches!(letter, '가'..='힣')))
        && tagged().filter(|row| row.cells[XPOS].split('+').all(|tag| has(SEJONG, tag))).count() * 2
            > tagged().count()
}

/// A plus sign can be a morpheme too, so each form takes at least one character.
fn segments(mut lemma: &str, xpos: &str) -> Option<Vec<Segment>> {
    let (mut tags, mut segments) = (xpos.split('+').peekable(), Vec::new());
    while let Some(tag) = tags.next() {
        let first = lemma.chars().next()?.len_utf8();
        let is_last = tags.peek().is_none();
        let is_one_of_several = !(is_last && segments.is_empty());
        if !(has(SEJONG, tag) || (is_one_of_several && has(UNIVERSAL, tag))) {
            return None;
        }
        let end = if is_last { lemma.len() } else { first + lemma[first..].find('+')? };
        segments.push(Segment { form: lemma[..end].into(), tag: tag.into() });
        lemma = lemma.get(end + 1..).unwrap_or_default();
    }
    Some(segments)
}

pub fn word(row: &Row) -> Span {
    let mut span = row.span(names::WORD);
    if span.morpheme.is_some() {
        span.set_feature(names::FORM, &row.cells[FORM]);
    }
    span
}

/// `None` where the word has no tag.
pub fn read(row: &Row, is_korean: bool) -> Option<Span> {
    let [lemma, xpos] = [LEMMA, XPOS].map(|column| &*row.cells[column]);
    let upos = if row.cells[UPOS] == "CONJ" { "CCONJ" } else { &row.cells[UPOS] };
    let may_be_split = is_korean || !row.has(UPOS) || xpos.contains('+');
    let (segments, other) = match may_be_split.then(|| segments(lemma, xpos)).flatten() {
        Some(segments) => (segments, (names::UPOS, upos)),
        None if row.has(UPOS) => {
            (vec![Segment { form: lemma.into(), tag: upos.into() }], (names::XPOS, xpos))
        }
        None => return None,
    };
    let mut span = word(row);
    span.features.insert(names::MORPHEMES.into(), Feature::Segments(segments));
    for (name, value) in [other, (names::FEATS, &row.cells[FEATS])] {
        if value != "_" {
            span.set_feature(name, value);
        }
    }
    Some(span)
}

/// Whether writing the word that was read gives these very cells.
pub fn is_spelt_as_usual(row: &Row) -> bool {
    has(UNIVERSAL, &row.cells[UPOS])
        && cell(&row.cells[LEMMA], " ") == row.cells[LEMMA]
        && cell(&row.cells[XPOS], "_") == row.cells[XPOS]
        && (!row.has(FEATS) || are_in_order(&row.cells[FEATS]))
}

fn lower(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}

/// Several values need sorting too, so they are left to `ordered`.
fn are_in_order(feats: &str) -> bool {
    let mut last = ("", "");
    feats.split('|').all(|feature| {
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
        tag => has(UNIVERSAL, tag).then_some(tag),
    });
    segments.iter().rev().find_map(of_suffix).or(of_stem.min_by_key(|tag| *tag == "PUNCT")).unwrap_or("X")
}

fn spell(span: &Span, row: &mut Row, losses: &mut Losses) {
    let parts = span.segments(names::MORPHEMES);
    let joined = |part: fn(&Segment) -> &str| parts.iter().map(part).collect::<Vec<_>>().join("+");
    let (lemma, tags) = (joined(|part| &part.form), joined(|part| &part.tag));
    let given = span.feature(names::UPOS).filter(|tag| has(UNIVERSAL, tag));
    let (upos, xpos) = match has(UNIVERSAL, &tags) {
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
                let as_read = [false, true].into_iter().filter_map(|is_korean| read(row, is_korean));
                keeps_spelling && as_read.map(|read| read.features).any(|read| read == span.features)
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
