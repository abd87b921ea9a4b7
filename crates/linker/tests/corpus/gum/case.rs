//! The GUM case: its documents, its knowledge base, and how answers are counted. The benchmark shares this file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use goldlens_formats::{ReadOptions, Reading};
use goldlens_linker::kb::{BuildOptions, Builder, NewEntity};
use goldlens_linker::{Candidate, Linker, Source};
use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Document, Link, Span};

pub struct Example {
    /// With all its layers, for building a base from.
    pub gold: Document,
    /// All that the linker sees: the text, and each mention's place and type.
    pub text: Document,
    pub mentions: Vec<Span>,
    /// The mentions that are scored, by position, each with its entity if it has one.
    pub answers: Vec<(usize, Option<String>)>,
}

pub fn read(path: &Path) -> Vec<Document> {
    let source = goldlens_formats::Source::on_disk(path.display().to_string(), path);
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    let reading = Reading::open(vec![source], &options).unwrap();
    reading.map(|record| record.unwrap().document).collect()
}

impl Example {
    pub fn new(gold: Document, layer: &str, is_scored: impl Fn(&Span) -> bool) -> Example {
        let spans = &gold.layers[layer].annotation.spans;
        let entity = |span: &Span| span.link.as_ref().filter(|link| !link.is_nil()).map(Link::resolved);
        let scored = spans.iter().enumerate().filter(|(_, span)| is_scored(span));
        Example {
            text: Document {
                text: gold.text.clone(),
                language: gold.language.clone(),
                ..Document::default()
            },
            mentions: spans.iter().map(|span| Span::new(span.range(), &span.label)).collect(),
            answers: scored.map(|(at, span)| (at, entity(span))).collect(),
            gold,
        }
    }

    /// The mentions that hold a proper noun are scored.
    pub fn of_gum(gold: Document) -> Example {
        let words = gold.layers["morphology"].annotation.spans.iter();
        let is_proper = |word: &&Span| word.segments(MORPHEMES).iter().any(|segment| segment.tag == "PROPN");
        let proper: Vec<_> = words.filter(is_proper).map(Span::range).collect();
        Example::new(gold, "coreference", |span| proper.iter().any(|&word| span.range().overlaps(word)))
    }

    /// Each scored mention with its entity and its candidates.
    pub fn ranked(&self, linker: &Linker, limit: usize) -> Vec<(&Span, Option<&str>, Vec<Candidate>)> {
        let mut ranked = linker.rank(&self.text, &self.mentions, limit).value;
        let answers = self.answers.iter();
        answers
            .map(|(at, entity)| (&self.mentions[*at], entity.as_deref(), std::mem::take(&mut ranked[*at])))
            .collect()
    }
}

pub struct Gum(pub PathBuf);

impl Gum {
    pub fn find() -> Option<Gum> {
        Some(Gum(Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join("ud-en-gum")))
    }

    pub fn examples(&self, file: &str) -> Vec<Example> {
        read(&self.0.join(file)).into_iter().map(Example::of_gum).collect()
    }

    /// The ids of the map's titles.
    pub fn titles(&self) -> Vec<Link> {
        let map = std::fs::read_to_string(self.0.join("wiki_map.tab")).unwrap();
        let titles =
            map.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split('\t').next());
        let link = |title: &str| {
            Link::parse(&format!("https://en.wikipedia.org/wiki/{}", title.replace('?', "%3F")))
        };
        titles.map(|title| link(title).unwrap()).collect()
    }
}

/// Bare titles, and what the examples say of them.
pub fn base<'a>(titles: &[Link], examples: impl Iterator<Item = &'a Example>) -> Arc<dyn Source> {
    let mut builder = Builder::new(&BuildOptions::default()).unwrap();
    for title in titles {
        builder
            .add_entity(NewEntity { id: title.as_str(), label: &title.short_name(), ..NewEntity::default() })
            .unwrap();
    }
    for example in examples {
        builder.add_document(&example.gold).unwrap();
    }
    Arc::new(builder.open("base").unwrap())
}

/// Of the linked mentions.
#[derive(Default)]
pub struct Tally {
    pub mentions: usize,
    pub first: usize,
    pub in_five: usize,
}

impl Tally {
    pub fn add(&mut self, linker: &Linker, example: &Example) {
        for (_, entity, candidates) in example.ranked(linker, 5) {
            let Some(entity) = entity else { continue };
            let place = candidates.iter().position(|candidate| candidate.entity.id == entity);
            self.mentions += 1;
            self.first += usize::from(place == Some(0));
            self.in_five += usize::from(place.is_some());
        }
    }
}
