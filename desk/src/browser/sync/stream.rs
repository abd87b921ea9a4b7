//! Keeps one task on the desk and one in hand.

use goldlens_model::{Lease, Purpose, Task, Waiting};
use wasm_bindgen::JsValue;

use super::Step;
use crate::browser::api::{Failure, get, layer_url, parse, post, round_trip, task_url, verdict};
use crate::browser::dom::{now, sleep, url_escaped};
use crate::browser::state::{State, peek, write};
use crate::precedents::first_in_question;

const IDLE_POLL_MS: u64 = 5_000;
const PREFETCH_POLL_MS: u64 = 30_000;
/// Below this round trip, waiting for a submission's answer costs nothing that anyone would notice.
const SLOW_MS: u64 = 120;
/// Lets a submission reach the server before the request that follows it.
const HEAD_START_MS: i32 = 30;

pub fn wants_next(state: &mut State) -> bool {
    let is_in_stream = state.editor().is_none_or(|editor| editor.task.purpose == Purpose::Routed);
    state.upcoming.is_none() && is_in_stream && now() >= state.clock.next_poll
}

/// On a slow network, asks for the next task while the last submission is still on its way, which halves the
/// wait. If it overtakes the submission it gets that same task, and nothing comes of it.
pub async fn fetch_next_early(submitted: i64) -> Result<JsValue, JsValue> {
    let is_plain = |state: &mut State| state.wanted.is_none() && state.destination.is_none();
    if round_trip() > SLOW_MS
        && peek(|state| state.outbox.waiting() == 1 && is_plain(state) && wants_next(state))
    {
        // Read now: should that task be submitted meanwhile, the server still has it as held.
        let besides = peek(|state| state.task_id());
        sleep(HEAD_START_MS).await;
        if let Ok(Some(task)) = ask_for_next(besides).await
            && task.id != submitted
        {
            let _ = take(task).await;
        }
    }
    Ok(JsValue::NULL)
}

async fn ask_for_next(besides: Option<i64>) -> Result<Option<Task>, Failure> {
    let stage = peek(|state| state.stage.as_ref().map(|stage| format!("stage={}", url_escaped(stage))));
    let query =
        besides.map(|id| format!("besides={id}")).into_iter().chain(stage).collect::<Vec<_>>().join("&");
    let body = post(layer_url(format!("/next?{query}").trim_end_matches('?')), None).await?;
    (!body.is_empty()).then(|| parse(&body)).transpose()
}

async fn take(task: Task) -> Step {
    refresh_schema(&task).await?;
    write(|state| match state.sitting {
        _ if state.outbox.holds(task.id) || state.task_id() == Some(task.id) => {
            state.clock.next_poll = now() + IDLE_POLL_MS;
        }
        None => state.open(task),
        Some(_) => {
            (state.upcoming_words, state.upcoming) = (first_in_question(&state.schema, &task), Some(task))
        }
    });
    Ok(())
}

pub async fn fetch_next() -> Step {
    let besides = peek(|state| state.task_id());
    let waiting = match verdict(ask_for_next(besides).await)? {
        Ok(Some(task)) => return take(task).await,
        _ if besides.is_some() => None,
        Ok(_) => verdict(get::<Waiting>(layer_url("/waiting")).await)?.ok(),
        Err(refusal) => Some(Waiting { code: "refused".into(), message: refusal.message }),
    };
    write(|state| {
        if state.task_id() == besides {
            state.clock.next_poll = now() + if besides.is_some() { PREFETCH_POLL_MS } else { IDLE_POLL_MS };
            state.waiting = waiting;
        }
    });
    Ok(())
}

/// Says whether the task was of a newer schema.
pub async fn refresh_schema(task: &Task) -> Result<bool, Failure> {
    let is_newer = task.schema_version > peek(|state| state.schema.version);
    if is_newer {
        let schema = get(layer_url("/schema")).await?;
        write(|state| state.follow_schema(schema));
    }
    Ok(is_newer)
}

pub async fn renew_leases() -> Step {
    let ids = peek(|state| {
        let current = state.sitting.as_ref().filter(|sitting| !sitting.is_revision());
        [current.map(|sitting| sitting.editor.task.id), state.upcoming.as_ref().map(|task| task.id)]
    });
    for id in ids.into_iter().flatten() {
        let answer =
            verdict(post(task_url(id, "/renew"), None).await.and_then(|body| parse::<Lease>(&body)))?;
        let is_lost = !answer.is_ok_and(|lease| lease.held);
        write(|state| {
            state.upcoming.take_if(|task| task.id == id && is_lost);
            if state.task_id() == Some(id) {
                state.is_lease_lost = is_lost;
            }
        });
    }
    peek(|state| state.clock.renewed = now());
    Ok(())
}
