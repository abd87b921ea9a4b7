//! The three annotation styles of In Media Res (Braşoveanu, Weichselbraun and Nixon 2020).

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lens {
    /// The fewest mentions, without overlap.
    #[default]
    Min,
    /// The most mentions, without overlap.
    Max,
    /// The most mentions, with overlap.
    Omax,
}

impl Lens {
    pub const ALL: [Lens; 3] = [Lens::Min, Lens::Max, Lens::Omax];

    pub fn name(self) -> &'static str {
        match self {
            Lens::Min => "min",
            Lens::Max => "max",
            Lens::Omax => "omax",
        }
    }
}

impl FromStr for Lens {
    type Err = String;
    fn from_str(name: &str) -> Result<Lens, String> {
        let found = Lens::ALL.into_iter().find(|lens| lens.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("\"{name}\" is not a lens; choose min, max or omax"))
    }
}

impl fmt::Display for Lens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
