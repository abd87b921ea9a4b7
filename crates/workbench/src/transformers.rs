//! Pretrained transformers, by Hugging Face name or from a folder: to find mentions, or as features of the tagger.

use std::io;
use std::path::Path;
use std::sync::Arc;

use goldlens_encoder::{TokenClassifier, WordEncoder};
use goldlens_learn::{WordVectors, mentions_of_tags};
use goldlens_model::{Annotation, Document, IndexedText, Offset, Range};

use crate::RunGranularity;

/// The model is given about this many words at once, which bounds memory and the wait after a cancellation.
const WORDS_AT_ONCE: usize = 256;
/// A longer stretch is cut. Below this, the model reads it in overlapping windows.
const LONGEST_STRETCH: usize = 4096;

/// A token-classification model.
pub struct Recogniser(TokenClassifier);

/// Refuses what is likelier a mistyped path than a name, since a name is sent to Hugging Face.
pub fn check_model_name(model: &str) -> io::Result<()> {
    let path = Path::new(model);
    let has_extension = path
        .extension()
        .is_some_and(|extension| extension.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic));
    let is_name = model.split_once('/').is_some_and(|(owner, name)| {
        let is_plain = |word: &str| !word.is_empty() && !word.contains(['/', '\\', ':', '~', ' ']);
        is_plain(owner) && is_plain(name) && !Path::new(owner).exists()
    });
    if path.is_dir() || is_name && !has_extension {
        return Ok(());
    }
    let fault = match path.exists() {
        true => format!("{model} is a file; a transformer is a folder"),
        false => format!(
            "there is no file or folder {model}, and it is not a Hugging Face name such as dslim/bert-base-NER"
        ),
    };
    Err(io::Error::new(io::ErrorKind::NotFound, fault))
}

/// `progress` is told the bytes of a download, and their total.
pub fn word_vectors_of(model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<WordVectors> {
    check_model_name(model)?;
    let encoder = WordEncoder::open(model, progress)?;
    Ok(Arc::new(move |sentences: &[&[&str]]| encoder.encode(sentences).map_err(|error| error.to_string())))
}

impl Recogniser {
    /// As [`word_vectors_of`].
    pub fn open(model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<Recogniser> {
        check_model_name(model)?;
        TokenClassifier::open(model, progress).map(Recogniser)
    }

    /// The document must be segmented. The work ends with an error once it is no longer wanted.
    pub fn recognise(
        &self,
        document: &Document,
        by: RunGranularity,
        is_wanted: &dyn Fn() -> bool,
    ) -> io::Result<Annotation> {
        let (text, mut stretches) = (IndexedText::new(&document.text), Vec::<Vec<Range>>::new());
        for sentence in &document.sentences {
            let from = |offset| document.tokens.partition_point(|token| token.start < offset);
            let words = words_of(&text, &document.tokens[from(sentence.start)..from(sentence.end)]);
            match stretches.last_mut() {
                Some(last)
                    if by == RunGranularity::Document && last.len() + words.len() <= LONGEST_STRETCH =>
                {
                    last.extend(words)
                }
                _ => stretches.extend(words.chunks(LONGEST_STRETCH).map(Vec::from)),
            }
        }
        // Such models have mostly seen straight apostrophes.
        let form = |word: &Range| text.slice(*word).unwrap_or_default().replace('’', "'");
        let (mut rest, mut spans) = (&stretches[..], Vec::new());
        while !rest.is_empty() {
            if !is_wanted() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let mut words = 0;
            let filled = rest.iter().position(|stretch| {
                words += stretch.len();
                words >= WORDS_AT_ONCE
            });
            let batch;
            (batch, rest) = rest.split_at(filled.map_or(rest.len(), |last| last + 1));
            let forms: Vec<Vec<String>> =
                batch.iter().map(|words| words.iter().map(form).collect()).collect();
            let forms: Vec<Vec<&str>> =
                forms.iter().map(|all| all.iter().map(String::as_str).collect()).collect();
            let chances = self.0.classify(&forms.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            for (words, chances) in batch.iter().zip(chances) {
                spans.extend(mentions_of_tags(words, self.0.labels(), &chances));
            }
        }
        Ok(Annotation::of_spans(spans))
    }
}

/// A sentence's words as in CoNLL-2003, since a model has learnt labels only for the first piece of each of those:
/// "Jean-Luc", "AT&T", "U.S." and "Inc." are one word, and a possessive is a word of its own.
fn words_of(text: &IndexedText, tokens: &[Range]) -> Vec<Range> {
    let form = |range: Range| text.slice(range).unwrap_or_default();
    let is_word = |range: &Range| form(*range).starts_with(char::is_alphanumeric);
    let mut words: Vec<Range> = Vec::with_capacity(tokens.len());
    let mut rest = tokens.iter().copied().peekable();
    while let Some(token) = rest.next() {
        let before = words.last_mut().filter(|word| word.end == token.start && is_word(word));
        let next = rest.peek().copied();
        match (before, form(token)) {
            (Some(word), "-" | "&") if next.is_some_and(|next| next.start == token.end && is_word(&next)) => {
                word.end = rest.next().map_or(token.end, |next| next.end)
            }
            (Some(word), ".")
                if is_initials(form(*word))
                    || next.is_some_and(|next| is_word(&next) || form(next) == ",") =>
            {
                word.end = token.end
            }
            _ => words.push(token),
        }
    }
    let parts = |word: Range| {
        let is_possessive =
            word.len() > 2 && ["'s", "’s", "'S", "’S"].iter().any(|ending| form(word).ends_with(ending));
        let cut = if is_possessive { word.end - Offset(2) } else { word.end };
        [Range { end: cut, ..word }, Range { start: cut, ..word }]
    };
    words.into_iter().flat_map(parts).filter(|word| !word.is_empty()).collect()
}

fn is_initials(word: &str) -> bool {
    word.contains('.')
        && word.split('.').all(|part| part.chars().count() == 1 && part.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_cut_as_such_models_expect() {
        let mut document = Document {
            text: "🎉 Jean-Luc’s firm, AT&T Inc., left the U.S. - for Mr. Bonn.".into(),
            sentences: vec![Range::new(0, 59)],
            ..Document::default()
        };
        goldlens_segmenter::segment(&mut document);
        let text = IndexedText::new(&document.text);
        let words = |tokens| {
            words_of(&text, tokens)
                .iter()
                .map(|word| text.slice(*word).unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            words(&document.tokens),
            "🎉 Jean-Luc ’s firm , AT&T Inc. , left the U.S. - for Mr. Bonn ."
        );
        assert_eq!(words(&[Range::new(2, 12)]), "Jean-Luc ’s");
    }

    #[test]
    fn a_mistyped_path_is_not_taken_for_a_name() {
        for path in [
            "ner.model",
            "ner",
            "models/ner.model",
            "src/ner",
            "./ner",
            "/srv/ner",
            "a/b/c",
            "~/ner",
            "Cargo.toml",
        ] {
            assert!(check_model_name(path).is_err(), "{path}");
        }
        for model in ["dslim/bert-base-NER", "owner/tagger-v1.2", "src"] {
            assert!(check_model_name(model).is_ok(), "{model}");
        }
    }
}
