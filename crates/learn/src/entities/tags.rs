//! Reads mentions off the tags that a token-classification model gives.

use goldlens_model::{Range, Span};

use crate::linear::best;

/// For a model whose tags are only `B`, `I` and `O`.
const UNNAMED: &str = "MISC";

#[derive(Clone, Copy)]
struct Tag<'a> {
    /// `None` outside a mention.
    label: Option<&'a str>,
    starts: bool,
    ends: bool,
}

impl<'a> Tag<'a> {
    fn parse(tag: &'a str) -> Tag<'a> {
        let is_place = |place: &str| matches!(place, "B" | "I" | "M" | "E" | "L" | "S" | "U");
        let prefixed = tag.split_once(['-', '_']).filter(|(place, _)| is_place(place));
        let suffixed = || {
            tag.rsplit_once(['-', '_'])
                .filter(|(_, place)| is_place(place))
                .map(|(label, place)| (place, label))
        };
        let (place, label) =
            prefixed.or_else(suffixed).unwrap_or(if is_place(tag) { (tag, "") } else { ("I", tag) });
        Tag {
            label: (!matches!(tag, "O" | "o" | "0")).then_some(if label.is_empty() {
                UNNAMED
            } else {
                label
            }),
            starts: matches!(place, "B" | "S" | "U"),
            ends: matches!(place, "E" | "L" | "S" | "U"),
        }
    }

    /// Whether it goes on with a mention that is open under this label.
    fn continues(self, open: Option<&str>) -> bool {
        open.is_some() && self.label == open && !self.starts
    }
}

/// The mentions in a sentence, from each word's probability of each label, one word after another. The labels are
/// tags in IOB1, IOB2, BIOES or BILOU, or bare. A mention's confidence is that of its least certain word, or of its
/// ending where it does. A word that has every label equally is passed over.
pub fn mentions_of_tags(words: &[Range], labels: &[String], probabilities: &[f32]) -> Vec<Span> {
    let tags: Vec<_> = labels.iter().map(|label| Tag::parse(label)).collect();
    let (mut found, mut open): (Vec<(Span, f32)>, _) = (Vec::new(), None);
    for (&word, row) in words.iter().zip(probabilities.chunks_exact(tags.len().max(1))) {
        if word.is_empty() || tags.is_empty() || (row.len() > 1 && row.iter().all(|&share| share == row[0])) {
            continue;
        }
        let share = |holds: &dyn Fn(Tag) -> bool| -> f32 {
            tags.iter().zip(row).filter(|(tag, _)| holds(**tag)).map(|(_, share)| share).sum()
        };
        let (tag, going_on) = (tags[best(row)], share(&|tag| tag.continues(open)));
        match found.last_mut().filter(|_| open.is_some()) {
            Some((span, least)) if tag.continues(open) => {
                (span.end, *least) = (word.end, least.min(going_on))
            }
            Some((_, least)) => *least = least.min(1.0 - going_on),
            None => {}
        }
        if let Some(label) = tag.label.filter(|_| !tag.continues(open)) {
            found.push((
                Span::new(word, label),
                share(&|other| other.label == tag.label && !other.continues(open)),
            ));
        }
        open = tag.label.filter(|_| !tag.ends);
    }
    found
        .into_iter()
        .map(|(span, least)| Span { confidence: Some(f64::from(least).into()), ..span })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(labels: &[&str], probabilities: &[f32]) -> Vec<(String, f64)> {
        let words: Vec<_> = (0..20).map(|at| Range::new(at, at + 1)).collect();
        let labels: Vec<_> = labels.iter().map(|label| label.to_string()).collect();
        let spans = mentions_of_tags(&words, &labels, probabilities).into_iter();
        spans
            .map(|span| (format!("{} {}", span.label, span.range()), span.confidence.unwrap().into()))
            .collect()
    }

    #[test]
    fn every_scheme_gives_the_same_mentions() {
        let mentions = |tags: &str| {
            let tags: Vec<_> = tags.split(' ').collect();
            let certain =
                (0..tags.len().pow(2)).map(|cell| f32::from(cell / tags.len() == cell % tags.len()));
            read(&tags, &certain.collect::<Vec<_>>())
                .into_iter()
                .map(|(mention, _)| mention)
                .collect::<Vec<_>>()
        };
        for tags in [
            "B-PER I-PER B-PER O B-WORK_OF_ART",
            "I-PER I-PER B-PER O I-WORK_OF_ART",
            "B-PER E-PER S-PER O S-WORK_OF_ART",
            "B_PER L_PER U_PER O U_WORK_OF_ART",
            "PER-B PER-I PER-B O WORK_OF_ART-B",
        ] {
            assert_eq!(mentions(tags), ["PER 0..2", "PER 2..3", "WORK_OF_ART 4..5"], "{tags}");
        }
        assert_eq!(mentions("PER PER LOC O"), ["PER 0..2", "LOC 2..3"]);
        assert_eq!(mentions("B I O"), ["MISC 0..2"]);
        assert_eq!(read(&[], &[1.0]), []);
    }

    #[test]
    fn a_mention_is_as_sure_as_its_weakest_part() {
        let labels = ["B-PER", "I-PER", "O"];
        assert_eq!(read(&labels, &[0.5, 0.4, 0.1]), [("PER 0..1".into(), 0.9)]);
        assert_eq!(read(&labels, &[1.0, 0.0, 0.0, 0.0, 0.3, 0.7]), [("PER 0..1".into(), 0.7)]);
        let past_an_unseen_word = [1.0, 0.0, 0.0, 0.3, 0.3, 0.3, 0.1, 0.8, 0.1];
        assert_eq!(read(&labels, &past_an_unseen_word), [("PER 0..3".into(), 0.8)]);
    }
}
