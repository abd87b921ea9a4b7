//! Sends submissions and drafts.

use goldlens_model::{Lease, Receipt, Schema, Task};
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::stream::{fetch_next_early, refresh_schema};
use super::{FAILURES, Step};
use crate::browser::api::{Failure, get, parse, post, task_url, verdict};
use crate::browser::state::{peek, write};
use crate::json::to_json;
use crate::outbox::Parcel;

pub async fn deliver(mut parcel: Parcel) -> Step {
    let id = parcel.kept.task;
    let is_from_this_tab = peek(|state| state.outbox.is_from_this_tab(&parcel));
    // Work from an earlier visit may belong to a database that has since been replaced.
    if !is_from_this_tab
        && verdict(get::<Task>(task_url(id, "")).await)?.is_ok_and(|task| !parcel.kept.is_for(&task))
    {
        write(|state| state.outbox.refused(parcel, "The server no longer has this task.".into()));
        return Ok(());
    }
    let has_waited = !is_from_this_tab || FAILURES.get() > 0;
    if has_waited {
        follow_labels(&mut parcel).await?;
    } else {
        peek(|state| parcel.kept.follow(&state.schema));
    }
    let early = (!has_waited).then(|| JsFuture::from(future_to_promise(fetch_next_early(id))));
    let mut answer = submit(&parcel).await;
    if matches!(answer, Ok(Err(Failure { status: 422, .. }))) && follow_labels(&mut parcel).await? {
        answer = submit(&parcel).await;
    }
    let outcome = answer.map(|answer| settle(parcel, answer));
    if let Some(early) = early {
        let _ = early.await;
    }
    outcome
}

async fn submit(parcel: &Parcel) -> Result<Result<Receipt, Failure>, Failure> {
    let answer = post(task_url(parcel.kept.task, "/submit"), Some(to_json(&parcel.submission()))).await;
    verdict(answer.and_then(|body| parse(&body)))
}

/// Gives the work today's names for its labels, whichever layer it is of. Says whether that changed it.
async fn follow_labels(parcel: &mut Parcel) -> Result<bool, Failure> {
    let schema = verdict(get::<Schema>(format!("/api/v1{}/schema", parcel.about.home)).await)?;
    let Ok(schema) = schema else { return Ok(false) };
    let before = parcel.kept.work.annotation.clone();
    parcel.kept.follow(&schema);
    if peek(|state| state.home == parcel.about.home) {
        write(|state| state.follow_schema(schema));
    }
    Ok(before != parcel.kept.work.annotation)
}

fn settle(parcel: Parcel, answer: Result<Receipt, Failure>) {
    let id = parcel.kept.task;
    write(|state| match answer {
        Ok(Receipt { counted, reason, .. }) => {
            (state.has_saved, state.clock.next_poll) = (true, 0);
            state.precedents.expire();
            if parcel.kept.rulings.iter().any(|note| note.example) {
                state.guidance.expire();
            }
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
}

pub async fn save_draft() -> Step {
    let begun = peek(|state| {
        let save = state.sitting.as_mut()?.begin_save();
        state.clock.edited = None;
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
    // The labels have changed: the work follows them, and is sent again.
    if let Some(stored) = &stored
        && refresh_schema(stored).await?
    {
        return Ok(());
    }
    write(|state| {
        let Some(sitting) = state.sitting_at(opened) else { return };
        match answer {
            Ok(lease) => {
                sitting.acknowledge(edits, lease.revision);
                state.is_lease_lost = !lease.held;
                state.has_saved = true;
            }
            Err(_) if stored.is_some_and(|stored| sitting.compare_with(stored)) => {}
            Err(refusal) => sitting.refuse(edits, refusal.message),
        }
        // Edits that came meanwhile are stored in their own time.
        if !state.is_keep_due {
            state.keep_draft();
        }
    });
    Ok(())
}
