//! A web page is one document: its running text, without markup or page furniture.
//!
//! `elements` says what each tag is, `page` flattens the tokens, and `content` picks what to keep. No tree is
//! built, so time is linear however deep the page nests.

mod content;
mod elements;
mod long_tag;
mod page;
pub(crate) mod prose;

use std::cell::{Cell, RefCell};

use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};

use self::long_tag::LongTag;
use self::page::Page;
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Records;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Source, language_tag};

const DEPTH: usize = 50_000;
const ATTRIBUTES: usize = 5000;

#[derive(Default)]
struct Sink {
    page: RefCell<Page>,
    has_token: Cell<bool>,
}

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        self.has_token.set(self.has_token.get() || !matches!(token, Token::ParseError(_)));
        self.page.borrow_mut().take(token)
    }
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let page = parse(&mut Input::new(source.open()?, options.encoding.as_deref())?)?;
    let mut record = prose::record(source, content::text(&page), &page.title)?;
    match page.language.as_deref().map(|given| language_tag(given).map_err(|_| given)).transpose() {
        Ok(language) => record.document.language = language,
        Err(given) => {
            let message =
                format!("the page's lang, {}, is no language tag; write one such as en", excerpt(given));
            record.note(FindingKind::NotRead, Outcome::Kept, 1, given, &message);
        }
    }
    Ok(Box::new(std::iter::once(Ok(record))))
}

fn parse(input: &mut Input) -> Result<Page, Fault> {
    let (tokenizer, queue) = (
        Tokenizer::new(Sink::default(), TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() }),
        BufferQueue::default(),
    );
    let (mut bytes, mut tag) = (0, LongTag::default());
    loop {
        let line = input.line();
        let piece = input.peek(16 << 10)?;
        let length = piece.len();
        bytes += length;
        if length == 0 {
            tokenizer.end();
            return Ok(tokenizer.sink.page.take());
        } else if bytes > RECORD_BYTES {
            return Err(Fault::fatal(
                line,
                format!("the page is larger than {} MiB; split it", RECORD_BYTES >> 20),
            ));
        }
        for part in long_tag::parts(piece) {
            queue.push_back(part.into());
            // The sink never suspends it, so it takes all that there is.
            let _ = tokenizer.feed(&queue);
            let gave_token = tokenizer.sink.has_token.take();
            tag.follow(part, gave_token);
            if tag.attributes > ATTRIBUTES && !gave_token {
                let message =
                    format!("a tag has more than {ATTRIBUTES} attributes; look for one that lacks its >");
                return Err(Fault::fatal(line, message));
            }
        }
        if tokenizer.sink.page.borrow().is_too_deep {
            return Err(Fault::fatal(line, format!("elements lie more than {DEPTH} deep; close their tags")));
        }
        input.consume(length);
    }
}
