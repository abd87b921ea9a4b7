//! Learns from a document's linked mentions: what each entity is called, of what type it is, and among what words
//! and entities it stands.

use std::collections::BTreeSet;
use std::io;

use goldlens_model::vocabulary::{MENTION, MORPHEMES, UPOS, WORD};
use goldlens_model::{Document, IndexedText, LayerKind, Range, Span};

use super::facts::{About, Fact, Standing};
use super::{Builder, keyphrases};
use crate::kb::ids;
use crate::names;

/// The context of a mention, on either side.
const CONTEXT_BYTES: usize = 150;
/// The entities that a mention occurs with are those of so many mentions on either side.
const NEAR_MENTIONS: usize = 20;
const NAME_WORDS: usize = 10;

/// Folded. These name nothing, in whatever layer they are linked.
const PRONOUNS: &str = "i me my mine myself you your yours yourself he him his himself she her hers herself it its \
    itself we us our ours ourselves they them their theirs themselves this that these those here there who whom \
    whose which where el ella ellos ellas su sus yo nosotros er sie es ihr ihm ihn sein seine il elle ils elles \
    αυτοσ αυτη αυτο αυτοι του τησ τουσ 그 그녀 그들 他 她 它 他们";
/// What a name may hold in lower case.
const JOINERS: &str = "of the and for in on at to a an s de del la las los el y da do dos di du des le von van der \
    den al bin ibn upon v vs και του τησ των";

struct Mention<'a> {
    id: String,
    span: &'a Span,
    /// Its layer links every mention of an entity, whether it names that or not.
    is_anaphoric: bool,
}

pub fn add(document: &Document, builder: &mut Builder) -> io::Result<u64> {
    let (text, language) = (IndexedText::new(&document.text), document.language.as_deref());
    let mentions = mentions(document);
    let proper =
        if mentions.iter().any(|mention| mention.is_anaphoric) { proper_nouns(document) } else { None };
    let mut pairs = BTreeSet::new();
    for (at, Mention { id, span, is_anaphoric }) in mentions.iter().enumerate() {
        let Some((start, end)) = text.byte(span.start).zip(text.byte(span.end)).filter(|(a, b)| a < b) else {
            continue;
        };
        let words = &document.text[start..end];
        builder.about(id, Standing::Corpus)?;
        builder.count_use()?;
        let is_proper = proper.as_ref().map(|starts| {
            let first = starts.partition_point(|word| word.start < span.start);
            starts.get(first).is_some_and(|word| word.start < span.end)
        });
        let name = match is_anaphoric {
            _ if is_pronoun(words) => None,
            true => name_in(words, id, is_proper, language),
            false => Some(words),
        };
        if let Some(name) = name {
            builder.name(name, 1, language)?;
        }
        if span.label != MENTION {
            builder.kind(&span.label)?;
        }
        builder.phrase(around(&document.text, start, end), keyphrases::CONTEXT, language)?;
        let near = &mentions[at.saturating_sub(NEAR_MENTIONS)..mentions.len().min(at + NEAR_MENTIONS + 1)];
        for other in near.iter().filter(|other| other.id != *id && pairs.insert((id, &other.id))) {
            builder.fact(Fact::new(About::Related, &other.id, 0))?;
        }
    }
    Ok(mentions.len() as u64)
}

/// In reading order. One that two layers mark counts once.
fn mentions(document: &Document) -> Vec<Mention<'_>> {
    let mut mentions = Vec::new();
    for (name, layer) in &document.layers {
        let is_anaphoric = !layer.annotation.chains.is_empty() || name == LayerKind::Coreference.name();
        for span in &layer.annotation.spans {
            let id = span.link.as_ref().filter(|link| !link.is_nil()).map(|link| link.resolved());
            mentions.extend(id.map(|id| Mention { id, span, is_anaphoric }));
        }
    }
    mentions.sort_by_key(|mention| (mention.span.range().reading_order(), mention.is_anaphoric));
    mentions.dedup_by(|a, b| a.span.range() == b.span.range() && a.id == b.id);
    mentions
}

/// In order. `None` where the document has no universal parts of speech.
fn proper_nouns(document: &Document) -> Option<Vec<Range>> {
    let words =
        document.layers.values().flat_map(|layer| &layer.annotation.spans).filter(|span| span.label == WORD);
    let has_tag = |word: &Span, tag| {
        word.feature(UPOS) == Some(tag) || word.segments(MORPHEMES).iter().any(|segment| segment.tag == tag)
    };
    let mut proper: Vec<Range> = words.filter(|word| has_tag(word, "PROPN")).map(Span::range).collect();
    proper.sort_by_key(|word| word.start);
    (!proper.is_empty()).then_some(proper)
}

/// Whole words.
fn around(text: &str, start: usize, end: usize) -> &str {
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    let to = text.floor_char_boundary(end.min(start + CONTEXT_BYTES) + CONTEXT_BYTES);
    let from = text[from..start].find(' ').filter(|_| from > 0).map_or(from, |at| from + at);
    let cut = text[start..to].rfind(' ').filter(|_| to < text.len());
    &text[from..cut.map_or(to, |at| start + at)]
}

fn is_pronoun(words: &str) -> bool {
    let is_acronym =
        words.chars().nth(1).is_some() && !words.contains(char::is_lowercase) && words.is_ascii();
    let folded = names::fold(words);
    !is_acronym && PRONOUNS.split(' ').any(|pronoun| pronoun == folded)
}

/// The name that a mention in a chain is, without an article or a possessive ending. "The city" and "his house in
/// Paris" are none. `is_proper` says whether it holds a proper noun, where that is known.
fn name_in<'a>(words: &'a str, id: &str, is_proper: Option<bool>, language: Option<&str>) -> Option<&'a str> {
    let title = ids::name_in(id).unwrap_or_default();
    let titles = [Some(&*title), ids::unqualified(&title, true)].map(|title| title.map(names::fold));
    let is_title = |words: &str| titles.contains(&Some(names::fold(words)));
    if is_title(words) {
        return Some(words);
    }
    let words =
        ["'s", "’s", "'", "’"].iter().find_map(|end| words.strip_suffix(end)).unwrap_or(words).trim_end();
    let is_article = |word: &str| names::articles(language).any(|article| article == names::fold(word));
    let words = words.split_once(' ').filter(|(first, _)| is_article(first)).map_or(words, |(_, rest)| rest);
    let parts: Vec<&str> =
        words.split_whitespace().filter(|part| part.contains(char::is_alphanumeric)).collect();
    let is_capital = |part: &&str| part.contains(|c: char| c.is_uppercase() || c.is_numeric());
    let is_joiner = |part: &&str| JOINERS.split(' ').any(|joiner| joiner == names::fold(part));
    let is_name = match &parts[..] {
        _ if is_title(words) => true,
        [] => false,
        _ if parts.len() > NAME_WORDS => false,
        _ if !words.contains(|c: char| c.is_lowercase() || c.is_uppercase()) => {
            is_proper.unwrap_or(parts.len() < 4)
        }
        [first, ..] if is_pronoun(first) => false,
        [first, .., last] | [first @ last] => {
            is_proper != Some(false)
                && is_capital(first)
                && is_capital(last)
                && parts.iter().all(|part| is_capital(part) || is_joiner(part))
        }
    };
    is_name.then_some(words)
}
