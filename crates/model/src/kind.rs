//! The kinds of layer that have an editor of their own, and the names by which their annotations are read.

use serde::{Deserialize, Serialize};

use crate::Annotation;

/// Chooses a layer's editor, its measures and its place in a file. What is valid is up to the schema alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum LayerKind {
    /// Labelled mentions, with whatever links, features and arcs the schema allows.
    #[default]
    Entities,
    Morphology,
    Senses,
    ZeroAnaphora,
    Coreference,
    Dependencies,
    Roles,
}

impl LayerKind {
    pub const ALL: [LayerKind; 7] = {
        use LayerKind::*;
        [Entities, Morphology, Senses, ZeroAnaphora, Coreference, Dependencies, Roles]
    };

    /// Also the name of its preset, and of its layer in a file.
    pub fn name(self) -> &'static str {
        match self {
            LayerKind::Entities => "entities",
            LayerKind::Morphology => "morphology",
            LayerKind::Senses => "senses",
            LayerKind::ZeroAnaphora => "zero-anaphora",
            LayerKind::Coreference => "coreference",
            LayerKind::Dependencies => "dependencies",
            LayerKind::Roles => "roles",
        }
    }

    /// By its own name, or that of one of its presets.
    pub fn named(name: &str) -> Option<LayerKind> {
        match name {
            "morphology-sejong" | "morphology-ud" => Some(LayerKind::Morphology),
            _ => LayerKind::ALL.into_iter().find(|kind| kind.name() == name),
        }
    }

    /// Of a layer in a file. A project may have given it any name, so what it holds counts too.
    pub fn in_file(name: &str, annotation: &Annotation) -> Option<LayerKind> {
        use vocabulary::*;
        let (spans, arcs) = (&annotation.spans, &annotation.arcs);
        let has_only = |labels: &[&str]| spans.iter().all(|span| labels.contains(&span.label.as_str()));
        let has_feature = |feature| spans.iter().any(|span| span.features.contains_key(feature));
        let signs = [
            (LayerKind::Morphology, &[WORD][..], has_feature(MORPHEMES)),
            (LayerKind::Dependencies, &[WORD], arcs.iter().any(|arc| arc.from == ROOT)),
            (LayerKind::Senses, &[SENSE], has_feature(SENSE)),
            (LayerKind::Roles, &[PREDICATE, ARGUMENT], !arcs.is_empty()),
            (LayerKind::ZeroAnaphora, &[SUBJECT, ANTECEDENT], arcs.iter().any(|arc| arc.label == REFERS_TO)),
        ];
        let held = || signs.into_iter().find(|(_, labels, is_shown)| *is_shown && has_only(labels));
        LayerKind::named(name).or_else(|| Some(held()?.0))
    }

    /// The kind that it builds on, where a project has a layer of that kind.
    pub fn base(self) -> Option<LayerKind> {
        match self {
            LayerKind::Senses | LayerKind::Dependencies => Some(LayerKind::Morphology),
            LayerKind::Roles => Some(LayerKind::Dependencies),
            _ => None,
        }
    }
}

/// The labels, features and referents that editors, measures and formats know by name.
pub mod vocabulary {
    /// In morphology and dependencies, the label of every span. The words of a multiword token each cover the
    /// whole token, are numbered by `morpheme`, and have a `FORM`.
    pub const WORD: &str = "word";
    pub const FORM: &str = "form";
    /// A word's segments. With a universal tag there is one, whose form is the lemma.
    pub const MORPHEMES: &str = "morphemes";
    /// Given where the segments' tags are not universal ones.
    pub const UPOS: &str = "upos";
    /// Given where they are.
    pub const XPOS: &str = "xpos";
    pub const FEATS: &str = "feats";

    /// The label of every span in senses, and the feature that holds a word's or a predicate's sense.
    pub const SENSE: &str = "sense";
    /// Further senses that the gold accepts, separated by spaces.
    pub const OTHER_SENSES: &str = "other_senses";
    pub const LEMMA: &str = "lemma";
    pub const POS: &str = "pos";
    /// A value of `SENSE`.
    pub const NOT_IN_INVENTORY: &str = "NONE";

    /// The referent that a tree hangs from, and the label of that arc. Arcs run from head to dependent.
    pub const ROOT: &str = "root";

    /// A role is an arc from a predicate to an argument.
    pub const PREDICATE: &str = "predicate";
    pub const ARGUMENT: &str = "argument";

    /// A dropped word is an empty span where its predicate starts, with one arc to an antecedent or a referent.
    pub const SUBJECT: &str = "subject";
    pub const ANTECEDENT: &str = "antecedent";
    pub const REFERS_TO: &str = "refers-to";

    /// In coreference, the label of a mention whose type is not given.
    pub const MENTION: &str = "mention";
}
