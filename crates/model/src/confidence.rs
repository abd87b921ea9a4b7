//! How sure a system is of a span.

use serde::{Deserialize, Serialize};

/// A fraction from 0 to 1, kept in thousandths so that spans still compare exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Confidence(u16);

impl From<f64> for Confidence {
    fn from(fraction: f64) -> Confidence {
        Confidence((fraction.clamp(0.0, 1.0) * 1000.0 + 0.5) as u16)
    }
}

impl From<Confidence> for f64 {
    fn from(confidence: Confidence) -> f64 {
        f64::from(confidence.0) / 1000.0
    }
}
