//! Routes that know how to describe themselves, and do so only when asked: the description takes longer to build
//! than the rest of a server's start, and most servers are never asked for it.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::routing::MethodRouter;
use utoipa::openapi::OpenApi;
use utoipa_axum::PathItemExt;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::http::Site;

type Describe = fn() -> UtoipaMethodRouter<Site>;

/// The handlers of one path, each of which has a `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident),+ $(,)?) => {
        utoipa_axum::paste! {
            $crate::api::routing::Endpoint::new(|| utoipa_axum::routes!($($handler),+))
                $(.on::<[<__path_ $handler>], _>($handler))+
        }
    };
}
pub(super) use routes;

pub struct Endpoint {
    path: String,
    methods: MethodRouter<Site>,
    describe: Describe,
}

impl Endpoint {
    pub fn new(describe: Describe) -> Endpoint {
        Endpoint { path: String::new(), methods: MethodRouter::new(), describe }
    }

    pub fn on<P: utoipa::Path, T: 'static>(mut self, handler: impl Handler<T, Site>) -> Endpoint {
        assert!(self.path.is_empty() || self.path == P::path(), "{} needs a `routes!` of its own", P::path());
        self.path = P::path();
        for method in P::methods() {
            self.methods = self.methods.on(method.to_method_filter(), handler.clone());
        }
        self
    }

    pub fn layer(self, limit: DefaultBodyLimit) -> Endpoint {
        Endpoint { methods: self.methods.layer(limit), ..self }
    }
}

#[derive(Default)]
pub struct ApiRouter {
    endpoints: Vec<Endpoint>,
}

impl ApiRouter {
    pub fn new() -> ApiRouter {
        ApiRouter::default()
    }

    pub fn routes(mut self, endpoint: Endpoint) -> ApiRouter {
        self.endpoints.push(endpoint);
        self
    }

    pub fn merge(mut self, other: ApiRouter) -> ApiRouter {
        self.endpoints.extend(other.endpoints);
        self
    }

    /// The routes under a prefix, and a function that adds them to a description.
    pub fn split(self, prefix: &'static str) -> (Router<Site>, impl Fn(OpenApi) -> OpenApi + Send + Sync) {
        let describers: Vec<Describe> = self.endpoints.iter().map(|endpoint| endpoint.describe).collect();
        let router = self.endpoints.into_iter().fold(Router::new(), |router, endpoint| {
            router.route(&format!("{prefix}{}", endpoint.path), endpoint.methods)
        });
        let describe = move |description| {
            let all = describers.iter().fold(OpenApiRouter::new(), |all, describe| all.routes(describe()));
            OpenApiRouter::with_openapi(description).nest(prefix, all).into_openapi()
        };
        (router, describe)
    }
}
