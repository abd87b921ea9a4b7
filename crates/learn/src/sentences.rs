//! A document as learners read it: sentences of words, with what the layers say of each.

use goldlens_model::vocabulary::{FEATS, FORM, MORPHEMES, ROOT, UPOS, WORD, XPOS};
use goldlens_model::{Document, IndexedText, LayerKind, Range, Segment, Span};
use rustc_hash::FxHashMap;

pub struct Sentence<'a> {
    pub range: Range,
    /// Never empty.
    pub words: Vec<Word<'a>>,
}

#[derive(Clone, Default)]
pub struct Word<'a> {
    /// Its token.
    pub range: Range,
    /// Its number in a multiword token.
    pub part: Option<u16>,
    pub form: &'a str,
    /// Its span in the morphology.
    pub analysis: Option<&'a Span>,
    /// In the dependencies: its head's place in the sentence (`None` for the root), and the relation.
    pub attachment: Option<(Option<usize>, &'a str)>,
}

/// Which layers a learner may read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Each token is a word.
    Tokens,
    Morphology,
    Dependencies,
}

/// The sentences that a layer covers, to learn from. One that is covered in part is cut to that part.
pub fn covered(document: &Document, kind: LayerKind, depth: Depth) -> Vec<Sentence<'_>> {
    let Some(layer) = document.layers.get(kind.name()) else { return Vec::new() };
    sentences(document, layer.covered.as_deref().unwrap_or(&[Range::of(&document.text)]), depth)
}

/// `ranges` are in order.
pub fn sentences<'a>(document: &'a Document, ranges: &[Range], depth: Depth) -> Vec<Sentence<'a>> {
    let text = IndexedText::new(&document.text);
    let layer = |kind: LayerKind, from| {
        document.layers.get(kind.name()).filter(|_| depth >= from).map(|layer| &layer.annotation)
    };
    let (morphology, tree) = (
        layer(LayerKind::Morphology, Depth::Morphology),
        layer(LayerKind::Dependencies, Depth::Dependencies),
    );
    let [analyses, nodes] = [morphology, tree].map(|layer| {
        let mut spans: Vec<&Span> =
            layer.iter().flat_map(|layer| &layer.spans).filter(|span| span.label == WORD).collect();
        spans.sort_by_key(|span| (span.range(), span.morpheme));
        spans
    });
    let heads: FxHashMap<&str, _> =
        tree.iter().flat_map(|tree| &tree.arcs).map(|arc| (arc.to.as_str(), arc)).collect();
    let sentence = |range: Range| {
        let (analyses, nodes) =
            (inside(&analyses, range, |span| span.range()), inside(&nodes, range, |span| span.range()));
        let surface = |range| text.slice(range).unwrap_or_default();
        let marked = if nodes.is_empty() { analyses } else { nodes };
        let mut words: Vec<Word> = marked
            .iter()
            .map(|span| Word {
                range: span.range(),
                part: span.morpheme,
                form: span.feature(FORM).unwrap_or(surface(span.range())),
                analysis: analyses
                    .binary_search_by_key(&(span.range(), span.morpheme), |span| {
                        (span.range(), span.morpheme)
                    })
                    .ok()
                    .map(|at| analyses[at]),
                attachment: None,
            })
            .collect();
        let is_bare = |token: &&Range| {
            marked
                .get(marked.partition_point(|span| span.end <= token.start))
                .is_none_or(|span| span.start >= token.end)
        };
        let bare = inside(&document.tokens, range, |token| *token).iter().filter(is_bare);
        words.extend(bare.map(|&range| Word { range, form: surface(range), ..Word::default() }));
        words.sort_by_key(|word| (word.range, word.part));
        let place = |span: &Span| {
            words.binary_search_by_key(&(span.range(), span.morpheme), |word| (word.range, word.part)).ok()
        };
        let places: FxHashMap<&str, usize> =
            nodes.iter().filter_map(|span| span.id.as_deref().zip(place(span))).collect();
        for (id, &place) in &places {
            words[place].attachment = heads.get(id).and_then(|arc| {
                let head = if arc.from == ROOT { None } else { Some(*places.get(arc.from.as_str())?) };
                Some((head, arc.label.as_str()))
            });
        }
        Some(Sentence { range, words }).filter(|sentence| !sentence.words.is_empty())
    };
    let cut = ranges.iter().flat_map(|&range| {
        let from = document.sentences.partition_point(|sentence| sentence.end <= range.start);
        let touched =
            document.sentences[from..].iter().take_while(move |sentence| sentence.start < range.end);
        touched.map(move |sentence| Range {
            start: sentence.start.max(range.start),
            end: sentence.end.min(range.end),
        })
    });
    cut.filter_map(sentence).collect()
}

/// Of items in order that do not overlap, those that lie in the range.
pub fn inside<T>(items: &[T], range: Range, range_of: impl Fn(&T) -> Range) -> &[T] {
    let items = &items[items.partition_point(|item| range_of(item).start < range.start)..];
    &items[..items.partition_point(|item| range_of(item).end <= range.end)]
}

impl<'a> Word<'a> {
    /// With universal tags there is one, whose form is the lemma.
    pub fn segments(&self) -> &'a [Segment] {
        self.analysis.map_or(&[], |span| span.segments(MORPHEMES))
    }

    /// The first segment, or else the form.
    pub fn lemma(&self) -> &'a str {
        self.segments().first().map_or(self.form, |segment| &segment.form)
    }

    /// The universal tag, or else the first segment's; empty where there is no morphology.
    pub fn tag(&self) -> &'a str {
        self.feature(UPOS).or(self.segments().first().map(|segment| segment.tag.as_str())).unwrap_or_default()
    }

    /// The language's own tag, or else the last segment's.
    pub fn fine_tag(&self) -> &'a str {
        self.feature(XPOS).or(self.segments().last().map(|segment| segment.tag.as_str())).unwrap_or_default()
    }

    /// Such as `Case=Nom|Number=Sing`.
    pub fn feats(&self) -> &'a str {
        self.feature(FEATS).unwrap_or_default()
    }

    fn feature(&self, name: &str) -> Option<&'a str> {
        self.analysis?.feature(name)
    }

    /// A span on it. As a `WORD` of a multiword token, it has its form.
    pub fn span(&self, label: &str) -> Span {
        goldlens_model::Word {
            range: self.range,
            part: self.part,
            form: self.form.into(),
            segments: Vec::new(),
        }
        .span(label)
    }
}
