//! Extractors whose refusals have the same form as every other error of the API.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use goldlens_workbench::Error;
use serde::de::DeserializeOwned;

use crate::http::Failure;

/// A JSON body, whatever content type it claims.
pub struct Body<T>(pub T);
pub struct Path<T>(pub T);
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes = bytes.map_err(|refusal| Failure::unreadable(refusal.status(), refusal.body_text()))?;
        let refusal = |problem| Error::Invalid {
            message: format!("The body cannot be used: {problem}."),
            problems: vec![problem],
        };
        Ok(Body(parse(&bytes).map_err(refusal)?))
    }
}

/// A field that nothing reads is refused at any depth, since it is a slip that would lose what it holds.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path| unknown = Some(format!("unknown field `{path}`"));
    let value = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&mut json, &mut note));
    let value = value.map_err(|error| error.to_string())?;
    json.end().map_err(|error| error.to_string())?;
    unknown.map_or(Ok(value), Err)
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(Path(path.map_err(|refusal| Error::NotFound(refusal.body_text()))?.0))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        Ok(Query(query.map_err(|refusal| Error::invalid(refusal.body_text()))?.0))
    }
}

/// A project, a layer, and one thing in it.
pub type InLayer<Id> = Path<(String, String, Id)>;

impl<Id> InLayer<Id> {
    pub fn split(self) -> (goldlens_workbench::LayerName, Id) {
        let (project, layer, id) = self.0;
        (goldlens_workbench::LayerName { project, layer }, id)
    }
}
