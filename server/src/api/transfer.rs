//! Export, as one stream.

use std::time::Duration;

use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use goldlens_formats::Format;
use goldlens_workbench::{Error, Export, ExportOptions};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Path, Query};
use crate::http::{Caller, Site};

/// A download that takes nothing for this long is dropped, since it keeps a snapshot of the database open.
const STALLED: Duration = Duration::from_secs(120);
const ESCAPED_IN_FILE_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new().routes(routes!(export_gold))
}

/// An empty value counts as none.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    /// `jsonl` (the default), `csv`, `tsv`, `nif` or `iob2`.
    #[serde(alias = "to")]
    format: Option<String>,
    /// `min`, `max` or `omax`. Without one, the gold as it was decided.
    lens: Option<String>,
    layer: Option<String>,
    set: Option<String>,
    /// Leave out the decompositions that no judge has accepted.
    verified_only: Option<bool>,
}

/// Streams the gold.
#[utoipa::path(get, path = "/projects/{project}/export", params(("project" = String, Path), ExportQuery),
    responses((status = 200, description = "The file", headers(
        ("goldlens-units" = u64, description = "Gold units in the file"),
        ("goldlens-not-gold" = u64, description = "Units that are not yet gold"),
        ("goldlens-unverified" = u64, description = "Unverified lens proposals in the file"),
    ))))]
async fn export_gold(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Query(query): Query<ExportQuery>,
) -> Reply<Response> {
    let given = |value: Option<String>| value.filter(|value| !value.is_empty());
    let format =
        given(query.format).map_or(Ok(Format::Jsonl), |name| name.parse()).map_err(Error::invalid)?;
    let lens = given(query.lens).map(|name| name.parse()).transpose().map_err(Error::invalid)?;
    let verified_only = query.verified_only.unwrap_or(false);
    let options = ExportOptions {
        layer: given(query.layer),
        set: given(query.set),
        verified_only,
        ..ExportOptions::new(format, lens)
    };
    let export = site.workbench.export(&actor, &project, options).await?;

    let name = utf8_percent_encode(&export.file_name, ESCAPED_IN_FILE_NAME);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    let file = [(CONTENT_TYPE, format.media_type().to_owned()), (CONTENT_DISPOSITION, disposition)];
    let summary = export.summary;
    let counts = [
        ("goldlens-units", summary.units),
        ("goldlens-not-gold", summary.not_gold),
        ("goldlens-unverified", summary.unverified),
    ];
    Ok((file, counts, streamed(export)).into_response())
}

/// A failure breaks the connection, so that a short file is never taken for a whole one.
fn streamed(mut export: Export) -> axum::body::Body {
    let (sender, receiver) = mpsc::channel(2);
    tokio::spawn(async move {
        while let Ok(chunk) =
            export.next_chunk().await.inspect_err(|error| tracing::error!("export: {error}"))
        {
            let is_end = chunk.is_none();
            if sender.send_timeout(chunk, STALLED).await.is_err() || is_end {
                break;
            }
        }
    });
    axum::body::Body::from_stream(futures_util::stream::try_unfold(receiver, async |mut receiver| {
        let chunk = receiver.recv().await.ok_or("the export did not finish")?;
        Ok::<_, &str>(chunk.map(|chunk| (chunk, receiver)))
    }))
}
