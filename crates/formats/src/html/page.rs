//! A page as a flat list of texts and breaks, with the stretches of it that have a role.

use std::collections::HashMap;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSinkResult};

use super::DEPTH;
use super::elements::{self, Role, attribute, is_block, is_heading};

pub enum Item {
    Text(StrTendril),
    Preformatted(StrTendril),
    Line,
    Cell,
    Paragraph,
}

/// The items of one element.
pub struct Region {
    pub role: Role,
    pub items: std::ops::Range<usize>,
    /// What it holds of the page's `Tally`.
    pub held: Tally,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Bytes of text, without white space.
    pub letters: usize,
    pub mains: usize,
    pub headlines: usize,
}

#[derive(Default)]
pub struct Page {
    pub items: Vec<Item>,
    /// In the order of their starts.
    pub regions: Vec<Region>,
    pub tally: Tally,
    pub title: String,
    pub language: Option<String>,
    pub is_too_deep: bool,
    open: Vec<Open>,
    /// By name, the depths of the open elements, so that an end tag needs no search.
    depths: HashMap<LocalName, Vec<usize>>,
}

struct Open {
    name: LocalName,
    region: Option<usize>,
    within: Within,
}

/// What holds inside an element.
#[derive(Clone, Copy, Default)]
struct Within {
    is_hidden: bool,
    is_title: bool,
    is_preformatted: bool,
    is_content: bool,
    /// The depth of the innermost block or cell.
    block: Option<usize>,
}

impl Page {
    pub fn take(&mut self, token: Token) -> TokenSinkResult<()> {
        match token {
            Token::CharacterTokens(text) => self.add_text(text),
            Token::TagToken(tag) if matches!(&*tag.name, "html" | "head" | "body") => {
                let language = attribute(&tag, "lang").or(attribute(&tag, "xml:lang"));
                let language = language.filter(|tag| !tag.trim().is_empty()).map(String::from);
                self.language = self.language.take().or(language);
            }
            Token::TagToken(tag) if tag.kind == TagKind::StartTag || &*tag.name == "br" => {
                self.start(&tag);
                if let Some(kind) = elements::raw_kind(&tag.name).filter(|_| !tag.self_closing) {
                    return TokenSinkResult::RawData(kind);
                }
            }
            Token::TagToken(tag) => self.end(&tag.name),
            Token::EOFToken => self.close_from(0),
            _ => {}
        }
        TokenSinkResult::Continue
    }

    fn within(&self) -> Within {
        self.open.last().map(|open| open.within).unwrap_or_default()
    }

    fn add_text(&mut self, text: StrTendril) {
        let within = self.within();
        if within.is_title {
            self.title.push_str(&text);
        } else if !within.is_hidden {
            self.tally.letters += text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
            self.items.push(if within.is_preformatted { Item::Preformatted(text) } else { Item::Text(text) });
        }
    }

    fn start(&mut self, tag: &Tag) {
        let name = &*tag.name;
        while let Some(block) = self.within().block.filter(|at| elements::ends(name, &self.open[*at].name)) {
            self.close_from(block);
        }
        let (outer, is_cell) = (self.within(), matches!(name, "td" | "th"));
        let role = if outer.is_hidden { Some(Role::Hidden) } else { elements::role(tag, outer.is_content) };
        let is_hidden = role == Some(Role::Hidden);
        match name {
            _ if is_hidden => {}
            "br" => self.items.push(Item::Line),
            _ if is_cell => self.items.push(Item::Cell),
            _ if is_block(name) => self.items.push(Item::Paragraph),
            _ => {}
        }
        self.is_too_deep |= self.open.len() == DEPTH;
        if tag.self_closing || elements::is_void(name) || self.is_too_deep {
            return;
        }
        let region = role.filter(|_| !is_hidden).map(|role| {
            self.regions.push(Region { role, items: self.items.len()..0, held: self.tally });
            self.regions.len() - 1
        });
        self.tally.mains += usize::from(role == Some(Role::Main));
        self.tally.headlines += usize::from(name == "h1" && !is_hidden);
        let within = Within {
            is_hidden,
            is_title: name == "title" && !outer.is_hidden && self.title.is_empty(),
            is_preformatted: outer.is_preformatted || matches!(name, "pre" | "listing" | "xmp"),
            is_content: outer.is_content || matches!(role, Some(Role::Main | Role::Article)),
            block: (is_block(name) || is_cell).then_some(self.open.len()).or(outer.block),
        };
        self.depths.entry(closed_by(&tag.name)).or_default().push(self.open.len());
        self.open.push(Open { name: tag.name.clone(), region, within });
    }

    fn end(&mut self, name: &LocalName) {
        let Some(&depth) = self.depths.get(&closed_by(name)).and_then(|depths| depths.last()) else {
            return self
                .items
                .extend((&**name == "p" && !self.within().is_hidden).then_some(Item::Paragraph));
        };
        // As in a browser, a stray `</b>` does not end the blocks that were opened after its `<b>`.
        let Open { region, within, .. } = &self.open[depth];
        if within.block == self.within().block
            || within.block == Some(depth)
            || within.is_hidden
            || region.is_some()
        {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        for Open { name, region, within } in self.open.drain(depth..).rev() {
            self.depths.get_mut(&closed_by(&name)).and_then(Vec::pop);
            if let Some(Region { items, held, .. }) = region.map(|region| &mut self.regions[region]) {
                items.end = self.items.len();
                *held = Tally {
                    letters: self.tally.letters - held.letters,
                    mains: self.tally.mains - held.mains,
                    headlines: self.tally.headlines - held.headlines,
                };
            }
            self.items.extend((is_block(&name) && !within.is_hidden).then_some(Item::Paragraph));
        }
    }
}

/// The end tag of any heading ends any other.
fn closed_by(name: &LocalName) -> LocalName {
    if is_heading(name) { html5ever::local_name!("h1") } else { name.clone() }
}
