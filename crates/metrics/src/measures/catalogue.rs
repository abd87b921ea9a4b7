//! Which measures a layer has, and what they are called.

use goldlens_model::vocabulary::{FORM, LEMMA, MORPHEMES, OTHER_SENSES, POS, SENSE};
use goldlens_model::{FeatureSpec, LayerKind, Schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Words,
    Segmentation,
    Tags,
    Morphemes,
    /// Over the key's words only, as the scorers of word senses have it.
    Accuracy,
    Senses,
    Detection,
    Antecedent,
    Mention,
    Muc,
    BCubed,
    CeafM,
    CeafE,
    Blanc,
    /// This and the next are the halves of BLANC.
    Links,
    NonLinks,
    Lea,
    Conll,
    Uas,
    Las,
    LasSubtypes,
    Predicates,
    ArgumentIdentification,
    ArgumentClassification,
    UnlabelledArcs,
    LabelledArcs,
    /// By its position in the schema.
    Feature(u16),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// As in JSON.
    pub name: String,
    pub title: String,
    /// What it is counted in.
    pub noun: &'static str,
    pub meaning: &'static str,
}

impl Measure {
    /// In the order in which they are read. A layer of plain mentions has none.
    pub fn of(schema: &Schema) -> Vec<Measure> {
        use Measure::*;
        let mut measures = match schema.kind {
            LayerKind::Morphology => vec![Segmentation, Tags, Morphemes, Words],
            LayerKind::Senses => vec![Accuracy, Senses],
            LayerKind::ZeroAnaphora => vec![Antecedent, Detection],
            LayerKind::Dependencies => vec![Las, Uas, LasSubtypes, Words],
            LayerKind::Roles => vec![ArgumentClassification, ArgumentIdentification, Predicates, Senses],
            LayerKind::Entities | LayerKind::Coreference => Vec::new(),
        };
        if schema.chains {
            measures.extend([Conll, Muc, BCubed, CeafE, CeafM, Blanc, Lea, Mention]);
        }
        if has_free_arcs(schema) {
            measures.extend([LabelledArcs, UnlabelledArcs]);
        }
        measures.extend(free_features(schema).map(|(position, _)| Feature(position)));
        measures
    }

    /// The one that stands for the layer. For mentions that is the exact span F1, which is not among these.
    pub fn headline(schema: &Schema) -> Option<Measure> {
        match schema.kind {
            LayerKind::Entities => None,
            LayerKind::Morphology => Some(Measure::Morphemes),
            LayerKind::Senses => Some(Measure::Accuracy),
            LayerKind::ZeroAnaphora => Some(Measure::Antecedent),
            LayerKind::Coreference => schema.chains.then_some(Measure::Conll),
            LayerKind::Dependencies => Some(Measure::Las),
            LayerKind::Roles => Some(Measure::ArgumentClassification),
        }
    }

