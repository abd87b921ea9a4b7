//! One request for a page: who makes it, where they are, and how it is answered.

use std::ops::{Deref, DerefMut};

use axum::extract::{FromRequestParts, OriginalUri, Path, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect, Response};
use goldlens_app::{Done, Feedback, Fields, Page, Refusal, Secret, address};
use goldlens_workbench::{Actor, Error, Layer, LayerName, Result, Workbench};
use serde::Deserialize;

use crate::http::{ASSETS, Failure, Site, Visitor};

pub type Reply = Result<Response, Detour>;

/// What a request gets in place of its page.
pub enum Detour {
    Redirect(String),
    Failure(Failure),
}

/// What a form that succeeded leads to.
pub enum Outcome {
    /// Back to its page, which says so.
    Done(Done),
    GoTo(String),
    /// Its page is shown at once, since a secret must not stand in an address.
    Secret(Secret),
}

/// What a page says about the last form, and the status that goes with it.
#[derive(Default)]
pub struct Answer {
    pub feedback: Feedback,
    status: StatusCode,
}

/// A request by someone who is signed in. Anyone else is sent to sign in first.
pub struct Visit {
    pub workbench: Workbench,
    pub actor: Actor,
    pub answer: Answer,
    pub query: Fields,
    path: String,
}

/// A visit to a layer that the person belongs to.
pub struct LayerVisit {
    visit: Visit,
    pub name: LayerName,
    pub layer: Layer,
    /// The unit or the proposal in the address, if there is one.
    pub id: String,
}

impl Answer {
    pub fn refusing(failure: impl Into<Failure>, typed: Fields) -> Answer {
        let failure = failure.into();
        let refusal = Refusal::new(failure.message(), failure.problems().to_vec(), typed);
        Answer {
            feedback: Feedback { refusal: Some(refusal), ..Feedback::default() },
            status: failure.status(),
        }
    }

    pub fn show(&self, page: Page, user: Option<&Actor>) -> Response {
        (self.status, Html(page.render(&ASSETS, user, &self.feedback))).into_response()
    }
}

impl Visit {
    pub fn show(&self, page: Page) -> Reply {
        Ok(self.answer.show(page, Some(&self.actor)))
    }

    pub fn feedback(&self) -> &Feedback {
        &self.answer.feedback
    }

    /// After a form: leaves by a redirect, or stays for its page to be shown with a refusal or a secret.
    pub fn settle(&mut self, outcome: Result<Outcome>, typed: Fields) -> Result<(), Detour> {
        match outcome {
            Ok(Outcome::Done(done)) => return Err(Detour::Redirect(self.confirming(done))),
            Ok(Outcome::GoTo(address)) => return Err(Detour::Redirect(address)),
            Ok(Outcome::Secret(secret)) => self.answer.feedback.secret = Some(secret),
            Err(error) => self.answer = Answer::refusing(error, typed),
        }
        Ok(())
    }

    /// This page's address, with a confirmation in place of any earlier one.
    pub fn confirming(&self, done: Done) -> String {
        let kept = self.query.0.iter().filter(|(name, _)| name != "done" && name != "ruled");
        let kept: String = kept
            .map(|(name, value)| format!("{}={}&", address::escaped(name), address::escaped(value)))
            .collect();
        format!("{}?{kept}done={done:?}", self.path)
    }
}

impl LayerVisit {
    /// What nearly every call to the workbench takes.
    pub fn parts(&self) -> (&Workbench, &Actor, &LayerName) {
        (&self.workbench, &self.actor, &self.name)
    }

    /// For a page that holds only forms which the workbench would refuse.
    pub fn managing(&self) -> Result<&LayerVisit> {
        let refusal = || Error::Forbidden("This page is for the layer's managers.".into());
        self.layer.roles.manager.then_some(self).ok_or_else(refusal)
    }

    pub fn unit(&self) -> Result<i64> {
        self.id.parse().map_err(|_| Error::NotFound(format!("The layer has no unit \"{}\".", self.id)))
    }
}

impl Outcome {
    pub fn confirmed_at(path: &str, done: Done) -> Outcome {
        Outcome::GoTo(format!("{path}?done={done:?}"))
    }
}

impl From<Done> for Outcome {
    fn from(done: Done) -> Outcome {
        Outcome::Done(done)
    }
}

/// Asks only for what the person's role can have.
pub async fn when<T>(is_allowed: bool, call: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    if is_allowed { call.await.map(Some) } else { Ok(None) }
}

pub fn is_multipart(request: &axum::extract::Request) -> bool {
    let kind = request.headers().get(axum::http::header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
}

pub fn unknown_action() -> Error {
    Error::invalid("The form was not understood. Reload the page, and try again.")
}

pub fn go_to(address: &str) -> Response {
    Redirect::to(address).into_response()
}

impl FromRequestParts<Site> for Visit {
    type Rejection = Detour;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Visit, Detour> {
        let Ok(OriginalUri(uri)) = OriginalUri::from_request_parts(parts, site).await;
        let Visitor(actor) = Visitor::from_request_parts(parts, site).await?;
        let actor = actor.ok_or_else(|| match uri.path_and_query().map_or("/", |next| next.as_str()) {
            "/" => Detour::Redirect("/sign-in".into()),
            next => Detour::Redirect(format!("/sign-in?next={}", address::escaped(next))),
        })?;
        let Query(query) = Query::<Fields>::try_from_uri(&uri).unwrap_or_default();
        let feedback =
            Feedback { done: query.choice("done").filter(|_| parts.method.is_safe()), ..Feedback::default() };
        let answer = Answer { feedback, ..Answer::default() };
        Ok(Visit { workbench: site.workbench.clone(), actor, answer, query, path: uri.path().into() })
    }
}

#[derive(Deserialize)]
struct Place {
    project: String,
    layer: String,
    #[serde(default)]
    id: String,
}

impl FromRequestParts<Site> for LayerVisit {
    type Rejection = Detour;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<LayerVisit, Detour> {
        let visit = Visit::from_request_parts(parts, site).await?;
        let place = Path::<Place>::from_request_parts(parts, site).await;
        let Path(Place { project, layer, id }) =
            place.map_err(|rejection| Error::NotFound(rejection.body_text()))?;
        let name = LayerName { project, layer };
        let layer = visit.workbench.layer(&visit.actor, &name).await?;
        Ok(LayerVisit { visit, name, layer, id })
    }
}

impl Deref for LayerVisit {
    type Target = Visit;
    fn deref(&self) -> &Visit {
        &self.visit
    }
}

impl DerefMut for LayerVisit {
    fn deref_mut(&mut self) -> &mut Visit {
        &mut self.visit
    }
}

impl<T: Into<Failure>> From<T> for Detour {
    fn from(failure: T) -> Detour {
        Detour::Failure(failure.into())
    }
}

impl IntoResponse for Detour {
    fn into_response(self) -> Response {
        match self {
            Detour::Redirect(address) => go_to(&address),
            Detour::Failure(failure) => {
                let status = failure.status();
                let page = goldlens_app::failure::page(status.as_u16(), failure.message());
                (failure.retry_after(), Answer { status, ..Answer::default() }.show(page, None))
                    .into_response()
            }
        }
    }
}
