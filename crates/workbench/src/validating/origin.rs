//! What a document's file said of it, as against what its reader filled in.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use goldlens_formats::{Format, Record};
use goldlens_metrics::validation::{Delivered, Marks};
use goldlens_model::Document;
use sha2::{Digest, Sha256};

pub(super) struct Origins {
    formats: HashMap<String, Format>,
    /// The file at hand, and whether its documents have so far been numbered 1, 2, 3.
    counted: (String, Option<u64>),
}

impl Origins {
    pub fn new(formats: HashMap<String, Format>) -> Origins {
        Origins { formats, counted: Default::default() }
    }

    pub fn describe(&mut self, record: Record) -> Delivered {
        let format = self.formats.get(&record.file).copied().unwrap_or(Format::Jsonl);
        let span_lines = span_lines(&record);
        let (sentence_lines, sentence_ids, has_heading) = match format {
            Format::Conllu | Format::Up => treebank_sentences(&record),
            _ => (lines_by_tokens(&record, &span_lines, format), own_sentence_id(&record.document), true),
        };
        let Record { mut document, file, line, .. } = record;
        let is_by_token = is_iob(format);
        let is_counted = is_by_token && self.is_counted(&file, &document);
        let marks = Marks {
            documents: has_heading && !(is_counted && document.sentences.len() == 1),
            ids: has_heading && !is_counted && !is_named_by_text(&document),
            sentences: !document.sentences.is_empty(),
            tokens: !document.tokens.is_empty(),
            spacing: !is_by_token
                && !matches!(
                    format,
                    Format::Conllu
                        | Format::Up
                        | Format::Conll2012
                        | Format::Wsd
                        | Format::Semeval2015
                        | Format::Hipe
                        | Format::Webanno
                ),
        };
        if !marks.sentences || !marks.tokens {
            goldlens_segmenter::segment(&mut document);
        }
        document.kept.clear();
        Delivered { document, file, line: Some(line), span_lines, sentence_lines, sentence_ids, marks }
    }

    fn is_counted(&mut self, file: &str, document: &Document) -> bool {
        if self.counted.0 != file {
            self.counted = (file.into(), Some(0));
        }
        let number = document.id.rsplit('/').next().and_then(|id| id.parse().ok());
        self.counted.1 = self.counted.1.map(|count| count + 1).filter(|next| number == Some(*next));
        self.counted.1.is_some()
    }
}

fn is_iob(format: Format) -> bool {
    matches!(format, Format::Iob1 | Format::Iob2 | Format::Bioes)
}

fn is_named_by_text(document: &Document) -> bool {
    document.id.len() == 16
        && hex::decode(&document.id).is_ok_and(|id| id == Sha256::digest(&document.text)[..8])
}

fn span_lines(record: &Record) -> BTreeMap<String, Vec<u64>> {
    let layers = record.document.layers.iter().map(|(name, layer)| {
        (
            name.clone(),
            (0..layer.annotation.spans.len()).map(|span| record.place_of(name, span).1).collect::<Vec<_>>(),
        )
    });
    let is_one_file = |name: &str| record.place_of(name, 0).0 == record.file;
    layers
        .filter(|(name, lines)| is_one_file(name) && lines.iter().any(|line| *line != record.line))
        .collect()
}

/// Each sentence's first line and id, and whether a `newdoc` opens the document. What is kept of CoNLL-U has a line
/// for each of the file's, with `@` before a sentence where the file has a blank line after it.
fn treebank_sentences(record: &Record) -> (Vec<u64>, Vec<Option<String>>, bool) {
    let (mut lines, mut ids, mut has_heading) = (Vec::new(), Vec::new(), false);
    let kept = record.document.kept.get("conllu").map_or("", String::as_str);
    for (line, number) in kept.lines().skip(1).zip(record.line..) {
        if line.starts_with('@') {
            lines.push(number);
            ids.push(None);
        } else if let Some(comment) = line.strip_prefix('#').map(str::trim_start) {
            has_heading |= comment.starts_with("newdoc") && comment.contains('=');
            let id = comment.strip_prefix("sent_id").and_then(|rest| rest.trim_start().strip_prefix('='));
            ids.last_mut().into_iter().zip(id).for_each(|(last, id)| *last = Some(id.trim().to_owned()));
        }
    }
    (lines, ids, has_heading)
}

/// With a token a line, a mention's line tells where its sentence starts.
fn lines_by_tokens(record: &Record, span_lines: &BTreeMap<String, Vec<u64>>, format: Format) -> Vec<u64> {
    let Document { sentences, tokens, layers, .. } = &record.document;
    let mut lines = vec![record.line; if is_iob(format) { sentences.len() } else { 0 }];
    for (span, line) in
        span_lines.iter().flat_map(|(name, lines)| layers[name].annotation.spans.iter().zip(lines))
    {
        let at = sentences.partition_point(|sentence| sentence.end <= span.start);
        if let Some(own) = lines.get_mut(at) {
            let token = |offset| tokens.partition_point(|token| token.start < offset) as u64;
            *own = (line + token(sentences[at].start)).saturating_sub(token(span.start));
        }
    }
    lines
}

/// Of a document that is one sentence of an IOB file.
fn own_sentence_id(document: &Document) -> Vec<Option<String>> {
    let id =
        document.meta.get("sent_id").and_then(|id| id.as_str()).filter(|_| document.sentences.len() == 1);
    id.map(|id| vec![Some(id.into())]).unwrap_or_default()
}

pub(super) fn partition(delivered: &Delivered, field: &str) -> Option<String> {
    let path = Path::new(&delivered.file);
    let name = match field {
        "file" => path.file_stem(),
        "folder" => path.parent()?.file_name(),
        _ => {
            let value = delivered.document.meta.get(field)?;
            return Some(value.as_str().map_or_else(|| value.to_string(), String::from));
        }
    };
    Some(name?.to_string_lossy().into())
}
