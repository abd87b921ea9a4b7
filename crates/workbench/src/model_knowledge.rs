//! Knowledge bases, as a model draws on them.

use std::sync::Arc;

use goldlens_learn::Names;
use goldlens_linker::{Linker, Part, Settings, Source};
use goldlens_model::{Document, Offset, Range, Span};

/// The names that the linker finds in a sentence. Remote bases are never asked.
pub fn names_of(bases: Vec<Arc<dyn Source>>) -> Names {
    // One sentence in lower case does not show that its text has lost its capitals.
    let linker = Linker::new(bases, Settings { off: [Part::CaseRepair].into(), ..Settings::default() });
    Arc::new(move |words: &[&str]| {
        let (mut text, mut starts, mut length) = (String::new(), Vec::with_capacity(words.len()), 0);
        for word in words {
            if !(text.is_empty() || text.ends_with('-') || matches!(*word, "-" | "." | "," | "'s" | "’s")) {
                text.push(' ');
                length += 1;
            }
            starts.push(Offset::from_count(length));
            text.push_str(word);
            length += word.chars().count();
        }
        let (whole, sentence) = (Range::of(&text), Document { text, ..Document::default() });
        let in_words = |name: Span| {
            let first = starts.partition_point(|start| *start <= name.start).saturating_sub(1);
            (first, starts.partition_point(|start| *start < name.end), name.label)
        };
        linker.find_mentions(&sentence, whole).into_iter().map(in_words).collect()
    })
}
