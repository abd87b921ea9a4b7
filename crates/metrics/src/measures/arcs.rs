//! The measures of arcs: trees, roles, antecedents and a layer's own relations. An end is known by its place.

use goldlens_model::vocabulary::ANTECEDENT;
use goldlens_model::{Annotation, Arc, Span};

use super::pairing::{Pair, Place, both, is_shared, pair_closest, pair_up, place, positions_by_id};
use super::{Choice, Facet, Measure, Pick, Scorer, Tally};

/// A span, or the name of a referent.
type End<'a> = Result<&'a Span, &'a str>;

fn identity<'a>(end: End<'a>) -> Result<Place<'a>, &'a str> {
    end.map(place)
}

/// A span with the label and the far end of its one arc.
#[derive(Clone, Copy)]
struct Tied<'a> {
    span: &'a Span,
    tie: Option<(&'a str, End<'a>)>,
}

impl<'a> Tied<'a> {
    /// `ends` gives an arc's own end, and then the far one.
    fn all(annotation: &'a Annotation, ends: fn(&Arc) -> [&str; 2]) -> Vec<Tied<'a>> {
        let positions = positions_by_id(annotation);
        let mut all: Vec<Tied> = annotation.spans.iter().map(|span| Tied { span, tie: None }).collect();
        for arc in &annotation.arcs {
            let [own, far] = ends(arc);
            if let Some(&position) = positions.get(own) {
                let far = positions.get(far).map(|&far| &annotation.spans[far]).ok_or(far);
                all[position].tie.get_or_insert((&arc.label, far));
            }
        }
        all
    }

    fn far_end(&self) -> Option<Result<Place<'a>, &'a str>> {
        self.tie.map(|(_, end)| identity(end))
    }
}

impl<'a> Scorer<'a, '_> {
    /// As in the CoNLL 2018 shared task: each is an F1 over words, which is an accuracy where the words are alike.
    pub(super) fn dependencies(&mut self) {
        let universal = |label: &'a str| label.split_once(':').map_or(label, |(relation, _)| relation);
        let [mut words, mut uas, mut las, mut las_subtypes] = [Tally::default(); 4];
        let sides = self.sides.map(|side| Tied::all(side, |arc| [&arc.to, &arc.from]));
        for pair in pair_up(sides, |word| place(word.span)) {
            let ties = pair.map(|word| word?.tie);
            let same_head = both(&ties, |a, b| identity(a.1) == identity(b.1));
            words.count(&pair, is_shared(&pair));
            uas.count(&pair, same_head);
            las.count(&pair, same_head && both(&ties, |a, b| universal(a.0) == universal(b.0)));
            las_subtypes.count(&pair, same_head && both(&ties, |a, b| a.0 == b.0));
            let picks = pair.map(|word| {
                let (label, head) = word?.tie?;
                Some(Pick { value: universal(label), span: word?.span, partner: head.ok() })
            });
            self.visit_tied(Facet::Relations, picks, same_head);
        }
        self.tallies.add(Measure::Words, words);
        self.tallies.add(Measure::Uas, uas);
        self.tallies.add(Measure::Las, las);
        self.tallies.add(Measure::LasSubtypes, las_subtypes);
    }

    pub(super) fn zero_anaphora(&mut self) {
        let sides = self.sides.map(|side| {
            let mut dropped = Tied::all(side, |arc| [&arc.from, &arc.to]);
            dropped.retain(|tied| !self.schema.constraints.is_attached(tied.span));
            dropped
        });
        let [mut detection, mut antecedent] = [Tally::default(); 2];
        let visit = |pair: Pair<Tied<'a>>| {
            let is_resolved = both(&pair, |a, b| a.far_end() == b.far_end());
            detection.count(&pair, is_shared(&pair));
            antecedent.count(&pair, is_resolved);
            let picks = pair.map(|tied| {
                let (_, end) = tied?.tie?;
                Some(Pick { value: end.err().unwrap_or(ANTECEDENT), span: tied?.span, partner: end.ok() })
            });
            self.visit_tied(Facet::Referents, picks, is_resolved);
        };
        pair_closest(sides, |tied| (place(tied.span), &tied.span.label), Tied::far_end, visit);
        self.tallies.add(Measure::Detection, detection);
        self.tallies.add(Measure::Antecedent, antecedent);
    }

    pub(super) fn arcs(&mut self, facet: Facet, unlabelled: Measure, labelled: Measure) {
        let sides = self.sides.map(|side| {
            let positions = positions_by_id(side);
            let end = |id: &'a str| positions.get(id).map(|&position| &side.spans[position]).ok_or(id);
            let mut arcs: Vec<_> =
                side.arcs.iter().map(|arc| ([end(&arc.from), end(&arc.to)], arc.label.as_str())).collect();
            arcs.sort_by_key(|(ends, label)| (ends.map(identity), *label));
            arcs.dedup_by_key(|(ends, label)| (ends.map(identity), *label));
            arcs
        });
        let [mut same_ends, mut same_label] = [Tally::default(); 2];
        let visit = |pair: Pair<([End<'a>; 2], &'a str)>| {
            same_ends.count(&pair, is_shared(&pair));
            same_label.count(&pair, both(&pair, |a, b| a.1 == b.1));
            let picks = pair.map(|arc| {
                let ([from, to], value) = arc?;
                Some(Pick { value, span: to.or(from).ok()?, partner: to.and(from).ok() })
            });
            self.visit_tied(facet, picks, true);
        };
        pair_closest(sides, |(ends, _)| ends.map(identity), |(_, label)| *label, visit);
        self.tallies.add(unlabelled, same_ends);
        self.tallies.add(labelled, same_label);
    }

    pub(super) fn visit_tied(&mut self, facet: Facet, picks: Pair<Pick<'a>>, same_partner: bool) {
        if picks.iter().any(Option::is_some) {
            (self.visit)(Choice { facet, picks, partners_differ: both(&picks, |_, _| !same_partner) });
        }
    }
}
