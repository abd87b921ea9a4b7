//! Cuts text into a model's word pieces.

use std::io;
use std::path::Path;

use serde::Deserialize;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::PreTokenizerWrapper;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

use crate::config::read_json;
use crate::invalid;

pub struct Pieces {
    tokenizer: Tokenizer,
    opening: u32,
    closing: u32,
}

#[derive(Default, Deserialize)]
struct Casing {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

impl Pieces {
    pub fn load(folder: &Path) -> io::Result<Pieces> {
        let (whole, vocabulary) = (folder.join("tokenizer.json"), folder.join("vocab.txt"));
        let mut tokenizer = if whole.exists() {
            std::fs::read_to_string(whole)?
                .parse::<Tokenizer>()
                .map_err(|error| invalid(format!("tokenizer.json: {error}")))?
        } else if vocabulary.exists() {
            let casing: Casing = read_json(folder, "tokenizer_config.json")?.unwrap_or_default();
            let normalizer =
                BertNormalizer::new(true, true, casing.strip_accents, casing.do_lower_case.unwrap_or(true));
            let mut tokenizer =
                Tokenizer::new(WordPiece::from_file(&vocabulary.to_string_lossy()).build().map_err(invalid)?);
            tokenizer
                .with_normalizer(Some(normalizer))
                .map_err(invalid)?
                .with_pre_tokenizer(Some(BertPreTokenizer));
            tokenizer
        } else {
            return Err(invalid("it has neither tokenizer.json nor vocab.txt"));
        };
        tokenizer.with_padding(None).with_truncation(None).map_err(invalid)?;
        // A "[SEP]" in someone's text is text.
        tokenizer.set_encode_special_tokens(true);
        let pair = |[opening, closing]: [&str; 2]| {
            tokenizer.token_to_id(opening).zip(tokenizer.token_to_id(closing))
        };
        let (opening, closing) = [["[CLS]", "[SEP]"], ["<s>", "</s>"]]
            .into_iter()
            .find_map(pair)
            .ok_or_else(|| invalid("its tokenizer has no pieces to open and close a text"))?;
        Ok(Pieces { tokenizer, opening, closing })
    }

    pub fn of_text(&self, text: &str) -> io::Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(invalid)?.get_ids().to_vec())
    }

    /// As in the middle of a sentence. An invisible word has none.
    pub fn of_word(&self, word: &str) -> io::Result<Vec<u32>> {
        match self.tokenizer.get_pre_tokenizer() {
            Some(PreTokenizerWrapper::ByteLevel(_)) => self.of_text(&format!(" {word}")),
            _ => self.of_text(word),
        }
    }

    pub fn enclose(&self, pieces: &[u32]) -> Vec<u32> {
        [&[self.opening], pieces, &[self.closing]].concat()
    }
}
