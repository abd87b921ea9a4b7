//! All talk with the server, one call at a time: submissions in order, then the draft, then errands, then
//! the next task, then leases. So a draft never overtakes its submission, and `next` never returns a task
//! whose submission is still on its way.

use std::cell::Cell;

use goldlens_model::{Lease, Purpose, Receipt, Task, Waiting};
use leptos::prelude::window;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::api::{Failure, get, layer_url, parse, post, post_on_leaving, task_url, verdict};
use super::dom::{self, now, url_escaped};
use super::state::{Errand, State, peek, redraw, write};
use crate::json::to_json;
use crate::outbox::{Parcel, backoff};
use crate::sitting::Sitting;

pub const DRAFT_DELAY_MS: u32 = 400;
const TICK_MS: u32 = 2_000;
const IDLE_POLL_MS: u64 = 5_000;
const PREFETCH_POLL_MS: u64 = 30_000;
/// Well inside a lease's 30 minutes.
const RENEW_MS: u64 = 5 * 60_000;

thread_local! {
    static TIMER: Cell<i32> = const { Cell::new(0) };
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    static FAILURES: Cell<u32> = const { Cell::new(0) };
    static ON_TIMER: JsValue = Closure::<dyn Fn()>::new(run_now).into_js_value();
}

type Step = Result<(), Failure>;

pub fn start() {
    dom::on("online", |_| run_now());
    dom::on("visibilitychange", |_| run_now());
    dom::on("storage", |_| redraw());
    dom::on("pagehide", |_| {
        let task = peek(|state| state.upcoming.take().filter(|task| !state.is_refused(task.id)));
        if let Some(task) = task.filter(|task| task.draft.is_none() && task.exchanges.is_empty()) {
            post_on_leaving(&task_url(task.id, "/release"));
        }
    });
    dom::on("beforeunload", |event| {
        if !peek(|state| state.outbox.shelf.is_durable()) {
            event.prevent_default();
        }
    });
    run_now();
}

pub fn run_in(milliseconds: u32) {
    window().clear_timeout_with_handle(TIMER.get());
    let timer = ON_TIMER.with(|run| {
        window()
            .set_timeout_with_callback_and_timeout_and_arguments_0(run.unchecked_ref(), milliseconds as i32)
    });
    TIMER.set(timer.unwrap_or(0));
}

fn run_now() {
    if IS_RUNNING.replace(true) {
        return;
    }
    wasm_bindgen_futures::spawn_local(async {
        let outcome = work_through().await;
        IS_RUNNING.set(false);
        match outcome {
            Ok(()) => run_in(TICK_MS),
            Err(failure) => {
                FAILURES.set(FAILURES.get().saturating_add(1));
                run_in(backoff(FAILURES.get()));
                write(|state| {
                    if state.errand.take().is_some() {
                        state.outcome = Err(format!("That has to wait. {}", failure.message));
                    }
                    // The task on the desk must stay usable while the server is away.
                    state.wanted.take_if(|_| state.sitting.is_some());
                    state.trouble = Some(failure);
                });
            }
        }
    });
}

async fn work_through() -> Step {
    loop {
        let is_renewal_due = |state: &mut State| state.clock.active > state.clock.renewed + RENEW_MS;
        if let Some(parcel) = peek(|state| state.outbox.first()) {
            deliver(parcel).await?;
        } else if peek(|state| state.sitting.as_ref().is_some_and(Sitting::needs_saving)) {
            save_draft().await?;
        } else if let Some(errand) = peek(|state| state.errand.clone()) {
            run_errand(errand).await?;
        } else if let Some(id) = peek(|state| state.wanted) {
            open_wanted(id).await?;
        } else if let Some(address) = peek(|state| state.destination.clone()) {
            let _ = window().location().assign(&address);
            return std::future::pending().await;
        } else if peek(wants_next) {
            fetch_next().await?;
        } else if peek(is_renewal_due) {
            renew_leases().await?;
        } else {
            // Another tab may have sent what this one could not.
            if peek(|state| state.trouble.take()).is_some() {
                redraw();
            }
            return Ok(());
        }
        FAILURES.set(0);
        write(|state| state.trouble = None);
    }
}

async fn deliver(parcel: Parcel) -> Step {
    let id = parcel.kept.task;
    // Work from an earlier visit may belong to a database that has since been replaced.
    if !peek(|state| state.outbox.is_from_this_tab(&parcel))
        && verdict(get::<Task>(task_url(id, "")).await)?.is_ok_and(|task| !parcel.kept.is_for(&task))
    {
        write(|state| state.outbox.refused(parcel, "The server no longer has this task.".into()));
        return Ok(());
    }
    let answer = post(task_url(id, "/submit"), Some(to_json(&parcel.submission()))).await;
    let answer = verdict(answer.and_then(|body| parse::<Receipt>(&body)))?;
    write(|state| match answer {
        Ok(Receipt { counted, reason, .. }) => {
            state.has_saved = true;
            state.destination.take_if(|_| !counted);
            state.outbox.delivered(parcel, (!counted).then(|| reason.unwrap_or_default()));
        }
        Err(refusal) => {
            // Someone in the middle of another unit is told, and not interrupted.
            if state.sitting.is_none() && parcel.about.home == state.home {
                (state.wanted, state.destination) = (Some(id), None);
            }
            state.outbox.refused(parcel, refusal.message);
        }
    });
    Ok(())
}

