//! Layers call the same kinds of entity by different labels; `rules/labels.txt` says which is which.

use std::sync::LazyLock;

use goldlens_model::Schema;

use crate::rules::sectioned_entries;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Person,
    Organisation,
    Place,
    Work,
    Event,
    Role,
    /// Adjectives, dates and whatever else a tag set does not count as a name.
    Other,
}

static KINDS: LazyLock<Vec<(Kind, &str)>> = LazyLock::new(|| {
    let kind = |section| match section {
        "person" => Kind::Person,
        "organisation" => Kind::Organisation,
        "place" => Kind::Place,
        "work" => Kind::Work,
        "event" => Kind::Event,
        "role" => Kind::Role,
        "other" => Kind::Other,
        _ => panic!("rules/labels.txt has the unknown section {section}"),
    };
    sectioned_entries(include_str!("../rules/labels.txt"))
        .map(|(section, name)| (kind(section), name))
        .collect()
});

pub(crate) static PRESET_LABELS: LazyLock<Vec<String>> =
    LazyLock::new(|| Schema::preset("entities").unwrap_or_default().label_names());

impl Kind {
    pub fn of(label: &str) -> Option<Kind> {
        KINDS.iter().find(|(_, name)| name.eq_ignore_ascii_case(label)).map(|(kind, _)| *kind)
    }

    /// The layer's label for this kind. A layer that takes any label gets the preset's.
    pub fn label(self, labels: &[String]) -> Option<&str> {
        let labels = if labels.is_empty() { &PRESET_LABELS } else { labels };
        let mut names = KINDS.iter().filter(|(kind, _)| *kind == self);
        names.find_map(|(_, name)| labels.iter().find(|label| label.eq_ignore_ascii_case(name))).map(|l| &**l)
    }
}

pub(crate) fn is_allowed(label: &str, labels: &[String]) -> bool {
    labels.is_empty() || labels.iter().any(|allowed| allowed == label)
}
