//! Word senses: XML of `corpus`, `text`, `sentence` and tokens, with the answers in a key file. In Raganato's form an
//! `instance` is what has an answer; in SemEval-2015 Task 13's, every `wf` has an id, and an answer spans tokens.
//!
//! `files` finds each XML file's key, `read` reads the XML, and `keys` lays the answers on it. `answers` gathers what
//! `write` prints.

mod answers;
mod files;
mod keys;
mod read;
mod write;

use goldlens_model::{Offset, Range};
use serde::{Deserialize, Serialize};

pub(crate) use self::files::{KeyChoice, gather, recognise};
pub(crate) use self::read::open;
pub(crate) use self::write::encoder;

/// Both forms keep `Kept` under this key, as JSON.
const KEPT: &str = "wsd";
/// Attributes of Goldlens's own. The white space before a token, or at the end of a text, where it is not the usual.
const SPACE: &str = "space";
/// With the value `no`, on a text or a token.
const ANNOTATED: &str = "annotated";
/// How Task 13 marks a WordNet sense key, and the title of a Wikipedia page.
const WORDNET: &str = "wn:";
const WIKIPEDIA: &str = "wiki:";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    /// The `source` of the corpus, and of the text.
    sources: [String; 2],
    /// The start and the id of each.
    sentences: Vec<(Offset, String)>,
    tokens: Vec<(Range, Token)>,
}

/// Whether it is an instance, and its id, lemma and part of speech.
#[derive(Default, Serialize, Deserialize)]
struct Token(bool, String, String, String);
