//! What a validation found. It is stored and printed as JSON.

use goldlens_model::Offset;
use serde::{Deserialize, Serialize};

/// A report lists this many issues of a stage, and counts the rest.
pub const ISSUES_LISTED: usize = 10_000;
/// The same for the differences from the gold.
pub const DIFFERENCES_LISTED: usize = 100_000;

/// From best to worst, so that the verdict on several things is their greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ValidationVerdict))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    NotRun,
    Pass,
    CannotTell,
    Fail,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ValidationReport))]
pub struct Report {
    pub verdict: Verdict,
    /// What was delivered.
    pub title: String,
    /// What it was compared with.
    pub gold: String,
    pub partitions: Vec<PartitionVerdicts>,
    pub format: IssueStage,
    pub contents: ContentsStage,
    pub consistency: ConsistencyStage,
    pub integration: IntegrationStage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PartitionVerdicts {
    /// Null for the documents that are in none.
    pub partition: Option<String>,
    pub format: Verdict,
    pub contents: Verdict,
    pub consistency: Verdict,
    pub integration: Verdict,
}

/// A place in the delivery.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = DeliveryPlace))]
pub struct Place {
    pub partition: Option<String>,
    pub file: String,
    /// Of the annotation or the sentence where the format tells it, and otherwise of the document.
    pub line: Option<u64>,
    pub document: Option<String>,
    /// In its document, from 1.
    pub sentence: Option<usize>,
    pub sentence_id: Option<String>,
    /// In code points from the start of the document.
    pub offset: Option<Offset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ValidationSeverity))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// Some words, with those around them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = DeliveryContext))]
pub struct Context {
    pub before: String,
    pub text: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ValidationIssue))]
pub struct Issue {
    pub severity: Severity,
    pub kind: String,
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
    pub context: Option<Context>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IssueStage {
    pub verdict: Verdict,
    pub summary: String,
    pub errors: u64,
    pub warnings: u64,
    /// Errors first.
    pub issues: Vec<Issue>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ContentsStage {
    pub verdict: Verdict,
    pub summary: String,
    /// The least score that passes, as a fraction. Without one, any difference fails.
    pub min_score: Option<f64>,
    pub layers: Vec<LayerContents>,
    pub differences: Vec<Difference>,
}

/// One layer in one partition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LayerContents {
    pub partition: Option<String>,
    pub layer: String,
    pub verdict: Verdict,
    /// The words that were compared with the gold.
    pub words: u64,
    /// The first stands for the layer.
    pub measures: Vec<MeasuredScore>,
    pub differences: u64,
}

/// In fractions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MeasuredScore {
    pub name: String,
    pub title: String,
    /// F1, or an accuracy.
    pub value: f64,
    pub precision: f64,
    pub recall: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = DeliveryDifference))]
pub struct Difference {
    pub layer: String,
    pub kind: String,
    /// Null where it has nothing there.
    pub gold: Option<String>,
    pub delivered: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    pub context: Context,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConsistencyStage {
    pub verdict: Verdict,
    pub summary: String,
    pub layers: Vec<LayerConsistency>,
    /// Where each layer's silver set came from or why it has none, if it was to be learnt from the gold.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// One layer in one partition. Scores are fractions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LayerConsistency {
    pub partition: Option<String>,
    pub layer: String,
    pub verdict: Verdict,
    pub reason: String,
    pub measure: String,
    /// What was resampled: `document` or `sentence`.
    pub unit: String,
    pub units: usize,
    /// Empty where there are too few units.
    pub sections: Vec<Section>,
    pub interval: Option<PaperInterval>,
    /// The least drop in one section that the test finds nine times in ten; null where it could find none.
    pub detectable: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConsistencySection))]
pub struct Section {
    pub first_document: String,
    pub last_document: String,
    pub words: u64,
    /// Null where neither side has anything to count.
    pub score: Option<f64>,
    /// How often chance alone takes some section this far from the others.
    pub p: f64,
    pub departs: bool,
}

/// Mean ± z·s/√n at 99%, as in Noh et al. 2020. It is an interval for the mean, and so decides nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PaperInterval {
    pub mean: f64,
    pub deviation: f64,
    pub half_width: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IntegrationStage {
    #[serde(flatten)]
    pub found: IssueStage,
    pub counts: Vec<TextCounts>,
}

/// Of the files that hold the same layers, or of the raw texts. A count is null where the files do not mark it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TextCounts {
    pub partition: Option<String>,
    pub files: String,
    pub layers: Vec<String>,
    pub documents: Option<u64>,
    pub paragraphs: Option<u64>,
    pub sentences: Option<u64>,
    pub words: Option<u64>,
}

impl Verdict {
    pub fn title(self) -> &'static str {
        match self {
            Verdict::NotRun => "Not run",
            Verdict::Pass => "Pass",
            Verdict::CannotTell => "Cannot tell",
            Verdict::Fail => "Fail",
        }
    }
}

impl Report {
    /// Each stage's title, verdict and summary, in order.
    pub fn stages(&self) -> [(&'static str, Verdict, &str); 4] {
        let integration = &self.integration.found;
        [
            ("Format", self.format.verdict, &self.format.summary),
            ("Contents", self.contents.verdict, &self.contents.summary),
            ("Consistency", self.consistency.verdict, &self.consistency.summary),
            ("Integration", integration.verdict, &integration.summary),
        ]
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().try_for_each(|line| write!(f, " line {line}"))?;
        self.document.iter().try_for_each(|id| write!(f, ", document {id}"))?;
        self.sentence.iter().try_for_each(|number| write!(f, ", sentence {number}"))?;
        self.sentence_id.iter().try_for_each(|id| write!(f, " ({id})"))?;
        self.offset.iter().try_for_each(|offset| write!(f, ", offset {offset}"))
    }
}