    /// Those whose tallies it is derived from.
    pub fn parts(&self) -> &[Measure] {
        match self {
            Measure::Blanc => &[Measure::Links, Measure::NonLinks],
            Measure::Conll => &[Measure::Muc, Measure::BCubed, Measure::CeafE],
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether its one figure is its recall, rather than its F1.
    pub fn is_accuracy(self) -> bool {
        matches!(self, Measure::Accuracy | Measure::Feature(_))
    }

    pub fn is_of_chains(self) -> bool {
        (Measure::Mention..=Measure::Conll).contains(&self)
    }

    pub fn describe(self, schema: &Schema) -> Description {
        let (_, name, title, noun, meaning) = self.entry();
        let (name, title) = match self {
            Measure::Feature(position) => {
                let feature = feature_name(schema, position);
                (format!("{name}:{feature}"), format!("{title} {feature}"))
            }
            _ => (name.into(), title.into()),
        };
        Description { name, title, noun, meaning }
    }

    /// Its title, but for a feature's name.
    pub fn heading(self) -> &'static str {
        self.entry().2
    }

    /// Tells it from every other, and can be stored.
    pub fn number(self) -> u32 {
        self.entry().0
    }

    #[rustfmt::skip]
    fn entry(self) -> (u32, &'static str, &'static str, &'static str, &'static str) {
        use Measure::*;
        match self {
            Words => (1, "words", "Word F1", "word", "Tokens divided into the same words."),
            Segmentation => (2, "segmentation", "Segmentation accuracy", "word", "Words with the same morphemes or lemma, whatever the tags."),
            Tags => (3, "tags", "Tag accuracy", "word", "Words with the same tags in the same order, whatever the forms."),
            Morphemes => (4, "morphemes", "Morpheme F1", "morpheme", "Morphemes with the same form and tag, in the same word."),
            Accuracy => (5, "accuracy", "Sense accuracy", "word", "How often a word got the same sense."),
            Senses => (6, "senses", "Sense F1", "sense", "The same word and sense. A word that one left out counts against it."),
            Detection => (7, "detection", "Detection F1", "dropped word", "Something was dropped at the same predicate."),
            Antecedent => (8, "antecedent", "F1 with antecedent", "dropped word", "The same predicate, and the same antecedent or referent."),
            Mention => (9, "mention", "Mention F1", "mention", "The same words, whatever the type and the chain."),
            Muc => (10, "muc", "MUC", "mention", "The links that hold each chain together. Singletons do not count."),
            BCubed => (11, "b_cubed", "B³", "mention", "How much of each mention’s chain is shared."),
            CeafM => (12, "ceaf_m", "CEAF-m", "mention", "Mentions in common, when chains are paired one to one."),
            CeafE => (13, "ceaf_e", "CEAF-e", "mention", "Chains paired one to one. Short ones weigh as much as long ones."),
            Blanc => (14, "blanc", "BLANC", "mention", "Pairs of mentions that corefer, and pairs that do not, equally."),
            Links => (15, "links", "Coreferring pairs", "mention", "Pairs of mentions in one chain."),
            NonLinks => (16, "non_links", "Other pairs", "mention", "Pairs of mentions in different chains."),
            Lea => (17, "lea", "LEA", "mention", "Each chain’s shared links, weighted by its size."),
            Conll => (18, "conll", "CoNLL mean", "mention", "The mean F1 of MUC, B³ and CEAF-e."),
            Uas => (19, "uas", "UAS", "word", "Words with the same head."),
            Las => (20, "las", "LAS", "word", "Words with the same head and universal relation."),
            LasSubtypes => (21, "las_subtypes", "LAS with subtypes", "word", "The same, but nmod:poss differs from nmod."),
            Predicates => (22, "predicates", "Predicate F1", "predicate", "The same words are predicates."),
            ArgumentIdentification => (23, "argument_identification", "Argument identification F1", "argument", "The same phrase for the same predicate, whatever the role."),
            ArgumentClassification => (24, "argument_classification", "Argument classification F1", "argument", "The same predicate, phrase and role."),
            UnlabelledArcs => (25, "unlabelled_arcs", "Arc F1, unlabelled", "arc", "Arcs from and to the same words."),
            LabelledArcs => (26, "labelled_arcs", "Arc F1, labelled", "arc", "Arcs with the same ends and label."),
            Feature(position) => (256 + u32::from(position), "feature", "Feature", "shared span", "The same value, where both marked the span and either gave one."),
        }
    }
}

/// Whether it has arcs that its kind's own measures do not look at.
pub(super) fn has_free_arcs(schema: &Schema) -> bool {
    let is_taken =
        matches!(schema.kind, LayerKind::ZeroAnaphora | LayerKind::Dependencies | LayerKind::Roles);
    !is_taken && !schema.arc_labels.is_empty()
}

/// The features that its kind's own measures do not look at, with their positions.
pub(super) fn free_features(schema: &Schema) -> impl Iterator<Item = (u16, &FeatureSpec)> {
    let taken: &[&str] = match schema.kind {
        LayerKind::Morphology | LayerKind::Dependencies => &[MORPHEMES, FORM],
        LayerKind::Senses | LayerKind::Roles => &[SENSE, OTHER_SENSES, LEMMA, POS],
        _ => &[],
    };
    (0..=u16::MAX).zip(&schema.features).filter(move |(_, spec)| !taken.contains(&spec.name.as_str()))
}

pub(super) fn feature_name(schema: &Schema, position: u16) -> &str {
    schema.features.get(usize::from(position)).map_or("", |spec| &spec.name)
}
