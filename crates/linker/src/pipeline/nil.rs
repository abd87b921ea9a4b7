//! NIL clusters: mentions of unknown entities go together where their fullest names and their types agree.

use goldlens_model::Link;
use goldlens_model::vocabulary::MENTION;
use rustc_hash::{FxHashMap, FxHashSet};

use super::kinds::Kind;
use super::lexicon::{Lexicon, undotted};
use super::mentions::Mention;
use super::phrase::Phrase;
use super::words::{is_acronym, words};
use crate::names::{fold, signs};

const CLUSTER_CHARS: usize = 80;

/// Gathers the mentions of each unknown entity under one `NIL:<cluster>`.
#[derive(Clone, Debug, Default)]
pub struct NilClusters {
    /// By folded name: each cluster with its type, which may be empty.
    by_name: FxHashMap<String, Vec<(String, Link)>>,
    taken: FxHashSet<Link>,
}

/// Labels of one coarse type count as one.
fn type_of(kind: Option<Kind>, label: &str) -> String {
    match kind {
        Some(kind) if kind != Kind::Thing => Kind::label(Some(kind)).into(),
        _ if label == MENTION || label == Kind::label(None) => String::new(),
        _ => label.to_uppercase(),
    }
}

fn key_of(name: &str) -> String {
    if is_acronym(name) { fold(&undotted(name)) } else { fold(name) + &signs(name) }
}

impl NilClusters {
    /// Tells it of a cluster that exists already, such as one in the gold.
    pub fn know(&mut self, cluster: &Link, name: &str, label: &str) {
        let phrase = Phrase::new(name, Lexicon::of(None));
        if cluster.nil_cluster().is_some() {
            self.taken.insert(cluster.clone());
            for name in [name, phrase.name().unwrap_or(name)] {
                let (known, kind) =
                    (self.by_name.entry(key_of(name)).or_default(), type_of(Kind::named(label), label));
                if known.iter().all(|(other, _)| *other != kind) {
                    known.push((kind, cluster.clone()));
                }
            }
        }
    }

    /// The cluster of a mention, or plain NIL for one that names nothing, such as "she" or "a house".
    /// `is_unknown` tells whether another mention is NIL too.
    pub(super) fn of(
        &mut self,
        mentions: &[Mention],
        at: usize,
        lexicon: &Lexicon,
        is_unknown: impl Fn(usize) -> bool,
    ) -> Link {
        let fullest = mentions[at].longer.iter().copied().find(|&other| is_unknown(other)).unwrap_or(at);
        let mention = &mentions[fullest];
        if let Some(cluster) = mention.link.as_ref().filter(|link| link.nil_cluster().is_some()) {
            return cluster.clone();
        }
        let phrase = Phrase::new(&mention.text, lexicon);
        let long_form =
            mention.long_form.as_ref().filter(|(_, sure)| *sure > 0.0).map(|(long, _)| long.as_str());
        let is_term = !phrase.is_empty() && !phrase.has_article() && phrase.head() == phrase.core();
        let name = long_form.or(mention.name.as_deref()).or(is_term.then(|| phrase.core()));
        name.and_then(|name| self.named(name, type_of(mention.kind, &mention.label)))
            .unwrap_or_else(Link::nil)
    }

    fn named(&mut self, name: &str, kind: String) -> Option<Link> {
        let known = self.by_name.entry(key_of(name)).or_default();
        let same = known.iter().position(|(other, _)| *other == kind);
        if let Some(at) =
            same.or_else(|| known.iter().position(|(other, _)| other.is_empty() || kind.is_empty()))
        {
            if known[at].0.is_empty() {
                known[at].0 = kind;
            }
            return Some(known[at].1.clone());
        }
        let joined = |text: &str| -> String {
            let parts = words(text).flat_map(|word| [if word.gap.is_empty() { "" } else { "_" }, word.text]);
            parts.flat_map(str::chars).take(CLUSTER_CHARS).collect()
        };
        let plain = format!("NIL:{}", joined(name));
        let typed = (!kind.is_empty()).then(|| format!("{plain}_{}", joined(&kind)));
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let mut links = [plain.clone()]
            .into_iter()
            .chain(typed)
            .chain(numbered)
            .map_while(|name| Link::parse(&name).ok());
        let link = links.find(|link| self.taken.insert(link.clone()))?;
        known.push((kind, link.clone()));
        Some(link)
    }
}
