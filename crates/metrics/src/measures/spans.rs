//! The measures of what spans hold: morphemes, senses and other features.

use goldlens_model::vocabulary::{MORPHEMES, OTHER_SENSES, SENSE};
use goldlens_model::{Feature, FeatureKind, LayerKind, Segment, Span};

use super::catalogue::free_features;
use super::pairing::{Pair, both, composed, is_shared, pair_closest, pair_up, place, same_text};
use super::{Choice, Facet, Measure, Pick, Scorer, Standing, Tally};

impl<'a> Scorer<'a, '_> {
    pub(super) fn morphology(&mut self) {
        let [mut words, mut segmentation, mut tags, mut morphemes] = [Tally::default(); 4];
        for pair in pair_up(self.sides.map(|side| side.spans.iter().collect()), |span| place(span)) {
            let [key, response] = pair.map(|word| word.map_or(&[][..], |word| word.segments(MORPHEMES)));
            let is_word = is_shared(&pair);
            words.count(&pair, is_word);
            segmentation.count(&pair, is_word && all_alike(key, response, same_form));
            tags.count(&pair, is_word && all_alike(key, response, |a, b| a.tag == b.tag));

            if all_alike(key, response, same_segment) {
                key.iter().for_each(|segment| morphemes.count(&[Some(segment); 2], true));
            } else {
                let sides = [key, response].map(|segments| segments.iter().collect());
                let pairs = pair_up(sides, |segment: &&'a Segment| (&segment.tag, composed(&segment.form)));
                pairs.for_each(|pair| morphemes.count(&pair, is_shared(&pair)));
            }
            self.visit_tags(pair, [key, response]);
        }
        self.tallies.add(Measure::Words, words);
        self.tallies.add(Measure::Segmentation, segmentation);
        self.tallies.add(Measure::Tags, tags);
        self.tallies.add(Measure::Morphemes, morphemes);
    }

    /// As many morphemes are paired in order. Otherwise only those at either end that have the same form are.
    fn visit_tags(&mut self, words: Pair<&'a Span>, [key, response]: [&'a [Segment]; 2]) {
        let mut visit = |segments: Pair<&'a Segment>| {
            let picks = [0, 1].map(|side| Some(Pick::of(words[side]?, &segments[side]?.tag)));
            (self.visit)(Choice::new(Facet::Tags, picks));
        };
        let (mut key, mut response, are_as_many) = (key, response, key.len() == response.len());
        while let ([a, key_rest @ ..], [b, response_rest @ ..]) = (key, response)
            && (are_as_many || same_form(a, b))
        {
            visit([Some(a), Some(b)]);
            (key, response) = (key_rest, response_rest);
        }
        while let ([key_rest @ .., a], [response_rest @ .., b]) = (key, response)
            && same_form(a, b)
        {
            visit([Some(a), Some(b)]);
            (key, response) = (key_rest, response_rest);
        }
        key.iter().for_each(|segment| visit([Some(segment), None]));
        response.iter().for_each(|segment| visit([None, Some(segment)]));
    }

    /// Of words, or of predicates. A response's credit is split evenly over its answers.
    pub(super) fn senses(&mut self, counts: impl Fn(&Span) -> bool) {
        let sides = self.sides.map(|side| side.spans.iter().filter(|span| counts(span)).collect());
        let (mut marked, mut given, mut shared, mut credit) = (Tally::default(), Tally::default(), 0, 0.0);
        let visit = |pair: Pair<&'a Span>| {
            marked.count(&pair, is_shared(&pair));
            let mut picks = pair.map(|span| Some(Pick::of(span?, span?.feature(SENSE)?)));
            given.count(&picks, false);
            if let [Some(key), Some(response)] = &mut picks {
                let is_accepted = |answer: &&str| answers(key.span).any(|known| same_text(known, answer));
                let right = answers(response.span).filter(is_accepted).count();
                shared += 1;
                credit += match self.standing {
                    Standing::Key => right as f64 / answers(response.span).count() as f64,
                    Standing::Peer => right.min(1) as f64,
                };
                if right > 0 {
                    response.value = key.value;
                }
            }
            if picks.iter().any(Option::is_some) {
                (self.visit)(Choice::new(Facet::Senses, picks));
            }
        };
        pair_closest(sides, |span| place(span), |span| span.feature(SENSE), visit);
        self.tallies.add(Measure::Senses, Tally::partial([credit; 2], [given.key, given.response]));
        if self.schema.kind == LayerKind::Roles {
            self.tallies.add(Measure::Predicates, marked);
        } else {
            let asked = if self.standing == Standing::Key { given.key } else { shared };
            self.tallies.add(Measure::Accuracy, Tally::partial([credit; 2], [asked, shared]));
        }
    }

    /// On the spans with the same place and label.
    pub(super) fn features(&mut self) {
        let mut features: Vec<_> = free_features(self.schema).map(|free| (free, Tally::default())).collect();
        if features.is_empty() {
            return;
        }
        let visit = |pair: Pair<&'a Span>| {
            let [Some(key), Some(response)] = pair else { return };
            for ((position, spec), tally) in &mut features {
                let values = [key, response].map(|span| span.features.get(&spec.name));
                if values.iter().any(Option::is_some) {
                    tally.count(&pair, both(&values, |a, b| same_feature(a, b)));
                    if spec.kind == FeatureKind::Tag {
                        let picks =
                            [key, response].map(|span| Some(Pick::of(span, span.feature(&spec.name)?)));
                        (self.visit)(Choice::new(Facet::Feature(*position), picks));
                    }
                }
            }
        };
        let sides = self.sides.map(|side| side.spans.iter().collect());
        pair_closest(sides, |span: &&'a Span| (place(span), &span.label), |span| &span.features, visit);
        for ((position, _), tally) in features {
            self.tallies.add(Measure::Feature(position), tally);
        }
    }
}

pub(crate) fn answers(span: &Span) -> impl Iterator<Item = &str> {
    span.feature(SENSE).into_iter().chain(span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace())
}

fn same_form(a: &Segment, b: &Segment) -> bool {
    same_text(&a.form, &b.form)
}

fn same_segment(a: &Segment, b: &Segment) -> bool {
    a.tag == b.tag && same_form(a, b)
}

fn all_alike(a: &[Segment], b: &[Segment], are_alike: fn(&Segment, &Segment) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b))
}

fn same_feature(a: &Feature, b: &Feature) -> bool {
    match (a, b) {
        (Feature::Text(a), Feature::Text(b)) => same_text(a, b),
        (Feature::Segments(a), Feature::Segments(b)) => all_alike(a, b, same_segment),
        _ => false,
    }
}
