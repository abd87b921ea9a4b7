//! The measures that a layer is scored by: those of mentions, and those of its kind.

use goldlens_model::{LayerKind, Schema};

use crate::measures::{Description, Measure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    Entity(EntityMeasure),
    Layer(Measure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntityMeasure {
    Mention,
    Typed,
    Linked,
    TypedLinked,
    MentionOverlap,
    TypedOverlap,
    LinkedOverlap,
    TypeAccuracy,
    LinkAccuracy,
    LinkedInKb,
    LinkedNil,
    BCubed,
    BCubedPlus,
    BCubedPlusInKb,
    BCubedPlusNil,
    CeafM,
}

impl Metric {
    /// In the order in which they are read.
    pub fn of(schema: &Schema) -> Vec<Metric> {
        let has_mentions = schema.kind == LayerKind::Entities;
        let own = Measure::of(schema).into_iter().filter(|own| !has_mentions || *own != Measure::Mention);
        let of_mentions = EntityMeasure::ALL.into_iter().filter(|_| has_mentions).map(Metric::Entity);
        of_mentions.chain(own.map(Metric::Layer)).collect()
    }

    /// By its name in JSON.
    pub fn named(schema: &Schema, name: &str) -> Option<Metric> {
        Metric::of(schema).into_iter().find(|metric| metric.describe(schema).name == name)
    }

    pub fn describe(self, schema: &Schema) -> Description {
        match self {
            Metric::Entity(measure) => {
                let (name, title, meaning) = measure.entry();
                Description { name: name.into(), title: title.into(), noun: "mention", meaning }
            }
            Metric::Layer(measure) => {
                let own = measure.describe(schema);
                // Beside mentions, these two names go to the clusters that links make.
                if schema.kind == LayerKind::Entities && matches!(measure, Measure::BCubed | Measure::CeafM) {
                    let (name, title) = (format!("chain_{}", own.name), format!("{} of chains", own.title));
                    return Description { name, title, ..own };
                }
                own
            }
        }
    }

    /// Whether its one figure is its recall, rather than its F1.
    pub fn is_accuracy(self) -> bool {
        match self {
            Metric::Entity(own) => matches!(own, EntityMeasure::TypeAccuracy | EntityMeasure::LinkAccuracy),
            Metric::Layer(own) => own.is_accuracy(),
        }
    }

    /// Whether it can be given for one type, tag, relation, role or referent.
    pub fn splits_by_type(self) -> bool {
        use Measure::{Antecedent, ArgumentClassification, Las, Tags};
        matches!(self, Metric::Entity(_) | Metric::Layer(Tags | Las | ArgumentClassification | Antecedent))
    }
}

impl EntityMeasure {
    pub const ALL: [EntityMeasure; 16] = {
        use EntityMeasure::*;
        [
            Mention,
            Typed,
            Linked,
            TypedLinked,
            MentionOverlap,
            TypedOverlap,
            LinkedOverlap,
            TypeAccuracy,
            LinkAccuracy,
            LinkedInKb,
            LinkedNil,
            BCubed,
            BCubedPlus,
            BCubedPlusInKb,
            BCubedPlusNil,
            CeafM,
        ]
    };

    pub(super) fn needs_type(self) -> bool {
        use EntityMeasure::*;
        matches!(self, Typed | TypedLinked | TypedOverlap | TypeAccuracy)
    }

    pub(super) fn needs_link(self) -> bool {
        use EntityMeasure::*;
        !matches!(self, Mention | Typed | MentionOverlap | TypedOverlap | TypeAccuracy)
    }

    /// Whether a link of the run must name the same entity as one of the gold.
    pub(super) fn compares_entities(self) -> bool {
        use EntityMeasure::*;
        self.needs_link() && !matches!(self, LinkedNil | BCubed | BCubedPlusNil | CeafM)
    }

    pub(super) fn is_of_clusters(self) -> bool {
        self >= EntityMeasure::BCubed
    }

    /// Whether it counts only NIL mentions, or only the others.
    pub(super) fn only_nil(self) -> Option<bool> {
        match self {
            EntityMeasure::LinkedNil | EntityMeasure::BCubedPlusNil => Some(true),
            EntityMeasure::LinkedInKb | EntityMeasure::BCubedPlusInKb => Some(false),
            _ => None,
        }
    }

    #[rustfmt::skip]
    fn entry(self) -> (&'static str, &'static str, &'static str) {
        use EntityMeasure::*;
        match self {
            Mention => ("mention", "Mention", "The same words, whatever the type and the link."),
            Typed => ("typed", "Typed", "The same words and type."),
            Linked => ("linked", "Linked", "The same words, and a link that the gold accepts. Any NIL matches any other."),
            TypedLinked => ("typed_linked", "Typed and linked", "The same words, type and link."),
            MentionOverlap => ("mention_overlap", "Mention, overlapping", "Words in common. Each mention is paired at most once."),
            TypedOverlap => ("typed_overlap", "Typed, overlapping", "Words in common, and the same type."),
            LinkedOverlap => ("linked_overlap", "Linked, overlapping", "Words in common, and a link that the gold accepts."),
            TypeAccuracy => ("type_accuracy", "Type accuracy", "Of the mentions that were found, those with the right type."),
            LinkAccuracy => ("link_accuracy", "Link accuracy", "Of the mentions that were found, those with a right link."),
            LinkedInKb => ("linked_in_kb", "Linked, in KB", "Links to the knowledge base only."),
            LinkedNil => ("linked_nil", "Linked, NIL", "Mentions of entities that the knowledge base lacks."),
            BCubed => ("b_cubed", "B³", "How much of each mention’s cluster is shared, across documents."),
            BCubedPlus => ("b_cubed_plus", "B³+", "B³, in which mentions are rightly together only if their link is right."),
            BCubedPlusInKb => ("b_cubed_plus_in_kb", "B³+, in KB", "B³+ of the links to the knowledge base."),
            BCubedPlusNil => ("b_cubed_plus_nil", "B³+, NIL", "B³+ of the NIL clusters."),
            CeafM => ("ceaf_m", "CEAF-m", "Mentions in common, when clusters are paired one to one."),
        }
    }
}
