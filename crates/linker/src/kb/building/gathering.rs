//! Makes one entity of its facts.

use std::collections::BTreeMap;

use super::facts::{About, Fact, REDIRECT};
use super::keyphrases::{self, Tally};
use super::kinds::{self, Classes};
use super::neighbours::{Neighbours, keep_least};
use crate::kb::ids;
use crate::kb::record::{Record, Wording};
use crate::names;

// What one entity keeps. Further ids are still found, and further names are if they have been used.
const MOST_NAMES: usize = 20_000;
const MOST_SAME_AS: usize = 1000;
const MOST_RELATED: usize = 300;
const MOST_LANGUAGES: usize = 1000;
const MOST_KINDS: usize = 100;

pub struct Context<'a> {
    pub neighbours: &'a Neighbours,
    pub classes: &'a Classes,
    /// The base's own, the first the most wanted. Keyphrases are taken from these.
    pub languages: &'a [String],
}

#[derive(Clone, Copy, Default)]
pub struct Naming {
    pub uses: u32,
    pub is_title: bool,
}

pub struct Gathered {
    pub record: Record,
    /// By their folded form.
    pub names: BTreeMap<String, Naming>,
    /// Each with whether it redirects.
    pub other_ids: Vec<(String, bool)>,
}

type Ranked = Option<(u32, String)>;

#[derive(Default)]
pub struct Gathering {
    ids: Vec<(u32, String)>,
    /// By language, the label and the description.
    wordings: BTreeMap<String, [Ranked; 2]>,
    names: BTreeMap<String, Naming>,
    /// The spelling at hand and the commonest so far, with their uses.
    spellings: [(u32, String); 2],
    /// How often each type is given, by its standing and its words.
    kinds: BTreeMap<(u32, String), u32>,
    kind_of: Ranked,
    classes: Vec<String>,
    is_disambiguation: bool,
    popularity: u32,
    uses: u32,
    citations: u32,
    terms: Tally,
    related: Tally,
}

impl Gathering {
    pub fn add(&mut self, fact: Fact, context: &Context) {
        let text = if fact.about == About::Terms { "" } else { fact.text() };
        match fact.about {
            About::Id => self.ids.push((fact.number, text.into())),
            About::Label | About::Description => {
                if self.wordings.len() < MOST_LANGUAGES {
                    let wording = self.wordings.entry(fact.language.into()).or_default();
                    keep_least(
                        &mut wording[usize::from(fact.about == About::Description)],
                        fact.number,
                        text,
                    );
                }
                if fact.about == About::Label {
                    self.title(text, true, false);
                }
            }
            About::Name => self.used_name(text, fact, context),
            About::Kind if self.kinds.len() < MOST_KINDS => {
                *self.kinds.entry((fact.number, text.into())).or_default() += 1;
            }
            About::KindOf => {
                let label = context.neighbours.get(text).map(|it| it.label).filter(|label| !label.is_empty());
                if let Some(label) = kinds::of_item(text).or(label) {
                    keep_least(&mut self.kind_of, fact.number, label);
                }
            }
            About::Class if self.classes.len() < MOST_KINDS => self.classes.push(text.into()),
            About::Kind | About::Class => {}
            About::Disambiguation => self.is_disambiguation = true,
            About::Popularity => self.popularity = self.popularity.max(fact.number),
            About::Cited => self.citations = self.citations.saturating_add(1),
            About::Terms => self.terms.add(fact.terms(), fact.number),
            About::Related => {
                let known = context.neighbours.get(text);
                self.related.add([known.as_ref().map_or_else(|| names::key(text), |it| it.key)], 1);
                let label =
                    known.map_or_else(|| ids::name_in(text).unwrap_or_default(), |it| it.local_label.into());
                self.terms.add(names::terms(&label, None), keyphrases::RELATED);
            }
        }
    }

    fn used_name(&mut self, text: &str, fact: Fact, context: &Context) {
        self.uses = self.uses.saturating_add(fact.number);
        self.name(text, Naming { uses: fact.number, is_title: false });
        // Facts that are alike come together.
        let [at_hand, commonest] = &mut self.spellings;
        if at_hand.1 != text {
            *at_hand = (0, text.into());
            if context.languages.iter().any(|language| language == fact.language) || fact.number > 0 {
                self.terms.add(names::terms(text, Some(fact.language)), keyphrases::NAME);
            }
        }
        at_hand.0 = at_hand.0.saturating_add(fact.number);
        if at_hand.0 > commonest.0 || commonest.1.is_empty() {
            commonest.clone_from(at_hand);
        }
    }

