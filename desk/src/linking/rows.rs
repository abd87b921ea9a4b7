//! The picker's list: the server's candidates, merged with the links that the person already has at hand.

use goldlens_model::{Link, LinkOffer, LinkOffers, Span};

use super::Sources;

/// Of the person's earlier links that only a search, or the list of clusters, brings up.
const OWN_ROWS: usize = 5;

/// What the field asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    /// The mention's candidates, after its present link if it has one.
    Candidates(Option<Link>),
    /// The field of a linked mention has been emptied.
    Unlink,
    Address(Link),
    /// With the cluster's name, as far as it is typed.
    Nil(String),
    Search(String),
}

#[derive(Default)]
pub struct Row {
    /// `None` takes the link away.
    pub link: Option<Link>,
    /// The same for all spellings of a link.
    entity: String,
    pub name: String,
    pub description: String,
    pub kind: String,
    /// Empty unless the server has described it.
    pub source: String,
    pub uses: u32,
    /// Why it is here, other than by the server's ranking.
    pub note: &'static str,
}

impl Wish {
    pub fn of(typed: &str, is_linked: bool) -> Wish {
        let typed = typed.trim();
        let (scheme, rest) = typed.split_once(':').unwrap_or((typed, ""));
        match Link::parse(typed) {
            _ if typed.is_empty() && is_linked => Wish::Unlink,
            _ if typed.is_empty() => Wish::Candidates(None),
            _ if scheme.eq_ignore_ascii_case("NIL") => Wish::Nil(rest.trim().into()),
            // "Halo: Reach" is a name.
            Ok(link) if !rest.starts_with(' ') => Wish::Address(link),
            _ => Wish::Search(typed.into()),
        }
    }

    /// What the server is to look for, in place of the mention's words.
    pub fn sought(&self) -> &str {
        match self {
            Wish::Candidates(_) | Wish::Unlink => "",
            Wish::Address(link) => link.as_str(),
            Wish::Nil(text) | Wish::Search(text) => text,
        }
    }

    /// Whether the first row follows from the field alone, so that no reply can change it.
    pub fn is_definite(&self) -> bool {
        !matches!(self, Wish::Candidates(None) | Wish::Search(_))
    }
}

/// Puts a row at the end, or adds what it knows to the one that is there for the same entity.
pub fn add(rows: &mut Vec<Row>, new: Row, is_newer: bool) {
    let Some(old) = rows.iter_mut().find(|old| old.entity == new.entity) else { return rows.push(new) };
    let (note, uses) = (if old.note.is_empty() { new.note } else { old.note }, old.uses.max(new.uses));
    if (is_newer || old.source.is_empty()) && !new.source.is_empty() {
        *old = Row { link: old.link.take(), ..new };
    }
    (old.note, old.uses) = (note, uses);
}

pub fn rows(sources: Sources, mention: &Span, wish: &Wish, offers: &LinkOffers) -> Vec<Row> {
    let (mut list, editor) = (List { sources, rows: Vec::new() }, sources.editor);
    let (words, sought) = (editor.words(mention), wish.sought().to_lowercase());
    let is_nil = matches!(wish, Wish::Nil(_));
    match wish {
        Wish::Candidates(Some(link)) => list.own(link, "current"),
        Wish::Address(link) => {
            list.own(link, "as typed");
            // The server puts first what the link leads to, which after a redirect has another id.
            if let Some(target) = offers.entities.first() {
                add(&mut list.rows, Row { entity: link.resolved(), ..described(target) }, true);
                add(&mut list.rows, Row { note: "where it redirects", ..described(target) }, false);
            }
        }
        Wish::Unlink => list.rows.push(Row { name: "Remove the link".into(), ..Row::default() }),
        Wish::Nil(name) => list.own(&cluster(name).unwrap_or_else(Link::nil), ""),
        _ => {}
    }
    for offer in offers.entities.iter().filter(|_| !is_nil).chain(&offers.nil_clusters) {
        add(&mut list.rows, Row { uses: offer.uses, ..described(offer) }, false);
    }
    if sought.is_empty() {
        let versions = editor.task.versions.iter().flat_map(|version| &version.spans);
        for link in versions.filter(|span| span.range() == mention.range()).flat_map(|span| &span.link) {
            list.own_if(link.is_nil() || !is_nil, link, "in a version");
        }
        for link in sources.known.offers(&words) {
            list.own_if(link.is_nil() || !is_nil, link, "yours before");
        }
    }
    let fits = |text: &str| text.to_lowercase().contains(&sought);
    for span in editor.spans().iter().filter(|span| span.range() != mention.range()) {
        let Some(link) = span.link.as_ref().filter(|link| **link != Link::nil()) else { continue };
        let is_wanted = match wish {
            Wish::Nil(_) => link.is_nil() && (fits(link.as_str()) || fits(&editor.words(span))),
            Wish::Search(_) => fits(&editor.words(span)),
            Wish::Address(_) => false,
            _ => editor.words(span) == words,
        };
        list.own_if(is_wanted, link, "in this unit");
    }
    let most = list.rows.len() + if is_nil || matches!(wish, Wish::Search(_)) { OWN_ROWS } else { 0 };
    for (given_to, link) in sources.known.all() {
        if list.rows.len() < most && link.is_nil() == is_nil {
            list.own_if(fits(given_to) || is_nil && fits(link.as_str()), link, "yours before");
        }
    }
    if is_nil && sought.is_empty() {
        list.new_cluster(&words);
    }
    list.rows
}

struct List<'a> {
    sources: Sources<'a>,
    rows: Vec<Row>,
}

impl List<'_> {
    fn own_if(&mut self, holds: bool, link: &Link, note: &'static str) {
        if holds {
            self.own(link, note);
        }
    }

    fn own(&mut self, link: &Link, note: &'static str) {
        let Sources { editor, known, answers } = self.sources;
        let row = answers.about(link).map(described).unwrap_or_else(|| {
            let name = known.name(link).map_or_else(|| editor.names.of(link), String::from);
            let description = if *link == Link::nil() { "No knowledge base has this entity" } else { "" };
            Row { entity: link.resolved(), name, description: description.into(), ..Row::default() }
        });
        add(&mut self.rows, Row { link: Some(link.clone()), note, ..row }, false);
    }

    /// It is named after the words, and numbered if that name is taken.
    fn new_cluster(&mut self, words: &str) {
        let stem: String = words.chars().take(60).map(|c| if c.is_whitespace() { '_' } else { c }).collect();
        for number in 1.. {
            let name = if number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            let Some(link) = cluster(&name) else { return };
            let is_taken = self.rows.iter().any(|row| row.entity == link.as_str())
                || self.sources.known.all().iter().any(|(_, known)| *known == link);
            if !is_taken {
                return self.own(&link, "new cluster");
            }
        }
    }
}

fn cluster(name: &str) -> Option<Link> {
    Link::parse(&format!("NIL:{name}")).ok()
}

fn described(offer: &LinkOffer) -> Row {
    Row {
        link: Some(offer.link.clone()),
        entity: offer.link.resolved(),
        name: if offer.name.is_empty() { offer.link.short_name() } else { offer.name.clone() },
        description: offer.description.clone(),
        kind: if offer.link.is_nil() { "NIL cluster".into() } else { offer.kind.clone() },
        source: offer.source.clone(),
        uses: 0,
        note: "",
    }
}
