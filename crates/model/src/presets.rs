//! The schemas that come with Goldlens: one for each kind of layer, and morphology with one tag set only.

use crate::tag_sets::{RELATIONS, ROLES, SEJONG, TagSet, UNIVERSAL};
use crate::vocabulary::*;
use crate::{ArcRule, Constraints, FeatureKind, FeatureSpec, Label, LayerKind, Schema, Style};

const ENTITY_LABELS: TagSet = &[
    ("PER", "A person or a character"),
    ("ORG", "An organisation"),
    ("LOC", "A place"),
    ("WORK", "A book, film, game or other creative work"),
    ("TV", "A series or a show"),
    ("MUSIC", "A song, an album or a band"),
    ("EVENT", "A named event"),
    ("ROLE", "A title, an office or an honour"),
    ("OTHER", "Any other name"),
];

const MENTION_TYPES: TagSet = &[
    (MENTION, "Words that refer to something"),
    ("person", "A person, or people"),
    ("place", "A place"),
    ("organization", "An organisation"),
    ("event", "Something that happens"),
    ("time", "A time or a date"),
    ("object", "A thing"),
    ("abstract", "An idea or a quality"),
    ("substance", "A material"),
    ("animal", "An animal"),
    ("plant", "A plant"),
];

impl Schema {
    pub const PRESETS: [&str; 9] = [
        "entities",
        "morphology",
        "senses",
        "zero-anaphora",
        "coreference",
        "dependencies",
        "roles",
        "morphology-sejong",
        "morphology-ud",
    ];

    pub fn preset(name: &str) -> Option<Schema> {
        match name {
            "morphology-sejong" => Some(morphology(&[SEJONG])),
            "morphology-ud" => Some(morphology(&[UNIVERSAL])),
            _ => LayerKind::named(name).map(Schema::of_kind),
        }
    }

    pub fn of_kind(kind: LayerKind) -> Schema {
        match kind {
            LayerKind::Entities => Schema { links: true, style: Style::Min, ..plain(kind, ENTITY_LABELS) },
            LayerKind::Morphology => morphology(&[SEJONG, UNIVERSAL]),
            LayerKind::Senses => senses(),
            LayerKind::ZeroAnaphora => zero_anaphora(),
            LayerKind::Coreference => Schema {
                links: true,
                chains: true,
                empty_spans: true,
                fragments: true,
                ..plain(kind, MENTION_TYPES)
            },
            LayerKind::Dependencies => dependencies(),
            LayerKind::Roles => roles(),
        }
    }

    fn with_arcs(mut self, labels: impl IntoIterator<Item = (String, String)>) -> Schema {
        let ids = (1..).skip(self.labels.len());
        self.arc_labels = ids.zip(labels).map(|(id, (name, about))| Label::new(id, &name, &about)).collect();
        self
    }
}

fn morphology(tag_sets: &[TagSet]) -> Schema {
    let tags = |sets: &[TagSet]| sets.iter().copied().flatten().map(|tag| tag.0.to_owned()).collect();
    let segments = FeatureSpec { kind: FeatureKind::Segments, tags: tags(tag_sets), ..required(MORPHEMES) };
    let universal = FeatureSpec { kind: FeatureKind::Tag, tags: tags(&[UNIVERSAL]), ..text(UPOS) };
    Schema {
        features: vec![segments, text(FORM), universal, text(XPOS), text(FEATS)],
        constraints: Constraints { flat: true, every_word: true, ..Constraints::default() },
        ..plain(LayerKind::Morphology, &[(WORD, "A word")])
    }
}

fn senses() -> Schema {
    Schema {
        features: vec![required(SENSE), text(OTHER_SENSES), text(LEMMA), text(POS)],
        ..plain(LayerKind::Senses, &[(SENSE, "A word or a phrase with its sense")])
    }
}

fn zero_anaphora() -> Schema {
    let labels = &[(SUBJECT, "A dropped subject"), (ANTECEDENT, "The words that it stands for")];
    let referents = names(&["speaker", "hearer", "generic", "outside"]);
    let to = names(&[ANTECEDENT]).into_iter().chain(referents.clone()).collect();
    let constraints = Constraints {
        attached: names(&[ANTECEDENT]),
        one_arc_from: names(&[SUBJECT]),
        arcs: vec![ArcRule { labels: Vec::new(), from: names(&[SUBJECT]), to }],
        ..Constraints::default()
    };
    let schema = plain(LayerKind::ZeroAnaphora, labels);
    Schema { empty_spans: true, context_spans: true, referents, constraints, ..schema }
        .with_arcs([(REFERS_TO.into(), "From what was dropped to what it stands for".into())])
}

fn dependencies() -> Schema {
    let constraints =
        Constraints { flat: true, every_word: true, tree: true, subtypes: true, ..Constraints::default() };
    let schema = plain(LayerKind::Dependencies, &[(WORD, "A word")]);
    Schema { referents: names(&[ROOT]), features: vec![text(FORM)], constraints, ..schema }
        .with_arcs(RELATIONS.iter().map(|&(name, about)| (name.into(), about.into())))
}

fn roles() -> Schema {
    let labels = &[(PREDICATE, "A word that takes arguments"), (ARGUMENT, "A phrase with a role")];
    let constraints = Constraints {
        attached: names(&[ARGUMENT]),
        arcs: vec![ArcRule { labels: Vec::new(), from: names(&[PREDICATE]), to: names(&[ARGUMENT]) }],
        ..Constraints::default()
    };
    let variant = |prefix: &'static str, meaning: &'static str| {
        ROLES.iter().map(move |(name, _)| (format!("{prefix}{name}"), format!("{meaning} {name}")))
    };
    let roles = ROLES
        .iter()
        .chain(&[("C-V", "A further word of the predicate")])
        .map(|&(name, about)| (name.into(), about.into()))
        .chain(variant("C-", "Continues"))
        .chain(variant("R-", "A relative word that stands for"));
    let sense = FeatureSpec { labels: names(&[PREDICATE]), ..text(SENSE) };
    Schema { features: vec![sense], constraints, ..plain(LayerKind::Roles, labels) }.with_arcs(roles)
}

fn plain(kind: LayerKind, labels: TagSet) -> Schema {
    let labels = (1..).zip(labels).map(|(id, (name, about))| Label::new(id, name, about)).collect();
    Schema { version: 1, kind, labels, style: Style::Nested, ..Schema::default() }
}

fn text(name: &str) -> FeatureSpec {
    FeatureSpec::new(name, FeatureKind::Text)
}

fn required(name: &str) -> FeatureSpec {
    FeatureSpec { required: true, ..text(name) }
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}
