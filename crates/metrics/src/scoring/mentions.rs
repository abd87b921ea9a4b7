//! Judges each mention of a document by every measure of entities.

use goldlens_model::{Annotation, Range, Span};

use super::links::{Entities, Entity};
use super::matching::{Matching, Place};
use super::names::Names;
use super::{EntityMeasure, SameAs, Scores};
use crate::lots::Lots;

/// The first of [`EntityMeasure::ALL`] each pair the mentions in their own way. The rest are derived from those.
const PAIRINGS: usize = 7;
/// The credit of a mention that a measure does not count.
const UNCOUNTED: f32 = -1.0;
/// Of spans in one place, a repeat is looked for among so many.
const MOST_STACKED: usize = 32;

/// A mention of either side.
#[derive(Clone, Debug)]
pub(super) struct Judged {
    pub range: Range,
    /// A pair lies where its gold mention does.
    pub sentence: u32,
    pub label: u32,
    /// Its partner's in the gold, or else its own.
    gold_label: u32,
    /// Its cluster and its partner's, if it is linked.
    pub cluster: u32,
    pub rival: Option<u32>,
    credits: [f32; PAIRINGS],
    pub is_gold: bool,
    pub is_nil: bool,
    pub is_typed: bool,
    pub is_linked: bool,
    is_found: bool,
}

pub(super) struct Mention {
    /// Its position among the spans.
    pub span: usize,
    place: Place,
    links: std::ops::Range<usize>,
    pub judged: Judged,
}

/// One document's mentions, the gold's and then the run's. Its buffers serve document after document.
#[derive(Default)]
pub(super) struct Matcher {
    pub mentions: [Vec<Mention>; 2],
    pub matching: Matching,
    links: Vec<Entity>,
}

impl Judged {
    /// From 0 to 1; `None` where the measure does not count it. For clusters, this is before they are compared.
    pub fn credit(&self, measure: EntityMeasure) -> Option<f32> {
        use EntityMeasure::*;
        let credit = self.credits[measure.pairing() as usize];
        let is_counted = credit != UNCOUNTED
            && measure.only_nil().is_none_or(|nil| nil == self.is_nil)
            && (!matches!(measure, TypeAccuracy | LinkAccuracy) || (self.is_gold && self.is_found));
        is_counted.then_some(if matches!(measure, BCubed | CeafM) {
            self.rival.map_or(0.0, |_| 1.0)
        } else {
            credit
        })
    }

    /// The type that it is counted under. Where types are not judged, a run need not have the gold's.
    pub fn label_for(&self, measure: EntityMeasure) -> u32 {
        if measure.needs_type() { self.label } else { self.gold_label }
    }

    pub fn speaks(&self, measure: EntityMeasure) -> bool {
        (self.is_typed || !measure.needs_type()) && (self.is_linked || !measure.needs_link())
    }
}

impl EntityMeasure {
    /// The measure whose pairs it goes by.
    pub(super) fn pairing(self) -> EntityMeasure {
        match self {
            _ if (self as usize) < PAIRINGS => self,
            EntityMeasure::TypeAccuracy => EntityMeasure::Typed,
            _ => EntityMeasure::Linked,
        }
    }

    pub(super) fn allows_overlap(self) -> bool {
        use EntityMeasure::*;
        matches!(self, MentionOverlap | TypedOverlap | LinkedOverlap)
    }
}

impl Matcher {
    pub fn add(&mut self, sides: [&Annotation; 2], sentences: &[Range], scores: &mut Scores) {
        self.judge(sides, sentences, &mut scores.labels, &mut scores.entities, &scores.rules.same_as);
        for (side, mentions) in self.mentions.iter_mut().enumerate() {
            for Mention { judged, .. } in mentions.drain(..) {
                scores.has_types[side] |= judged.is_typed;
                scores.has_links[side] |= judged.is_linked;
                scores.judged.push(judged);
            }
        }
    }

    pub fn judge(
        &mut self,
        sides: [&Annotation; 2],
        sentences: &[Range],
        labels: &mut Names,
        entities: &mut Entities,
        same_as: &SameAs,
    ) {
        self.links.clear();
        for (side, (mentions, annotation)) in self.mentions.iter_mut().zip(sides).enumerate() {
            mentions.clear();
            for (position, span) in annotation.spans.iter().enumerate() {
                let from = self.links.len();
                if let Some(link) = &span.link {
                    self.links.push(entities.of(side, link, None, same_as));
                    // The gold also accepts the page that its link was found to redirect to.
                    let led_to = span.entity.as_deref().filter(|_| side == 0).map(|to| (link, Some(to)));
                    for (other, resolved) in span.other_links.iter().map(|it| (it, None)).chain(led_to) {
                        let other = entities.of(side, other, resolved, same_as);
                        if !self.links[from..].iter().take(MOST_STACKED).any(|known| known.is(other)) {
                            self.links.push(other);
                        }
                    }
                }
                let judged =
                    unjudged(span, side, sentences, labels.number(&span.label), self.links.get(from));
                mentions.push(Mention {
                    span: position,
                    place: place(span),
                    links: from..self.links.len(),
                    judged,
                });
            }
            mentions.sort_by_key(|mention| mention.place);
            self.matching.places[side].clear();
            self.matching.places[side].extend(mentions.iter().map(|mention| mention.place));
        }
        let has_links = !self.links.is_empty();
        for measure in EntityMeasure::ALL.into_iter().take(PAIRINGS) {
            if has_links || !measure.needs_link() {
                self.pair(measure);
                self.give_credit(measure);
                match measure {
                    EntityMeasure::Linked => self.find_rivals(entities),
                    EntityMeasure::MentionOverlap => self.follow_partners(),
                    _ => {}
                }
            }
        }
    }

