//! The pipeline, against small knowledge bases made for it.

mod lookalikes;
mod names;
mod outcomes;
mod ranking;

use std::sync::Arc;

use goldlens_linker::kb::{BuildOptions, Builder, NewEntity};
use goldlens_linker::{Linker, NilClusters, Part, Settings, Source};
use goldlens_model::{Annotation, Document, Offset, Range, Span};

fn id(title: &str) -> String {
    format!("http://dbpedia.org/resource/{}", title.replace(' ', "_"))
}

/// Each row is a title, a type, a description, a popularity, and the titles that it links to.
fn builder(rows: &[(&str, &str, &str, u32, &[&str])]) -> Builder {
    let mut builder = Builder::new(&BuildOptions::default()).unwrap();
    for &(label, kind, description, popularity, related) in rows {
        builder
            .add_entity(NewEntity { id: &id(label), label, description, kind, language: None, popularity })
            .unwrap();
        related.iter().for_each(|other| builder.add_related(&id(label), &id(other)).unwrap());
    }
    builder
}

fn opened(builder: Builder) -> Arc<dyn Source> {
    Arc::new(builder.open("base").unwrap())
}

fn linker(base: &Arc<dyn Source>, off: &[Part]) -> Linker {
    Linker::new(vec![base.clone()], Settings { off: off.iter().copied().collect(), ..Settings::default() })
}

/// Mentions are marked as `[words]` or `[words|LABEL]`, and the text may start with a language, as in `el:`.
fn marked(text: &str) -> (Document, Vec<Span>) {
    let (language, text) = text.split_once(": ").filter(|(tag, _)| tag.len() == 2).unwrap_or(("en", text));
    let (mut plain, mut spans) = (String::new(), Vec::new());
    for (at, piece) in text.split(['[', ']']).enumerate() {
        let (start, (words, label)) = (Offset::end_of(&plain), piece.split_once('|').unwrap_or((piece, "")));
        plain.push_str(words);
        if at % 2 == 1 {
            spans.push(Span::new(Range { start, end: Offset::end_of(&plain) }, label));
        }
    }
    (Document { text: plain, language: Some(language.into()), ..Document::default() }, spans)
}

fn names_of(annotation: &Annotation) -> Vec<String> {
    annotation
        .spans
        .iter()
        .map(|span| span.link.as_ref().map_or("unlinked".into(), |link| link.short_name()))
        .collect()
}

fn links_with(linker: &Linker, text: &str, clusters: &mut NilClusters) -> Vec<String> {
    let (document, spans) = marked(text);
    let mut annotation = Annotation::of_spans(spans);
    linker.link(&document, &mut annotation, clusters);
    names_of(&annotation)
}

fn links(linker: &Linker, text: &str) -> Vec<String> {
    links_with(linker, text, &mut NilClusters::default())
}

/// The last mention gets this entity, but not without the parts.
#[track_caller]
fn needs(base: &Arc<dyn Source>, parts: &[Part], text: &str, title: &str) {
    assert_eq!(links(&linker(base, &[]), text).last().unwrap(), title);
    assert_ne!(links(&linker(base, parts), text).last().unwrap(), title, "without {parts:?}");
}
