//! A remote base as a source of the linker. The work runs on the runtime, and the linker's thread waits for it only
//! as long as its patience lasts.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use goldlens_linker::{Hit, Lookup, NameQuery, Source, Unavailable};
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::time::Instant;

use super::Patience;
use super::client::{Client, Topic, decoded};
use super::line::{Asker, Line};
use super::protocols::{Place, place_of};
use super::records::{Known, Match, NAME_CHARS, hits, one_line};
use crate::Workbench;
use crate::services::fault::CallFault;

/// For all of a source's calls together.
const BRIEF: Duration = Duration::from_secs(3);
/// A question goes on for this long after its asker has left, so that the answer is there the next time.
const GRACE: Duration = Duration::from_secs(7);

pub(super) struct RemoteSource {
    workbench: Workbench,
    line: Arc<Line>,
    project: i64,
    patience: Patience,
    runtime: Handle,
    /// Set by the first question that is not cached.
    deadline: OnceLock<Instant>,
}

impl RemoteSource {
    pub fn new(workbench: Workbench, line: Arc<Line>, project: i64, patience: Patience) -> RemoteSource {
        RemoteSource {
            workbench,
            line,
            project,
            patience,
            runtime: Handle::current(),
            deadline: OnceLock::new(),
        }
    }

    fn cached<T: DeserializeOwned>(&self, questions: Vec<String>) -> Result<Vec<Option<T>>, Unavailable> {
        if let Some(answers) = self.workbench.remembered_replies(&questions) {
            return Ok(decoded(answers));
        }
        let (workbench, deadline) = (self.workbench.clone(), Instant::now() + BRIEF);
        let deadline = (self.patience != Patience::Long).then_some(deadline);
        self.wait(
            deadline,
            async move { workbench.cached_replies(&questions).await.map_err(CallFault::from) },
        )
        .map(decoded)
    }

    fn fetch<T: Send + 'static, Work>(&self, work: impl FnOnce(Client) -> Work) -> Result<T, Unavailable>
    where
        Work: Future<Output = Result<T, CallFault>> + Send + 'static,
    {
        let client = |asker| Client { workbench: self.workbench.clone(), line: self.line.clone(), asker };
        match self.patience {
            Patience::None => Err(Unavailable::NotAsked),
            Patience::Long => self.wait(None, work(client(Asker::Job { project: self.project }))),
            Patience::Brief => {
                let deadline = *self.deadline.get_or_init(|| Instant::now() + BRIEF);
                if deadline <= Instant::now() {
                    return Err(too_late());
                }
                let place = self.line.waiting.clone().try_acquire_owned();
                let place =
                    place.map_err(|_| Unavailable::Failed("Too many people are waiting for it.".into()))?;
                let work = work(client(Asker::Person { project: self.project, until: deadline + GRACE }));
                self.wait(Some(deadline), async move {
                    let _place = place;
                    work.await
                })
            }
        }
    }

    fn wait<T: Send + 'static>(
        &self,
        deadline: Option<Instant>,
        work: impl Future<Output = Result<T, CallFault>> + Send + 'static,
    ) -> Result<T, Unavailable> {
        let (sender, receiver) = mpsc::channel();
        self.runtime.spawn(async move { sender.send(work.await).ok() });
        let left =
            deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        receiver
            .recv_timeout(left)
            .map_err(|_| too_late())?
            .map_err(|fault| Unavailable::Failed(fault.reason))
    }
}

fn too_late() -> Unavailable {
    Unavailable::Failed("The service did not answer in time.".into())
}

impl Source for RemoteSource {
    fn name(&self) -> &str {
        &self.line.settings.name
    }

    fn find(&self, query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
        let (name, language) =
            (one_line(query.name, NAME_CHARS + 1), self.line.settings.language_for(query.language));
        // What is longer is a passage rather than a name, and stays on this machine.
        if !(1..=NAME_CHARS).contains(&name.chars().count()) {
            return Ok(Vec::new());
        }
        let question = self.line.question(Topic::Search, &name, &language);
        let matches = match self.cached::<Vec<Match>>(vec![question])?.pop().flatten() {
            Some(matches) => matches,
            None => self.fetch(|client| async move { client.search(&name, &language).await })?,
        };
        Ok(hits(matches, query))
    }

    fn look_up(&self, id: &str, language: Option<&str>) -> Result<Lookup, Unavailable> {
        Ok(self.look_up_all(&[id], language)?.pop().unwrap_or(Lookup::Foreign))
    }

    fn look_up_all(&self, ids: &[&str], tag: Option<&str>) -> Result<Vec<Lookup>, Unavailable> {
        let language = self.line.settings.language_for(tag);
        let places: Vec<Place> = ids.iter().map(|id| place_of(&self.line.settings, id)).collect();
        let open = ids.iter().zip(&places).filter(|(_, place)| !matches!(place, Place::Plain(_)));
        let questions = open.map(|(id, _)| self.line.question(Topic::Entity, id, &language)).collect();
        let mut cached = self.cached::<Known>(questions)?.into_iter();
        let at_hand = places.into_iter().map(|place| match place {
            Place::Plain(known) => Some(known),
            Place::In(..) => cached.next().flatten(),
            Place::OnlySearched => cached.next().flatten().or(Some(Known::Foreign)),
        });
        let known = match at_hand.collect::<Option<Vec<Known>>>() {
            Some(known) => known,
            None => {
                let ids: Vec<String> = ids.iter().map(|id| id.to_string()).collect();
                self.fetch(|client| async move { client.entities(&ids, &language).await })?
            }
        };
        Ok(known.into_iter().map(|known| known.into_lookup(tag)).collect())
    }

    fn is_remote(&self) -> bool {
        true
    }
}
