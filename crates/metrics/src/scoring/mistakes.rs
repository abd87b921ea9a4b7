//! The errors behind a figure.

mod of_layers;
mod of_mentions;

use std::fmt;

use goldlens_model::{Document, DocumentLayer, IndexedText, Range, Span};
use serde::{Deserialize, Serialize};

use super::coverage::Sides;
use super::{Answer, Metric, ScoredDocument, Scores, Subset};

/// Of the words that an error quotes.
const QUOTED_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mistake {
    pub kind: MistakeKind,
    /// Its id.
    pub document: String,
    /// Of both sides' spans together.
    pub range: Range,
    /// Null where that side has nothing there.
    pub gold: Option<Said>,
    pub system: Option<Said>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Said {
    pub range: Range,
    pub text: String,
    /// Its type, analysis, sense, relation or role.
    pub value: String,
    /// Several are parted by spaces.
    pub link: Option<String>,
    /// The head, predicate, antecedent or earlier mention that it goes with.
    pub partner: Option<Range>,
    pub partner_text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MistakeKind {
    Missed,
    Spurious,
    Boundary,
    Type,
    Link,
    /// One side says NIL, and the other names an entity.
    Nil,
    Cluster,
    Segmentation,
    Tag,
    Sense,
    Head,
    Relation,
    Role,
    Antecedent,
    Chain,
    Feature,
}

/// One document's errors, as they are found.
struct Listing<'a> {
    document: &'a Document,
    text: IndexedText<'a>,
    /// The only type that is wanted.
    label: Option<&'a str>,
    mistakes: Vec<Mistake>,
}

impl Scores {
    /// The ids of those that may have any, in order, so that the others need not be fetched.
    pub fn documents_with_mistakes(&self, metric: Metric, subset: &Subset) -> Vec<&str> {
        let has_any = |document: &&ScoredDocument| match metric {
            Metric::Entity(measure) => self.judged[document.judged.clone()].iter().any(|mention| {
                mention.credit(measure).is_some_and(|credit| {
                    credit < 1.0
                        || measure.is_of_clusters() && self.strays.contains(&(document.lot, mention.range))
                })
            }),
            Metric::Layer(measure) => {
                self.tallies[document.tallies.clone()].iter().any(|(_, part, tally)| {
                    let whole = part.whole() as i64;
                    measure.parts().contains(part)
                        && (tally.recalled < tally.key * whole || tally.confirmed < tally.response * whole)
                })
            }
        };
        self.within(subset).into_iter().filter(has_any).map(|document| document.id.as_str()).collect()
    }

    /// In reading order, for a document as it was added. Of the subset, only the type is looked at.
    pub fn mistakes(
        &self,
        metric: Metric,
        subset: &Subset,
        document: &Document,
        gold: &DocumentLayer,
        answer: Answer,
    ) -> Vec<Mistake> {
        let Some(sides) = Sides::of(&self.rules, document, gold, answer).0 else { return Vec::new() };
        let text = IndexedText::new(&document.text);
        let mut listing = Listing { document, text, label: subset.label(), mistakes: Vec::new() };
        match metric {
            Metric::Entity(own) if own.compares_entities() && !self.entities.are_comparable() => {}
            Metric::Entity(own) => listing.of_mentions(self, own, sides.both()),
            Metric::Layer(own) => listing.of_layer(&self.rules.schema, own, sides.both()),
        }
        listing.mistakes.sort_by_key(|mistake| (mistake.range.reading_order(), mistake.kind));
        listing.mistakes
    }
}

impl Listing<'_> {
    /// `kind` is for where both sides have something.
    fn add(&mut self, kind: MistakeKind, [gold, system]: [Option<Said>; 2]) {
        let (kind, range) = match (&gold, &system) {
            (Some(gold), Some(system)) => (kind, gold.range.union(system.range)),
            (Some(gold), None) => (MistakeKind::Missed, gold.range),
            (None, Some(system)) => (MistakeKind::Spurious, system.range),
            (None, None) => return,
        };
        self.mistakes.push(Mistake { kind, document: self.document.id.clone(), range, gold, system });
    }

    fn said(&self, span: &Span, value: &str, partner: Option<&Span>) -> Said {
        let words = |span: &Span| {
            let form = span.feature(goldlens_model::vocabulary::FORM);
            form.or(self.text.slice(span.range())).unwrap_or_default().chars().take(QUOTED_CHARS).collect()
        };
        let links = span.link.iter().chain(&span.other_links).map(|link| link.as_str());
        Said {
            range: span.range(),
            text: words(span),
            value: value.into(),
            link: span.link.is_some().then(|| Vec::from_iter(links).join(" ")),
            partner: partner.map(Span::range),
            partner_text: partner.map(words),
        }
    }
}

impl MistakeKind {
    pub const ALL: [MistakeKind; 16] = {
        use MistakeKind::*;
        [
            Missed,
            Spurious,
            Boundary,
            Type,
            Link,
            Nil,
            Cluster,
            Segmentation,
            Tag,
            Sense,
            Head,
            Relation,
            Role,
            Antecedent,
            Chain,
            Feature,
        ]
    };

    /// As in JSON.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub fn title(self) -> &'static str {
        self.entry().1
    }

    fn entry(self) -> (&'static str, &'static str) {
        match self {
            MistakeKind::Missed => ("missed", "Missed"),
            MistakeKind::Spurious => ("spurious", "Spurious"),
            MistakeKind::Boundary => ("boundary", "Boundary"),
            MistakeKind::Type => ("type", "Type"),
            MistakeKind::Link => ("link", "Link"),
            MistakeKind::Nil => ("nil", "NIL"),
            MistakeKind::Cluster => ("cluster", "Cluster"),
            MistakeKind::Segmentation => ("segmentation", "Segmentation"),
            MistakeKind::Tag => ("tag", "Tag"),
            MistakeKind::Sense => ("sense", "Sense"),
            MistakeKind::Head => ("head", "Head"),
            MistakeKind::Relation => ("relation", "Relation"),
            MistakeKind::Role => ("role", "Role"),
            MistakeKind::Antecedent => ("antecedent", "Antecedent"),
            MistakeKind::Chain => ("chain", "Chain"),
            MistakeKind::Feature => ("feature", "Feature"),
        }
    }
}

/// As in `“Oslo” LOC dbr:Oslo`, or `“won” ccomp ← “said”`.
impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "“{}”", self.text)?;
        let details = [Some(&self.value), self.link.as_ref()].into_iter().flatten();
        details.filter(|detail| !detail.is_empty()).try_for_each(|detail| write!(f, " {detail}"))?;
        self.partner_text.iter().try_for_each(|partner| write!(f, " ← “{partner}”"))
    }
}
