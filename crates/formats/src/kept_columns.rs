//! Which annotations stand in kept content, where no layer took them.

use std::collections::{BTreeMap, BTreeSet};

use goldlens_model::LayerKind::{self, *};

use crate::Format;

const CONLLU: &str = "conllu";
const CONLL_2012: &str = "conll2012";
const MARKS: [(&str, LayerKind); 5] = [
    ("Entity=", Coreference),
    ("NE=", Entities),
    ("Sense=", Senses),
    ("Predicate=", Roles),
    ("ZeroSubject=", ZeroAnaphora),
];

#[derive(Debug, Default, PartialEq)]
pub struct KeptColumns {
    pub kinds: BTreeSet<LayerKind>,
    /// Whether DEPS say more than the tree.
    pub has_enhanced_edges: bool,
    pub has_multiword_tokens: bool,
}

impl KeptColumns {
    /// Those that this format writes back. JSONL has them all.
    pub fn of(kept: &BTreeMap<String, String>, format: Format) -> KeptColumns {
        let mut found = KeptColumns::default();
        for (key, content) in kept {
            match (key.as_str(), format) {
                (CONLLU, Format::Jsonl | Format::Conllu | Format::Up) => found.add_conllu(content),
                (CONLL_2012, Format::Jsonl | Format::Conll2012) => found.add_conll_2012(content),
                _ => {}
            }
        }
        found
    }

    /// `conllu/kept.rs` describes the text.
    fn add_conllu(&mut self, content: &str) {
        let mut lines = content.lines();
        let mut about = lines.next().unwrap_or_default().split('\t');
        let (layout, given) = (about.next().unwrap_or_default(), about.next().unwrap_or_default());
        let has_fields = about.next().is_some_and(|fields| !fields.is_empty());
        let (mut kinds, mut has_edges) =
            (BTreeSet::from_iter(layout.starts_with("up").then_some(Roles)), false);
        for line in lines.filter(|line| !line.starts_with('#')) {
            if let Some(flags) = line.strip_prefix('@') {
                kinds.extend(flags.contains('m').then_some(Morphology));
                kinds.extend(flags.contains('t').then_some(Dependencies));
                continue;
            }
            let mut cells = line.split('\t');
            self.has_multiword_tokens |= cells.next() == Some("-");
            for item in cells.next().unwrap_or_default().split('|') {
                let mark = MARKS.iter().find(|(key, _)| item.starts_with(key));
                // Without declared fields, `Entity=(PER)` is a typed mention.
                let is_typed = !has_fields && !item.contains(|sign: char| sign.is_ascii_digit());
                kinds.extend(
                    mark.map(|&(_, kind)| if kind == Coreference && is_typed { Entities } else { kind }),
                );
            }
            has_edges |= cells.nth(2).is_some_and(|deps| !matches!(deps, "" | "="));
        }
        self.has_enhanced_edges |= has_edges;
        self.kinds.extend(kinds.into_iter().filter(|kind| given.split(' ').all(|name| name != kind.name())));
    }

    /// After its name, a document has a row for each token: six columns, names, chains, and any roles.
    fn add_conll_2012(&mut self, content: &str) {
        for row in content.lines().skip(1) {
            let marked = row.split('\t').skip(6).enumerate().filter(|(_, cell)| cell.contains('('));
            self.kinds.extend(marked.map(|(at, _)| [Entities, Coreference, Roles][at.min(2)]));
        }
    }
}

/// A kind of annotation, as people know it from their files.
pub fn columns_of(kind: LayerKind) -> &'static str {
    match kind {
        Morphology => "LEMMA, UPOS, XPOS and FEATS",
        Dependencies => "HEAD, DEPREL and DEPS",
        Coreference => "coreference chains",
        Entities => "named entities",
        Senses => "word senses",
        Roles => "predicates and roles",
        ZeroAnaphora => "zero subjects",
    }
}
