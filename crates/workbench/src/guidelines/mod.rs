//! A layer's guideline: Markdown, help and examples for each label, in versions that never change.

mod changes;
mod choices;
mod editing;
mod examples;
mod label_requests;
mod markdown;
mod merge;
mod quoting;
mod reading;
mod versions;

pub use editing::{GuidelineDraft, GuidelineEdit, GuidelineSource};
pub use examples::{HiddenExample, NewGuideExample};
pub use label_requests::{LabelAnswer, LabelRequest, LabelRequestState};
pub(crate) use label_requests::{count_label_requests, open_label_requests};
pub(crate) use quoting::{forget_examples, quoted_places, spans_ruled_on};
pub use versions::{GUIDELINE_VERSIONS_PER_PAGE, GuidelineVersion};

use crate::{Error, Result};

/// Like `short_text`, for what may be left empty.
fn optional_text<'a>(what: &str, text: &'a str, most: usize) -> Result<&'a str> {
    match text.trim() {
        text if text.chars().count() <= most => Ok(text),
        _ => Err(Error::invalid(format!("{what} can have at most {most} characters."))),
    }
}