    /// Leaves in `matching` the pairs that the measure takes for right, or that the gold cannot judge.
    pub fn pair(&mut self, measure: EntityMeasure) {
        let Matcher { mentions, matching, links } = self;
        for mentions in mentions.iter_mut() {
            for at in 0..mentions.len() {
                let own = &mentions[at];
                let stacked =
                    mentions[..at].iter().rev().take(MOST_STACKED).take_while(|it| it.place == own.place);
                let is_repeat = { stacked }.any(|earlier| {
                    earlier.judged.speaks(measure) && likeness(measure, earlier, own, links) == 1.0
                });
                let is_counted = own.judged.speaks(measure) && !is_repeat;
                mentions[at].judged.credits[measure as usize] = if is_counted { 0.0 } else { UNCOUNTED };
            }
        }
        let [gold, run] = &*mentions;
        let counts = |mention: &Mention| mention.judged.credits[measure as usize] != UNCOUNTED;
        matching.part_all();
        matching.pair(measure.allows_overlap(), |g, r| {
            counts(&gold[g]) && counts(&run[r]) && likeness(measure, &gold[g], &run[r], links) > 0.0
        });
        if gold.iter().any(|mention| !mention.judged.speaks(measure)) {
            matching
                .pair(measure.allows_overlap(), |g, r| !gold[g].judged.speaks(measure) && counts(&run[r]));
        }
    }

    pub fn give_credit(&mut self, measure: EntityMeasure) {
        let [gold, run] = &mut self.mentions;
        for (gold, partner) in gold.iter_mut().zip(&self.matching.partners[0]) {
            let Some(run) = partner.map(|at| &mut run[at]) else { continue };
            let credit = if gold.judged.speaks(measure) {
                likeness(measure, gold, run, &self.links)
            } else {
                UNCOUNTED
            };
            gold.judged.credits[measure as usize] = credit;
            run.judged.credits[measure as usize] = credit;
        }
    }

    /// Where the gold accepts several links, a mention's cluster is the one that the run chose.
    fn find_rivals(&mut self, entities: &mut Entities) {
        let [gold, run] = &mut self.mentions;
        let counts = |mention: &Mention| mention.judged.credit(EntityMeasure::Linked).is_some();
        self.matching.pair(false, |g, r| counts(&gold[g]) && counts(&run[r]));
        for (gold, partner) in gold.iter_mut().zip(&self.matching.partners[0]) {
            let Some(run) = partner.map(|at| &mut run[at]).filter(|_| counts(gold)) else { continue };
            let (accepted, given) = (&self.links[gold.links.clone()], &self.links[run.links.clone()]);
            let right =
                given.iter().find_map(|given| Some((*accepted.iter().find(|it| it.is(*given))?, *given)));
            let (own, other) = right.unwrap_or_else(|| {
                entities.note_difference(accepted, given[0]);
                (accepted[0], given[0])
            });
            for (judged, own, other) in [(&mut gold.judged, own, other), (&mut run.judged, other, own)] {
                (judged.cluster, judged.is_nil, judged.rival) = (own.number, own.is_nil, Some(other.number));
            }
        }
    }

    fn follow_partners(&mut self) {
        for side in [0, 1] {
            for at in 0..self.mentions[side].len() {
                let place = self.mentions[side][at].place;
                // Of spans in one place, only the first was paired.
                let first = self.matching.places[side].partition_point(|other| *other < place);
                let Some(partner) = self.matching.partners[side][first] else { continue };
                let Mention { place: partners_place, ref judged, .. } = self.mentions[1 - side][partner];
                let (label, sentence) = (judged.label, judged.sentence);
                let own = &mut self.mentions[side][at].judged;
                own.is_found = partners_place == place;
                if !own.is_gold {
                    (own.gold_label, own.sentence) = (label, sentence);
                }
            }
        }
    }
}

/// The share of the run's answers that the gold accepts, wherever the two mentions lie.
fn likeness(measure: EntityMeasure, gold: &Mention, run: &Mention, links: &[Entity]) -> f32 {
    if measure.needs_type() && gold.judged.label != run.judged.label {
        return 0.0;
    } else if !measure.needs_link() {
        return 1.0;
    }
    let (accepted, given) = (&links[gold.links.clone()], &links[run.links.clone()]);
    let right = given.iter().filter(|given| accepted.iter().any(|it| it.is(**given))).count();
    right as f32 / given.len().max(1) as f32
}

fn unjudged(span: &Span, side: usize, sentences: &[Range], label: u32, link: Option<&Entity>) -> Judged {
    Judged {
        range: span.range(),
        sentence: sentences.partition_point(|sentence| sentence.start <= span.start).saturating_sub(1) as u32,
        label,
        gold_label: label,
        cluster: link.map_or(0, |link| link.number),
        rival: None,
        credits: [UNCOUNTED; PAIRINGS],
        is_gold: side == 0,
        is_nil: link.is_some_and(|link| link.is_nil),
        is_typed: !span.label.is_empty(),
        is_linked: link.is_some(),
        is_found: false,
    }
}

fn place(span: &Span) -> Place {
    if span.fragments.is_empty() && span.morpheme.is_none() {
        return (span.range().reading_order(), 0);
    }
    let ends = span.fragments.iter().flat_map(|fragment| [fragment.start.0, fragment.end.0]);
    let shape: Vec<u8> = ends.chain(span.morpheme.map(i32::from)).flat_map(i32::to_le_bytes).collect();
    (span.range().reading_order(), Lots::new(0, "").of(&shape))
}
