//! The word lists that the patterns consult, read from the files in `rules/`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

const NEUTRAL: &str = include_str!("../rules/neutral.txt");
const ENGLISH: &str = include_str!("../rules/en.txt");
const OTHER_LANGUAGES: [(&str, &str); 4] = [
    ("de", include_str!("../rules/de.txt")),
    ("el", include_str!("../rules/el.txt")),
    ("es", include_str!("../rules/es.txt")),
    ("fr", include_str!("../rules/fr.txt")),
];

/// A section of a rule file. `rules/neutral.txt` says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum List {
    Titles,
    TitleModifiers,
    Honours,
    NameSuffixes,
    CompanySuffixes,
    Institutions,
    Designators,
    Connectors,
    Articles,
    SeriesJoiners,
    DescriptionOpeners,
    Instalments,
    PossessiveEndings,
    GenitiveEndings,
}

const SECTIONS: [(&str, List); 14] = [
    ("titles", List::Titles),
    ("title modifiers", List::TitleModifiers),
    ("honours", List::Honours),
    ("name suffixes", List::NameSuffixes),
    ("company suffixes", List::CompanySuffixes),
    ("institutions", List::Institutions),
    ("designators", List::Designators),
    ("connectors", List::Connectors),
    ("articles", List::Articles),
    ("series joiners", List::SeriesJoiners),
    ("description openers", List::DescriptionOpeners),
    ("instalments", List::Instalments),
    ("possessive endings", List::PossessiveEndings),
    ("genitive endings", List::GenitiveEndings),
];

#[derive(Debug)]
pub(crate) struct Rules(HashMap<List, HashSet<String>>);

impl Rules {
    /// The rules for a BCP 47 tag. English is always among them, as English names turn up in every language.
    pub fn of(language: Option<&str>) -> &'static Rules {
        static DEFAULT: LazyLock<Rules> = LazyLock::new(|| Rules::parse(&[NEUTRAL, ENGLISH]));
        static OTHERS: LazyLock<[(&str, Rules); OTHER_LANGUAGES.len()]> = LazyLock::new(|| {
            OTHER_LANGUAGES.map(|(tag, file)| (tag, Rules::parse(&[NEUTRAL, ENGLISH, file])))
        });
        let primary = language.and_then(|tag| tag.split(['-', '_']).next()).unwrap_or_default();
        OTHERS.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(primary)).map_or(&DEFAULT, |(_, rules)| rules)
    }

    pub fn has(&self, list: List, phrase: &str) -> bool {
        self.0.get(&list).is_some_and(|entries| entries.contains(&key(list, phrase)))
    }

    pub fn entries(&self, list: List) -> impl Iterator<Item = &str> {
        self.0.get(&list).into_iter().flatten().map(String::as_str)
    }

    fn parse(files: &[&'static str]) -> Rules {
        let mut lists: HashMap<List, HashSet<String>> = HashMap::new();
        for (section, entry) in files.iter().copied().flat_map(sectioned_entries) {
            let (_, list) = SECTIONS.iter().find(|(name, _)| *name == section).expect("a known section");
            lists.entry(*list).or_default().insert(key(*list, entry));
        }
        Rules(lists)
    }
}

/// Each comma-separated entry of a rule file, with the `[section]` that it stands under.
pub(crate) fn sectioned_entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut section = "";
    file.lines().map(str::trim).filter(|line| !line.starts_with('#')).flat_map(move |mut line| {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            (section, line) = (name, "");
        }
        line.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(move |entry| (section, entry))
    })
}

/// Full stops never matter. Case matters in honours, where "MA" is a degree and "Ma" a surname.
fn key(list: List, phrase: &str) -> String {
    let bare = phrase.replace('.', "").split_whitespace().collect::<Vec<_>>().join(" ");
    if list == List::Honours { bare } else { bare.to_lowercase() }
}
