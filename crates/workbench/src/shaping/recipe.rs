//! What a set is asked to be, and how that is written.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result, counted};

const NAME_CHARS: usize = 64;

/// How to draw. The same recipe and documents give the same sets. `from` names a set to draw from, in place of
/// the whole project; `field` names a field of `meta` to stratify by, after partition and language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum SetRecipe {
    Sample {
        name: String,
        size: SetSize,
        seed: u32,
        from: Option<String>,
        field: Option<String>,
    },
    /// Makes the sets `train`, `dev` and `test`; with a prefix, `PREFIX-train` and so on.
    Split {
        prefix: Option<String>,
        shares: SplitShares,
        seed: u32,
        from: Option<String>,
        field: Option<String>,
    },
    /// Chooses among the documents that are wholly gold in the layer.
    Core {
        name: String,
        layer: String,
        size: SetSize,
        seed: u32,
        from: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SetSize {
    Documents(u32),
    /// Rounded to the nearest number of documents.
    Percent(f64),
}

/// Percentages that add up to 100. A side with 0 gets no set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SplitShares {
    pub train: u32,
    pub dev: u32,
    pub test: u32,
}

impl SetRecipe {
    /// A split claims all three names, so that no side of an earlier split is left to overlap the new ones.
    pub(super) fn names(&self) -> Result<Vec<String>> {
        let checked = |name: &String| {
            let is_plain = name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
            match is_plain && name.chars().count() <= NAME_CHARS {
                true => Ok(name.clone()),
                false => Err(Error::invalid(format!(
                    "\"{name}\" does not fit as a set's name: use up to {NAME_CHARS} letters and digits, with - _ or . between them."
                ))),
            }
        };
        match self {
            SetRecipe::Sample { name, .. } | SetRecipe::Core { name, .. } => Ok(vec![checked(name)?]),
            SetRecipe::Split { prefix, shares, .. } => {
                let prefix =
                    prefix.as_ref().map(checked).transpose()?.map_or_else(String::new, |prefix| prefix + "-");
                Ok(shares.sides().map(|(side, _)| format!("{prefix}{side}")).into())
            }
        }
    }

    pub(super) fn source(&self) -> Option<&str> {
        let (SetRecipe::Sample { from, .. } | SetRecipe::Split { from, .. } | SetRecipe::Core { from, .. }) =
            self;
        from.as_deref()
    }
}

impl fmt::Display for SetRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, seed, field) = match self {
            SetRecipe::Sample { size, seed, field, .. } => (format!("Sample of {size}"), seed, field),
            SetRecipe::Split { shares, seed, field, .. } => (format!("Split {shares}"), seed, field),
            SetRecipe::Core { size, seed, layer, .. } => {
                (format!("Core set of {size} for {layer}"), seed, &None)
            }
        };
        let from = self.source().map(|set| format!(" from {set}")).unwrap_or_default();
        let by = field.as_ref().map(|field| format!(", by {field}")).unwrap_or_default();
        write!(f, "{what}{from}{by}, seed {seed}")
    }
}

impl SetSize {
    pub(super) fn of(self, candidates: usize, noun: &str) -> Result<usize> {
        let size = match self {
            SetSize::Documents(size) => size as usize,
            SetSize::Percent(percent) if percent > 100.0 => usize::MAX,
            SetSize::Percent(percent) => (candidates as f64 * percent / 100.0).round() as usize,
        };
        let remedy = match size {
            0 => "comes to no document. Give a larger size",
            size if size > candidates => "is more than there are. Give a smaller size",
            size => return Ok(size),
        };
        Err(Error::invalid(format!("Of {}, {self} {remedy}.", counted(candidates as u64, noun))))
    }
}

impl FromStr for SetSize {
    type Err = Error;
    fn from_str(given: &str) -> Result<SetSize> {
        let size = match given.trim().strip_suffix('%') {
            Some(percent) => {
                percent.trim().parse().ok().filter(|n: &f64| n.is_finite()).map(SetSize::Percent)
            }
            None => given.trim().parse().ok().map(SetSize::Documents),
        };
        size.ok_or_else(|| {
            Error::invalid(format!(
                "\"{given}\" is not a size: give a number of documents, or a share such as 7%."
            ))
        })
    }
}

impl fmt::Display for SetSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SetSize::Documents(size) => write!(f, "{size}"),
            SetSize::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl SplitShares {
    pub(super) fn sides(self) -> [(&'static str, u32); 3] {
        [("train", self.train), ("dev", self.dev), ("test", self.test)]
    }
}

impl FromStr for SplitShares {
    type Err = Error;
    fn from_str(given: &str) -> Result<SplitShares> {
        let shares = given.split(['/', ',']).map(|share| share.trim().trim_end_matches('%').parse().ok());
        match shares.collect::<Option<Vec<u32>>>().as_deref() {
            Some(&[train, dev, test]) => Ok(SplitShares { train, dev, test }),
            _ => Err(Error::invalid(format!(
                "\"{given}\" is not three shares: give whole percentages for train, dev and test, such as 80/10/10."
            ))),
        }
    }
}

impl fmt::Display for SplitShares {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.train, self.dev, self.test)
    }
}
