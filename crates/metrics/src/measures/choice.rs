//! What annotators choose between, and what two of them chose in one place.

use goldlens_model::{Annotation, FeatureKind, LayerKind, Schema, Span};

use super::catalogue::{feature_name, free_features, has_free_arcs};
use super::{Standing, score_choices};

/// One kind of choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facet {
    Tags,
    Senses,
    /// The referent of what was dropped, or the label of its antecedent.
    Referents,
    /// Whether a mention stands alone, starts a chain or continues one.
    Chaining,
    /// Without subtypes.
    Relations,
    Roles,
    Arcs,
    /// A tag, by its position in the schema.
    Feature(u16),
}

/// What one side chose.
#[derive(Clone, Copy, Debug)]
pub struct Pick<'a> {
    pub value: &'a str,
    pub span: &'a Span,
    /// The head, predicate, antecedent or earlier mention that it goes with.
    pub partner: Option<&'a Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    pub facet: Facet,
    /// The key's and the response's; `None` for a side that has nothing there.
    pub picks: [Option<Pick<'a>>; 2],
    /// Whether both chose, and their partners differ.
    pub partners_differ: bool,
}

impl<'a> Pick<'a> {
    pub(super) fn of(span: &'a Span, value: &'a str) -> Pick<'a> {
        Pick { value, span, partner: None }
    }
}

impl<'a> Choice<'a> {
    pub(super) fn new(facet: Facet, picks: [Option<Pick<'a>>; 2]) -> Choice<'a> {
        Choice { facet, picks, partners_differ: false }
    }
}

impl Facet {
    pub fn of(schema: &Schema) -> Vec<Facet> {
        let mut facets = match schema.kind {
            LayerKind::Morphology => vec![Facet::Tags],
            LayerKind::Senses => vec![Facet::Senses],
            LayerKind::ZeroAnaphora => vec![Facet::Referents],
            LayerKind::Dependencies => vec![Facet::Relations],
            LayerKind::Roles => vec![Facet::Roles, Facet::Senses],
            LayerKind::Entities | LayerKind::Coreference => Vec::new(),
        };
        facets.extend(schema.chains.then_some(Facet::Chaining));
        facets.extend(has_free_arcs(schema).then_some(Facet::Arcs));
        let tags = free_features(schema).filter(|(_, spec)| spec.kind == FeatureKind::Tag);
        facets.extend(tags.map(|(position, _)| Facet::Feature(position)));
        facets
    }

    pub fn named(schema: &Schema, name: &str) -> Option<Facet> {
        Facet::of(schema).into_iter().find(|facet| facet.name(schema) == name)
    }

    /// Everything of this kind that one annotation has chosen.
    pub fn picks<'a>(self, schema: &Schema, annotation: &'a Annotation) -> Vec<Pick<'a>> {
        let mut picks = Vec::new();
        let mut visit = |choice: Choice<'a>| picks.extend(choice.picks[0].filter(|_| choice.facet == self));
        score_choices(schema, Standing::Peer, [annotation; 2], &mut visit);
        picks
    }

    /// As in JSON.
    pub fn name(self, schema: &Schema) -> String {
        match self {
            Facet::Feature(position) => format!("feature:{}", feature_name(schema, position)),
            _ => self.entry().1.into(),
        }
    }

    /// What one of its values is called.
    pub fn noun(self, schema: &Schema) -> &str {
        match self {
            Facet::Feature(position) => feature_name(schema, position),
            _ => self.entry().2,
        }
    }

    /// What the other person did where only one made a choice.
    pub fn if_alone(self) -> &'static str {
        match self {
            Facet::Tags => "Segmented otherwise",
            Facet::Relations => "Other words",
            Facet::Feature(_) => "No value",
            Facet::Roles | Facet::Arcs => "No such arc",
            _ => "Not marked",
        }
    }

    /// What they did where the value is the same and the partner is not, if that can be.
    pub fn if_partners_differ(self) -> Option<&'static str> {
        match self {
            Facet::Relations => Some("Other head"),
            Facet::Referents | Facet::Chaining => Some("Other antecedent"),
            _ => None,
        }
    }

    /// Whether every place offers the same few values. Only then do chance and a whole matrix mean anything.
    pub fn is_closed(self) -> bool {
        self != Facet::Senses
    }

    /// Tells it from every other, and can be stored.
    pub fn number(self) -> u32 {
        self.entry().0
    }

    fn entry(self) -> (u32, &'static str, &'static str) {
        match self {
            Facet::Tags => (1, "tags", "tag"),
            Facet::Senses => (2, "senses", "sense"),
            Facet::Referents => (3, "referents", "referent"),
            Facet::Chaining => (4, "chaining", "place in a chain"),
            Facet::Relations => (5, "relations", "relation"),
            Facet::Roles => (6, "roles", "role"),
            Facet::Arcs => (7, "arcs", "arc label"),
            Facet::Feature(position) => (256 + u32::from(position), "", ""),
        }
    }
}
