//! Services, against stand-ins on 127.0.0.1.

mod calls;
mod registering;
mod replies;
pub(crate) mod stand_in;
mod systems;
mod transformers;

use std::time::Duration;

use goldlens_workbench::*;

use self::stand_in::StandIn;
use crate::notation::marks;
use crate::world::World;

const MANAGER: Roles = Roles { annotator: false, judge: false, manager: true };

/// A service named `s`.
fn settings(protocol: ServiceProtocol, stand_in: &StandIn) -> ServiceSettings {
    ServiceSettings::new("s", protocol, &format!("{}/private/path", stand_in.url))
}

/// Into the run `r`.
fn by(granularity: RunGranularity) -> ServiceCall {
    ServiceCall { run: Some("r".into()), ..ServiceCall::new("s", granularity) }
}

fn on_all() -> ServiceCall {
    ServiceCall { all: true, ..by(RunGranularity::Sentence) }
}

impl World {
    async fn register(&self, settings: ServiceSettings) {
        self.add_service(&self.admin, settings).await.unwrap();
    }

    async fn ended(&self, job: Result<Job>) -> Job {
        self.await_job(&self.admin, job.unwrap().id, Duration::from_secs(60)).await.unwrap()
    }

    async fn call(&self, call: ServiceCall) -> Job {
        self.ended(self.call_service(&self.admin, &self.entities, call).await).await
    }

    async fn resume(&self) -> Job {
        self.ended(self.resume_call(&self.admin, &self.entities, "r").await).await
    }

    /// For each document of the run `r`, its mentions, or why it failed.
    async fn answers(&self) -> Vec<String> {
        let (mut reader, mut answers) =
            (self.read_run(&self.admin, &self.entities, "r").await.unwrap(), Vec::new());
        while let Some(documents) = reader.next().await.unwrap() {
            answers.extend(documents.into_iter().map(|RunDocument { document, failure, .. }| {
                failure.unwrap_or_else(|| marks(&document.text, &document.layers["entities"].annotation))
            }));
        }
        answers
    }

    async fn trial(&self) -> ServiceTrial {
        self.try_service(&self.admin, "s", TrialText::default()).await.unwrap()
    }
}
