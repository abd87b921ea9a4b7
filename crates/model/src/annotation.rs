//! Every layer's annotations are built from spans, arcs and chains.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Confidence, Link, Offset, Range};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Annotation {
    #[serde(default)]
    pub spans: Vec<Span>,
    #[serde(default)]
    pub arcs: Vec<Arc>,
    #[serde(default)]
    pub chains: Vec<Chain>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Span {
    /// Needed only where an arc or a chain refers to the span.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub start: Offset,
    pub end: Offset,
    pub label: String,
    /// The words at the offsets; checked when given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Absent means unlinked, which is not the same as NIL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// Further links that the gold accepts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_links: Vec<Link>,
    /// What `link` resolved to on submission, where that differs. Set by the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// The stretches of a discontinuous span, from `start` to `end`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fragments: Vec<Range>,
    /// Which morpheme of the token is meant, from 0; in a multiword token, which word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub morpheme: Option<u16>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub features: BTreeMap<String, Feature>,
    /// A verified decomposition for the lenses. An empty list keeps the mention whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<Part>>,
    /// Only in a system's output: how sure it is of the span, with its link, its features and what attaches it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub confidence: Option<Confidence>,
}

/// One part of a decomposed mention. Its offsets count from the mention's start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Part {
    pub start: Offset,
    pub end: Offset,
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// The head keeps the mention's label and link.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub head: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Feature {
    /// A tag or free text; the schema says which.
    Text(String),
    Segments(Vec<Segment>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Segment {
    pub form: String,
    pub tag: String,
}

/// Each end is a span's id, or a referent that the schema names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Arc {
    pub from: String,
    pub to: String,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Chain {
    /// Span ids.
    pub spans: Vec<String>,
}

impl Annotation {
    pub fn of_spans(spans: Vec<Span>) -> Annotation {
        Annotation { spans, ..Annotation::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.arcs.is_empty() && self.chains.is_empty()
    }

    pub fn shift(&mut self, by: Offset) {
        self.spans.iter_mut().for_each(|span| span.shift(by));
    }

    /// Puts spans in reading order.
    pub fn sort(&mut self) {
        self.spans.sort_by_key(|span| (span.range().reading_order(), span.morpheme));
    }

    pub fn span(&self, id: &str) -> Option<&Span> {
        self.spans.iter().find(|span| span.id.as_deref() == Some(id))
    }

    /// The id of the span with this one's place and label, which is added if there is none.
    pub fn intern(&mut self, span: Span) -> String {
        let found = self.spans.iter().position(|known| known.is_at(&span) && known.label == span.label);
        let index = found.unwrap_or_else(|| {
            self.spans.push(Span { id: None, ..span });
            self.spans.len() - 1
        });
        if self.spans[index].id.is_none() {
            self.spans[index].id = (index..).map(|n| format!("n{n}")).find(|id| self.span(id).is_none());
        }
        self.spans[index].id.clone().unwrap_or_default()
    }

    /// Adds `other`, whose span ids must differ from this one's.
    pub fn append(&mut self, other: Annotation) {
        self.spans.extend(other.spans);
        self.arcs.extend(other.arcs);
        self.chains.extend(other.chains);
    }

    /// Gives each span the id that `name` makes from its position, and keeps arcs and chains attached.
    pub fn rename_spans(&mut self, mut name: impl FnMut(usize, &Span) -> String) {
        let mut renamed = BTreeMap::new();
        for (position, span) in self.spans.iter_mut().enumerate() {
            let id = name(position, span);
            if let Some(old) = span.id.replace(id.clone()) {
                renamed.insert(old, id);
            }
        }
        let ends = self.arcs.iter_mut().flat_map(|arc| [&mut arc.from, &mut arc.to]);
        for id in ends.chain(self.chains.iter_mut().flat_map(|chain| &mut chain.spans)) {
            if let Some(new) = renamed.get(id) {
                id.clone_from(new);
            }
        }
    }

    /// Removes spans, with the arcs and chain entries that refer to them.
    pub fn retain_spans(&mut self, mut keep: impl FnMut(&Span) -> bool) {
        let gone = self.spans.extract_if(.., |span| !keep(span));
        let gone: std::collections::BTreeSet<String> = gone.filter_map(|span| span.id).collect();
        self.arcs.retain(|arc| !gone.contains(&arc.from) && !gone.contains(&arc.to));
        self.chains.retain_mut(|chain| {
            chain.spans.retain(|id| !gone.contains(id));
            !chain.spans.is_empty()
        });
    }

    /// Keeps one of the stacked spans that a merge of labels has made alike, and gives it the others' arcs.
    pub(crate) fn join_twins(&mut self) {
        let (mut first_of, mut heirs) = (BTreeMap::new(), BTreeMap::new());
        self.spans.retain(|span| {
            let fragments: Vec<_> = span.fragments.iter().map(|range| (range.start, range.end)).collect();
            let identity =
                (span.start, span.end, span.label.clone(), fragments, span.morpheme, span.features.clone());
            let Some(first): Option<&Option<String>> = first_of.get(&identity) else {
                return first_of.insert(identity, span.id.clone()).is_none();
            };
            heirs.extend(span.id.clone().zip(first.clone()));
            false
        });
        for end in self.arcs.iter_mut().flat_map(|arc| [&mut arc.from, &mut arc.to]) {
            if let Some(heir) = heirs.get(end) {
                end.clone_from(heir);
            }
        }
        self.chains.iter_mut().for_each(|chain| chain.spans.retain(|id| !heirs.contains_key(id)));
    }

    /// Every label of a span, a part or an arc.
    pub fn labels_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_spans = self.spans.iter_mut().flat_map(|span| {
            std::iter::once(&mut span.label)
                .chain(span.parts.iter_mut().flatten().map(|part| &mut part.label))
        });
        of_spans.chain(self.arcs.iter_mut().map(|arc| &mut arc.label))
    }
}

impl Span {
    pub fn new(range: Range, label: impl Into<String>) -> Span {
        Span { start: range.start, end: range.end, label: label.into(), ..Span::default() }
    }

    pub fn linked(mut self, link: Option<Link>) -> Span {
        self.set_link(link);
        self
    }

    pub fn set_link(&mut self, link: Option<Link>) {
        self.link = link;
        self.entity = None;
    }

    pub fn range(&self) -> Range {
        Range { start: self.start, end: self.end }
    }

    /// Whether both lie in the same place.
    pub fn is_at(&self, other: &Span) -> bool {
        (self.range(), self.morpheme, &self.fragments) == (other.range(), other.morpheme, &other.fragments)
    }

    /// The value of a tag or a text feature.
    pub fn feature(&self, name: &str) -> Option<&str> {
        match self.features.get(name)? {
            Feature::Text(text) => Some(text),
            Feature::Segments(_) => None,
        }
    }

    pub fn segments(&self, name: &str) -> &[Segment] {
        match self.features.get(name) {
            Some(Feature::Segments(segments)) => segments,
            _ => &[],
        }
    }

    /// An empty value takes the feature away.
    pub fn set_feature(&mut self, name: &str, value: &str) {
        match value {
            "" => self.features.remove(name),
            _ => self.features.insert(name.into(), Feature::Text(value.into())),
        };
    }

    pub fn shift(&mut self, by: Offset) {
        (self.start, self.end) = self.range().shifted(by).into();
        self.fragments.iter_mut().for_each(|fragment| *fragment = fragment.shifted(by));
    }

    /// The resolved form of the link.
    pub fn entity(&self) -> Option<String> {
        self.link.as_ref().map(|link| self.entity.clone().unwrap_or_else(|| link.resolved()))
    }

    /// Records what the link resolves to now.
    pub fn resolve_link(&mut self) {
        self.entity =
            self.link.as_ref().and_then(|link| Some(link.resolved()).filter(|to| to != link.as_str()));
    }
}

impl Feature {
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Feature::Text(text) => text.len(),
            Feature::Segments(segments) => segments.iter().map(|s| s.form.len() + s.tag.len()).sum(),
        }
    }
}

impl Part {
    pub fn range(&self) -> Range {
        Range { start: self.start, end: self.end }
    }
}