async fn save_draft() -> Step {
    let begun = peek(|state| {
        let save = state.sitting.as_mut()?.begin_save();
        state.keep_draft();
        Some((state.opened, state.task_id()?, save))
    });
    let Some((opened, id, (draft, edits))) = begun else { return Ok(()) };
    let answer = post(task_url(id, "/draft"), Some(to_json(&draft))).await;
    let answer = verdict(answer.and_then(|body| parse::<Lease>(&body)))?;
    let stored = match &answer {
        Err(Failure { status: 409 | 422, .. }) => verdict(get::<Task>(task_url(id, "")).await)?.ok(),
        _ => None,
    };
    write(|state| {
        let Some(sitting) = state.sitting_at(opened) else { return };
        match answer {
            Ok(lease) => {
                sitting.acknowledge(edits, lease.revision);
                state.is_lease_lost = !lease.held;
                state.has_saved = true;
            }
            // The labels have changed: opening the task again brings the work up to date.
            Err(refusal)
                if stored
                    .as_ref()
                    .is_some_and(|task| task.schema_version > sitting.editor.schema.version) =>
            {
                sitting.refuse(edits, refusal.message);
                state.wanted = Some(id);
            }
            Err(_) if stored.is_some_and(|stored| sitting.compare_with(stored)) => {}
            Err(refusal) => sitting.refuse(edits, refusal.message),
        }
        state.keep_draft();
    });
    Ok(())
}

async fn run_errand(errand: Errand) -> Step {
    let id = peek(|state| state.task_id()).unwrap_or_default();
    let answer = match &errand {
        Errand::Skip => post(task_url(id, "/skip"), None).await,
        Errand::Pass => post(task_url(id, "/pass"), None).await,
        Errand::Park(question) => {
            post(task_url(id, "/park"), Some(format!("{{\"question\":{}}}", to_json(question)))).await
        }
        Errand::StopRevising => Ok(String::new()),
        Errand::Revise => return find_revisable().await,
    };
    let answer = verdict(answer)?;
    write(|state| match answer {
        Ok(_) => {
            if !matches!(errand, Errand::Park(_)) {
                state.outbox.drop_draft(id);
                state.outbox.dismiss(id);
            }
            state.query.clear();
            state.advance();
        }
        Err(refusal) => (state.errand, state.outcome) = (None, Err(refusal.message)),
    });
    Ok(())
}

#[derive(Deserialize)]
struct Submitted {
    task: i64,
    revisable: bool,
}

/// The last submission; or, from within a revision, the one before it.
async fn find_revisable() -> Step {
    let history = verdict(get::<Vec<Submitted>>(layer_url("/history?limit=50")).await)?.unwrap_or_default();
    write(|state| {
        let shown = history.iter().position(|entry| Some(entry.task) == state.task_id());
        match history.get(shown.map_or(0, |index| index + 1)) {
            Some(entry) if entry.revisable => state.wanted = Some(entry.task),
            Some(_) => {
                state.outcome =
                    Err("That unit can no longer be revised: it has been reviewed, or is in review.".into())
            }
            None => state.outcome = Err("There is no earlier submission to revise.".into()),
        }
        state.errand = None;
    });
    Ok(())
}

async fn open_wanted(id: i64) -> Step {
    let answer = verdict(get::<Task>(task_url(id, "")).await)?;
    if let Ok(task) = &answer {
        refresh_schema(task).await?;
    }
    write(|state| {
        state.wanted = None;
        match answer {
            Ok(task) => {
                // The task that is left stays held, and `next` brings it back with its draft.
                state.upcoming = None;
                state.advance();
                state.open(task);
                state.show_address(Some(id));
            }
            Err(refusal) => state.outcome = Err(format!("That task cannot be opened. {}", refusal.message)),
        }
    });
    Ok(())
}

fn wants_next(state: &mut State) -> bool {
    let is_in_stream = state.editor().is_none_or(|editor| editor.task.purpose == Purpose::Routed);
    state.upcoming.is_none() && is_in_stream && now() >= state.clock.next_poll
}

async fn fetch_next() -> Step {
    let (besides, stage) = peek(|state| (state.task_id(), state.stage.clone()));
    let query = [
        besides.map(|id| format!("besides={id}")),
        stage.map(|stage| format!("stage={}", url_escaped(&stage))),
    ];
    let query = query.into_iter().flatten().collect::<Vec<_>>().join("&");
    let waiting = match verdict(post(layer_url(format!("/next?{query}").trim_end_matches('?')), None).await)?
    {
        Ok(body) if !body.is_empty() => {
            let task: Task = parse(&body)?;
            refresh_schema(&task).await?;
            write(|state| match state.sitting {
                _ if state.outbox.holds(task.id) || state.task_id() == Some(task.id) => {
                    state.clock.next_poll = now() + IDLE_POLL_MS;
                }
                None => state.open(task),
                Some(_) => state.upcoming = Some(task),
            });
            return Ok(());
        }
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

async fn refresh_schema(task: &Task) -> Step {
    if task.schema_version > peek(|state| state.schema.version) {
        let schema = get(layer_url("/schema")).await?;
        write(|state| state.schema = schema);
    }
    Ok(())
}

async fn renew_leases() -> Step {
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
