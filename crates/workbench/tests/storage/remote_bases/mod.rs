//! Remote bases, against stand-ins on 127.0.0.1.

mod caching;
mod clients;
mod enabling;
mod limits;
mod stand_ins;

use std::sync::Arc;

use goldlens_linker::{Entity, Lookup, Matching, NameQuery, Source, Unavailable};
use goldlens_workbench::RemoteBaseKind::*;
use goldlens_workbench::*;

use self::stand_ins::*;
use crate::services::stand_in::{Heard, Said, StandIn, says};
use crate::world::{PROJECT, World};

const CONTACT: &str = "operator@example.org";
const WD: &str = "http://www.wikidata.org/entity/";
const DBR: &str = "http://dbpedia.org/resource/";

/// A base named `b`, with a rate that keeps no test waiting.
fn settings(kind: RemoteBaseKind, stand_in: &StandIn) -> RemoteBaseSettings {
    let path = if kind == Wikipedia { "{language}/api" } else { "api" };
    RemoteBaseSettings {
        contact: CONTACT.into(),
        calls_per_minute: 60_000,
        ..RemoteBaseSettings::new("b", kind, &format!("{}/{path}", stand_in.url))
    }
}

impl World {
    async fn using(settings: RemoteBaseSettings) -> World {
        let world = World::new().await;
        world.add_remote_base(&world.admin, settings).await.unwrap();
        world.use_remote_base(&world.admin, PROJECT, "b", true).await.unwrap();
        world
    }

    async fn base(&self, patience: Patience) -> Base {
        Base(self.remote_sources_for(&self.admin, &self.entities, patience).await.unwrap().remove(0))
    }

    /// As the link picker searches.
    async fn pick(&self, name: &str) -> Result<Vec<String>, Unavailable> {
        self.base(Patience::Brief).await.search(name).await
    }
}

/// A source, called on a thread that may block. Its answers are put in a few words.
#[derive(Clone)]
struct Base(Arc<dyn Source>);

impl Base {
    async fn entities(
        &self,
        name: &str,
        matching: Matching,
        tag: &str,
    ) -> Result<Vec<Arc<Entity>>, Unavailable> {
        let (source, name, tag) = (self.0.clone(), name.to_owned(), tag.to_owned());
        let find = move || source.find(&NameQuery { name: &name, matching, language: Some(&tag), limit: 10 });
        Ok(tokio::task::spawn_blocking(find).await.unwrap()?.into_iter().map(|hit| hit.entity).collect())
    }

    async fn find(&self, name: &str, matching: Matching, tag: &str) -> Result<Vec<String>, Unavailable> {
        Ok(self.entities(name, matching, tag).await?.iter().map(|entity| told(entity)).collect())
    }

    async fn search(&self, name: &str) -> Result<Vec<String>, Unavailable> {
        self.find(name, Matching::Search, "en").await
    }

    /// `ids` are written as links are.
    async fn look_up(&self, ids: &[impl AsRef<str>]) -> Result<Vec<String>, Unavailable> {
        let resolved = |id: &str| goldlens_model::Link::parse(id).unwrap().resolved();
        let (source, ids): (_, Vec<String>) =
            (self.0.clone(), ids.iter().map(|id| resolved(id.as_ref())).collect());
        let look_up =
            move || source.look_up_all(&ids.iter().map(String::as_str).collect::<Vec<_>>(), Some("en"));
        let found =
            tokio::task::spawn_blocking(look_up).await.unwrap()?.into_iter().map(|found| match found {
                Lookup::Found(entity) => told(&entity),
                Lookup::Redirected(entity) => format!("→ {}", told(&entity)),
                Lookup::Missing => "missing".into(),
                Lookup::Foreign => "foreign".into(),
            });
        Ok(found.collect())
    }
}

/// Its short id, with a question mark for a disambiguation page.
fn told(entity: &Entity) -> String {
    entity.id.replace(WD, "").replace(DBR, "") + if entity.is_disambiguation { "?" } else { "" }
}

fn reason<T: std::fmt::Debug>(outcome: Result<T, Unavailable>) -> String {
    match outcome {
        Err(Unavailable::Failed(reason)) => reason,
        other => panic!("it did not fail: {other:?}"),
    }
}
