//! The part of the gold that a figure is about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use super::{ScoredDocument, Scores};

/// What scores are split by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SplitField {
    Partition,
    Language,
    /// A mention's label or, in other layers, a tag, relation, role or referent.
    Type,
    /// A sample, a split or a core set. A document may be in several.
    Set,
    Document,
    Meta(String),
}

/// The default is everything. Each field must have its value; the empty value stands for none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subset(pub Vec<(SplitField, String)>);

impl SplitField {
    /// Any other name is a key of the metadata, as is whatever follows `meta.`.
    pub fn named(name: &str) -> SplitField {
        match name {
            "partition" => SplitField::Partition,
            "language" => SplitField::Language,
            "type" => SplitField::Type,
            "set" => SplitField::Set,
            "document" => SplitField::Document,
            _ => SplitField::Meta(name.strip_prefix("meta.").unwrap_or(name).into()),
        }
    }

    /// At least one.
    fn values(&self, document: &ScoredDocument) -> Vec<String> {
        let plain = |value: &Value| match value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let mut values: Vec<String> = match (self, &document.details) {
            (SplitField::Document, _) => vec![document.id.clone()],
            (SplitField::Type, _) | (_, None) => Vec::new(),
            (SplitField::Partition, Some(own)) => own.partition.iter().cloned().collect(),
            (SplitField::Language, Some(own)) => own.language.iter().cloned().collect(),
            (SplitField::Set, Some(own)) => own.sets.clone(),
            (SplitField::Meta(key), Some(own)) => match own.meta.get(key) {
                Some(Value::Array(items)) => items.iter().map(plain).collect(),
                value => value.map(plain).into_iter().collect(),
            },
        };
        values.sort();
        values.dedup();
        values.resize(values.len().max(1), String::new());
        values
    }
}

/// As [`SplitField::named`] reads it.
impl fmt::Display for SplitField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            SplitField::Partition => "partition",
            SplitField::Language => "language",
            SplitField::Type => "type",
            SplitField::Set => "set",
            SplitField::Document => "document",
            SplitField::Meta(key) if SplitField::named(key) == *self => key,
            SplitField::Meta(key) => return write!(f, "meta.{key}"),
        })
    }
}

impl Subset {
    pub fn all() -> Subset {
        Subset::default()
    }

    pub fn with(mut self, field: SplitField, value: impl Into<String>) -> Subset {
        self.0.push((field, value.into()));
        self
    }

    pub fn holds(&self, document: &ScoredDocument) -> bool {
        self.0
            .iter()
            .all(|(field, value)| *field == SplitField::Type || field.values(document).contains(value))
    }

    pub(super) fn label(&self) -> Option<&str> {
        self.0.iter().rfind(|(field, _)| *field == SplitField::Type).map(|(_, label)| label.as_str())
    }
}

impl Scores {
    /// Those that some document has a value for.
    pub fn fields(&self) -> Vec<SplitField> {
        let details = || self.documents.iter().filter_map(|document| document.details.as_deref());
        let own = [
            (SplitField::Type, self.labels.names().any(|label| !label.is_empty())),
            (SplitField::Partition, details().any(|own| own.partition.is_some())),
            (SplitField::Language, details().any(|own| own.language.is_some())),
            (SplitField::Set, details().any(|own| !own.sets.is_empty())),
        ];
        let keys: BTreeSet<&String> = details().flat_map(|own| own.meta.keys()).collect();
        let own = own.into_iter().filter(|(_, is_given)| *is_given).map(|(field, _)| field);
        own.chain(keys.into_iter().cloned().map(SplitField::Meta)).collect()
    }

    pub(super) fn within(&self, subset: &Subset) -> Vec<&ScoredDocument> {
        self.documents.iter().filter(|document| subset.holds(document)).collect()
    }

    pub(super) fn grouped(
        &self,
        field: &SplitField,
        subset: &Subset,
    ) -> BTreeMap<String, Vec<&ScoredDocument>> {
        let mut groups: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for document in self.within(subset) {
            field
                .values(document)
                .into_iter()
                .for_each(|value| groups.entry(value).or_default().push(document));
        }
        groups
    }
}
