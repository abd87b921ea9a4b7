//! Explains each mention that a measure took for wrong by what the other side has there.

use goldlens_model::Annotation;

use super::{Listing, MistakeKind};
use crate::scoring::links::Entities;
use crate::scoring::mentions::{Judged, Matcher};
use crate::scoring::names::Names;
use crate::scoring::scores::lot_of;
use crate::scoring::{EntityMeasure, Scores};

impl Listing<'_> {
    pub(super) fn of_mentions(&mut self, scores: &Scores, measure: EntityMeasure, sides: [&Annotation; 2]) {
        let (mut matcher, mut labels) = (Matcher::default(), Names::default());
        matcher.judge(sides, &[], &mut labels, &mut Entities::default(), &scores.rules.same_as);
        matcher.pair(measure.pairing());
        matcher.give_credit(measure.pairing());
        let Matcher { mentions, mut matching, .. } = matcher;

        let lot = lot_of(&self.document.id);
        let falls_short = |mention: &Judged| mention.credit(measure).is_some_and(|credit| credit < 1.0);
        let is_wrong = |mention: &Judged| {
            let is_clustered =
                measure.is_of_clusters() && mention.rival.is_some() && mention.credit(measure).is_some();
            falls_short(mention) || is_clustered && scores.strays.contains(&(lot, mention.range))
        };
        let judged = |side: usize, at: usize| &mentions[side][at].judged;
        matching.pair(false, |gold, run| is_wrong(judged(0, gold)) && is_wrong(judged(1, run)));
        matching.pair(true, |gold, run| is_wrong(judged(0, gold)) || is_wrong(judged(1, run)));

        let wanted = self.label.map(|label| labels.find(label));
        let from_gold = matching.partners[0].iter().enumerate().map(|(at, partner)| [Some(at), *partner]);
        let alone = matching.partners[1].iter().enumerate().filter(|(_, partner)| partner.is_none());
        for pair in from_gold.chain(alone.map(|(at, _)| [None, Some(at)])) {
            let both = [0, 1].map(|side| pair[side].map(|at| judged(side, at)));
            let is_wanted =
                |mention: &Judged| wanted.is_none_or(|label| label == Some(mention.label_for(measure)));
            if !both.iter().flatten().any(|mention| is_wrong(mention) && is_wanted(mention)) {
                continue;
            }
            let spans = [0, 1].map(|side| pair[side].map(|at| &sides[side].spans[mentions[side][at].span]));
            let kind = match (both, spans) {
                (_, [Some(gold), Some(run)]) if !gold.is_at(run) && !measure.allows_overlap() => {
                    MistakeKind::Boundary
                }
                ([Some(gold), Some(run)], _) => match () {
                    _ if !falls_short(gold) && !falls_short(run) => MistakeKind::Cluster,
                    _ if measure.needs_type() && gold.label != run.label => MistakeKind::Type,
                    _ if !measure.needs_link() => MistakeKind::Boundary,
                    _ if gold.is_nil != run.is_nil => MistakeKind::Nil,
                    _ => MistakeKind::Link,
                },
                _ => MistakeKind::Missed,
            };
            self.add(kind, spans.map(|span| span.map(|span| self.said(span, &span.label, None))));
        }
    }
}
