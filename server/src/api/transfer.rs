//! Export, as one stream.

use std::time::Duration;

use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, HeaderName};
use axum::response::{IntoResponse, Response};
use goldlens_formats::Format;
use goldlens_workbench::{Error, Export, ExportOptions, ReleaseDownload};
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

/// A download that takes nothing for this long is dropped, since it keeps a snapshot of the database open.
const STALLED: Duration = Duration::from_secs(120);

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(export_gold))
}

/// An empty value counts as none.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    /// `jsonl` (the default), or any other format that can be written.
    #[serde(alias = "to")]
    format: Option<String>,
    /// `min`, `max`, `omax` or one of the layer's own. Without one, the gold as it was decided.
    lens: Option<String>,
    /// Without one, every layer that you manage, as one corpus.
    layer: Option<String>,
    set: Option<String>,
    /// Without one, the gold as it is now.
    release: Option<String>,
    /// A zip archive, in which CSV and TSV come as two tables.
    zipped: Option<bool>,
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
    let verified_only = query.verified_only.unwrap_or(false);
    let options = ExportOptions {
        layer: given(query.layer),
        set: given(query.set),
        verified_only,
        release: given(query.release),
        zipped: query.zipped.unwrap_or(false),
        ..ExportOptions::new(format, None).through(given(query.lens))
    };
    let export = site.workbench.export(&actor, &project, options).await?;

    let file = attachment(&export.file_name, export.media_type);
    let summary = export.summary;
    let counts = [
        ("goldlens-units", summary.units),
        ("goldlens-not-gold", summary.not_gold),
        ("goldlens-unverified", summary.unverified),
    ];
    Ok((file, counts, streamed(export)).into_response())
}

pub(super) fn attachment(name: &str, media_type: &str) -> [(HeaderName, String); 2] {
    let name = goldlens_app::address::escaped(name);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    [(CONTENT_TYPE, media_type.to_owned()), (CONTENT_DISPOSITION, disposition)]
}

/// A file that is made as it is taken.
pub(super) trait Chunks: Send + 'static {
    fn next_chunk(&mut self) -> impl Future<Output = Result<Option<Vec<u8>>, Error>> + Send;
}

impl Chunks for Export {
    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        Export::next_chunk(self).await
    }
}

impl Chunks for ReleaseDownload {
    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        ReleaseDownload::next_chunk(self).await
    }
}

/// A failure breaks the connection, so that a short file is never taken for a whole one.
pub(super) fn streamed(mut export: impl Chunks) -> axum::body::Body {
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
