//! One request for a page: who makes it, where they are, and how it is answered.

use std::ops::{Deref, DerefMut};

use axum::extract::{FromRequestParts, OriginalUri, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use goldlens_app::{Assets, Done, Feedback, Fields, Page, Refusal, address};
use goldlens_workbench::{Actor, Error, Layer, LayerName, Workbench};
use serde::Deserialize;

use crate::http::{ASSETS, Failure, Site, Visitor};

const BUNDLE: Assets = Assets {
    styles: ASSETS.styles,
    pages_script: ASSETS.pages_script,
    desk_script: ASSETS.desk_script,
    desk_glue: ASSETS.desk_glue,
    desk_wasm: ASSETS.desk_wasm,
    icon: ASSETS.icon,
};

pub type Reply = Result<Response, Detour>;

/// What a request gets in place of its page.
pub enum Detour {
    SignIn { next: String },
    Failure(Failure),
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
    uri: Uri,
}

/// A visit to a layer that the person belongs to.
pub struct LayerVisit {
    visit: Visit,
    pub name: LayerName,
    pub layer: Layer,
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
        (self.status, Html(page.render(&BUNDLE, user, &self.feedback))).into_response()
    }
}

impl Visit {
    pub fn show(&self, page: Page) -> Reply {
        Ok(self.answer.show(page, Some(&self.actor)))
    }

    pub fn feedback(&self) -> &Feedback {
        &self.answer.feedback
    }

    /// After a form: the way back to its page if it succeeded. Otherwise the page is to be shown, and says why.
    pub fn settle(&mut self, outcome: Result<Done, Error>, typed: Fields) -> Option<Response> {
        let back = outcome.map(|done| confirm(&self.here(), done));
        back.map_err(|error| self.answer = Answer::refusing(error, typed)).ok()
    }

    /// This page's address, without an earlier confirmation.
    fn here(&self) -> String {
        let kept = self.uri.query().unwrap_or_default().split('&');
        let kept: Vec<&str> = kept.filter(|pair| !pair.is_empty() && !pair.starts_with("done=")).collect();
        format!("{}{}{}", self.uri.path(), if kept.is_empty() { "" } else { "?" }, kept.join("&"))
    }
}

/// Goes to a page, which says that the form succeeded.
pub fn confirm(address: &str, done: Done) -> Response {
    go_to(&format!("{address}{}done={done:?}", if address.contains('?') { '&' } else { '?' }))
}

pub fn go_to(address: &str) -> Response {
    Redirect::to(address).into_response()
}

impl FromRequestParts<Site> for Visit {
    type Rejection = Detour;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Visit, Detour> {
        #[derive(Deserialize)]
        struct Confirmation {
            done: Done,
        }
        let Ok(OriginalUri(uri)) = OriginalUri::from_request_parts(parts, site).await;
        let Visitor(actor) = Visitor::from_request_parts(parts, site).await?;
        let actor = actor.ok_or_else(|| Detour::SignIn { next: uri.to_string() })?;
        let done = Query::<Confirmation>::try_from_uri(&uri).ok().filter(|_| parts.method.is_safe());
        let feedback = Feedback { done: done.map(|query| query.done), ..Feedback::default() };
        Ok(Visit {
            workbench: site.workbench.clone(),
            actor,
            answer: Answer { feedback, ..Answer::default() },
            uri,
        })
    }
}

impl FromRequestParts<Site> for LayerVisit {
    type Rejection = Detour;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<LayerVisit, Detour> {
        let visit = Visit::from_request_parts(parts, site).await?;
        let name = Path::<LayerName>::from_request_parts(parts, site).await;
        let Path(name) = name.map_err(|rejection| Error::NotFound(rejection.body_text()))?;
        let layer = visit.workbench.layer(&visit.actor, &name).await?;
        Ok(LayerVisit { visit, name, layer })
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
            Detour::SignIn { next } if next == "/" => go_to("/sign-in"),
            Detour::SignIn { next } => go_to(&format!("/sign-in?next={}", address::escaped(&next))),
            Detour::Failure(failure) => {
                let status = failure.status();
                let page = goldlens_app::failure::page(status.as_u16(), failure.message());
                Answer { status, ..Answer::default() }.show(page, None)
            }
        }
    }
}