    fn name(&mut self, text: &str, naming: Naming) {
        let known = self.names.entry(names::fold(text)).or_default();
        *known = Naming {
            uses: known.uses.saturating_add(naming.uses),
            is_title: known.is_title || naming.is_title,
        };
        if self.names.len() > MOST_NAMES {
            let mut uses: Vec<u32> = self.names.values().map(|naming| naming.uses).collect();
            let median = *uses.select_nth_unstable(MOST_NAMES / 2).1;
            let mut titles = 0..MOST_NAMES / 4;
            self.names.retain(|_, naming| naming.uses > median || naming.is_title && titles.next().is_some());
        }
    }

    fn title(&mut self, text: &str, is_title: bool, is_article: bool) {
        self.name(text, Naming { uses: 0, is_title });
        if let Some(bare) = ids::unqualified(text, is_article) {
            self.name(bare, Naming::default());
        }
    }

    pub fn finish(mut self, context: &Context) -> Gathered {
        let mut all_ids = std::mem::take(&mut self.ids);
        all_ids.sort();
        for (rank, id) in &all_ids {
            if let Some((_, title)) = ids::article(id) {
                self.title(&title.replace('_', " "), false, true);
                self.is_disambiguation |= *rank < REDIRECT && title.ends_with("_(disambiguation)");
            }
        }
        if self.wordings.values().all(|[label, _]| label.is_none()) {
            self.label_from(&all_ids);
        }
        let mut all_ids = all_ids.into_iter().map(|(rank, id)| (id, rank >= REDIRECT));
        let (id, other_ids): (String, Vec<_>) = (all_ids.next().unwrap_or_default().0, all_ids.collect());
        let same_as = other_ids.iter().filter(|(_, redirects)| !redirects).take(MOST_SAME_AS);
        let (wordings, kind) = (self.take_wordings(context.languages), self.take_kind(context.classes));
        let mut related = self.related.commonest(MOST_RELATED);
        related.retain(|key| *key != names::key(&id));
        self.names.remove("");
        let popularity = self.popularity.saturating_add(self.uses);
        let record = Record {
            id,
            kind,
            is_disambiguation: self.is_disambiguation,
            popularity: if popularity > 0 { popularity } else { self.citations },
            wordings,
            same_as: same_as.map(|(id, _)| id.clone()).collect(),
            terms: self.terms.weights(&context.neighbours.frequencies),
            related,
        };
        Gathered { record, names: self.names, other_ids }
    }

    /// The name in one of its ids; where those are mere codes, what it is most often called.
    fn label_from(&mut self, all_ids: &[(u32, String)]) {
        let mut own = all_ids.iter().enumerate().filter(|(at, (rank, _))| *at == 0 || *rank < REDIRECT);
        let named = own.find_map(|(_, (_, id))| Some((ids::name_in(id)?, ids::article(id))));
        let (label, language) = match named {
            Some((name, article)) => (name, article.map_or("", |(language, _)| language)),
            None if !self.spellings[1].1.is_empty() => (self.spellings[1].1.clone(), ""),
            None => (all_ids.first().map(|(_, id)| ids::code_in(id)).unwrap_or_default(), ""),
        };
        self.title(&label, true, false);
        self.wordings.entry(language.into()).or_default()[0] = Some((0, label));
    }

    fn take_wordings(&mut self, languages: &[String]) -> Vec<Wording> {
        let position = |language: &str| languages.iter().position(|own| own == language);
        let wordings = std::mem::take(&mut self.wordings).into_iter().map(|(language, texts)| {
            let [label, description] = texts.map(|text| text.unwrap_or_default().1);
            Wording { is_in_terms: position(&language).is_some(), language, label, description }
        });
        let mut wordings: Vec<Wording> = wordings.collect();
        wordings.sort_by_cached_key(|it| {
            (!it.is_in_terms, position(names::primary(&it.language)).unwrap_or(usize::MAX))
        });
        for (at, wording) in wordings.iter_mut().enumerate() {
            wording.is_in_terms |= at == 0;
            if wording.is_in_terms {
                self.terms.add(names::terms(&wording.label, Some(&wording.language)), keyphrases::LABEL);
                self.terms.add(
                    names::terms(&wording.description, Some(&wording.language)),
                    keyphrases::DESCRIPTION,
                );
            }
        }
        wordings
    }

    /// A table's comes before a dump's, and that before the commonest in a corpus.
    fn take_kind(&mut self, classes: &Classes) -> String {
        let given = std::mem::take(&mut self.kinds).into_iter();
        let given = given.min_by_key(|((standing, _), count)| (*standing, std::cmp::Reverse(*count)));
        let of_dumps = self.kind_of.take().map(|(_, kind)| kind).or_else(|| classes.describe(&self.classes));
        let kind = match given {
            _ if self.is_disambiguation => Some("disambiguation".into()),
            Some(((0, kind), _)) => Some(kind),
            given => of_dumps.or(given.map(|((_, kind), _)| kind)),
        };
        kind.unwrap_or_default()
    }
}
