//! The talk with the server that work depends on, one call at a time: submissions in order, then errands,
//! then the next task, then the draft, then leases. So a draft never overtakes its submission.

mod errands;
mod sending;
mod stream;

use std::cell::Cell;

use leptos::prelude::window;
use wasm_bindgen::prelude::*;

use self::errands::{open_wanted, run_errand};
use self::sending::{deliver, save_draft};
use self::stream::{fetch_next, renew_leases, wants_next};
use super::api::{Failure, post_on_leaving, task_url};
use super::dom::{self, now};
use super::lookups;
use super::state::{State, peek, redraw, write};
use crate::outbox::backoff;
use crate::sitting::Sitting;

/// A draft is sent after a pause in editing, and at the latest so long after its first edit.
const PAUSE_MS: u64 = 400;
const LATEST_MS: u64 = 3_000;
/// Work with more spans and suggestions than this is stored in the browser with the draft, not on each key.
const MANY_SPANS: usize = 300;
const TICK_MS: u32 = 2_000;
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
        peek(State::keep_if_due);
        let task = peek(|state| state.upcoming.take().filter(|task| !state.is_refused(task.id)));
        if let Some(task) = task.filter(|task| task.draft.is_none() && task.exchanges.is_empty()) {
            post_on_leaving(&task_url(task.id, "/release"));
        }
    });
    dom::on("beforeunload", |event| {
        peek(State::keep_if_due);
        if !peek(|state| state.outbox.shelf.is_durable()) {
            event.prevent_default();
        }
    });
    run_now();
}

/// Sees to it that an edit is kept in the browser, and sent.
pub fn note_edit(state: &mut State) {
    state.clock.edited = Some((state.clock.edited.map_or(now(), |(first, _)| first), now()));
    match state.editor().map(|editor| editor.spans().len() + editor.work().decided.len()) {
        Some(size) if size > MANY_SPANS => state.is_keep_due = true,
        _ => state.keep_draft(),
    }
    run_in(draft_delay(state));
}

/// Milliseconds until the draft is due.
fn draft_delay(state: &State) -> u32 {
    // A clock that was set back must not hold it up.
    let edited = state.clock.edited.filter(|&(_, last)| last <= now());
    edited.map_or(0, |(first, last)| (last + PAUSE_MS).min(first + LATEST_MS).saturating_sub(now()) as u32)
}

fn needs_saving(state: &State) -> bool {
    state.sitting.as_ref().is_some_and(Sitting::needs_saving)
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
    peek(|state| {
        state.keep_if_due();
        if !needs_saving(state) {
            state.clock.edited = None;
        }
        lookups::catch_up(state);
    });
    if IS_RUNNING.replace(true) {
        return;
    }
    wasm_bindgen_futures::spawn_local(async {
        let outcome = work_through().await;
        IS_RUNNING.set(false);
        match outcome {
            Ok(()) => run_in(peek(|state| match needs_saving(state) || state.is_keep_due {
                true => draft_delay(state),
                false => TICK_MS,
            })),
            Err(failure) => {
                FAILURES.set(FAILURES.get().saturating_add(1));
                run_in(backoff(FAILURES.get()));
                write(|state| {
                    state.keep_if_due();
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
        // The draft goes first before its task is left, and where trouble with `next` could starve it.
        let is_urgent =
            |state: &State| state.errand.is_some() || state.wanted.is_some() || FAILURES.get() > 0;
        if let Some(parcel) = peek(|state| state.outbox.first()) {
            deliver(parcel).await?;
        } else if peek(|state| needs_saving(state) && is_urgent(state)) {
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
        } else if peek(|state| needs_saving(state) && draft_delay(state) == 0) {
            save_draft().await?;
        } else if peek(is_renewal_due) {
            renew_leases().await?;
        } else {
            // Another tab may have sent what this one could not.
            if peek(|state| !needs_saving(state) && state.trouble.take().is_some()) {
                redraw();
            }
            return Ok(());
        }
        FAILURES.set(0);
        write(|state| {
            if state.trouble.take().is_some() {
                state.precedents.retry_failed();
            }
        });
    }
}
