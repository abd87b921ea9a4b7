//! Annotations as short text: `Oslo|LOC; Kim|PER|dbr:Kim` marks the first place where each stands.

use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Offset, Range, Span};
use goldlens_workbench::ImportFile;

pub fn marked(text: &str, marks: &str) -> Annotation {
    let span = |mark: &str| {
        let fields: Vec<&str> = mark.split('|').collect();
        let before = &text[..text.find(fields[0]).unwrap_or_else(|| panic!("no {mark} in {text}"))];
        Span::new(Range::of(fields[0]).shifted(Offset::end_of(before)), fields[1])
            .linked(fields.get(2).map(|link| Link::parse(link).unwrap()))
    };
    Annotation::of_spans(marks.split("; ").filter(|mark| !mark.is_empty()).map(span).collect())
}

pub fn marks(text: &str, annotation: &Annotation) -> String {
    let text = IndexedText::new(text);
    let mark = |span: &Span| {
        let link = span.link.as_ref().map(|link| format!("|{link}")).unwrap_or_default();
        format!("{}|{}{link}", text.slice(span.range()).unwrap(), span.label)
    };
    annotation.spans.iter().map(mark).collect::<Vec<_>>().join("; ")
}

pub fn document(id: &str, text: &str) -> Document {
    Document { id: id.into(), text: text.into(), ..Document::default() }
}

pub fn gold_document(id: &str, text: &str, marks: &str) -> Document {
    let layer = DocumentLayer { annotation: marked(text, marks), covered: None };
    Document { layers: [("entities".into(), layer)].into(), ..document(id, text) }
}

/// One sentence each, with the ids `{prefix}0`, `{prefix}1` and so on.
pub fn documents(prefix: &str, count: usize) -> Vec<Document> {
    (0..count).map(|number| document(&format!("{prefix}{number}"), "Oslo beat Rome.")).collect()
}

pub fn jsonl(documents: &[Document]) -> String {
    documents.iter().map(|document| serde_json::to_string(document).unwrap() + "\n").collect()
}

pub fn file(name: &str, content: &str) -> ImportFile {
    ImportFile::InMemory { name: name.into(), bytes: content.into() }
}
