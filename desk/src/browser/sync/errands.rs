//! What a person waits for: leaving a task, opening a particular one, and asking for a label.

use goldlens_model::{NewLabelRequest, Task};
use serde::Deserialize;

use super::Step;
use super::stream::refresh_schema;
use crate::browser::api::{get, layer_url, post, task_url, verdict};
use crate::browser::state::{Errand, Overlay, peek, write};
use crate::json::to_json;

pub async fn run_errand(errand: Errand) -> Step {
    let id = peek(|state| state.task_id()).unwrap_or_default();
    let answer = match &errand {
        Errand::Skip => post(task_url(id, "/skip"), None).await,
        Errand::Pass => post(task_url(id, "/pass"), None).await,
        Errand::Park(asking) => post(task_url(id, "/park"), Some(to_json(asking))).await,
        Errand::RequestLabel(request) => return request_label(request).await,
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

async fn request_label(request: &NewLabelRequest) -> Step {
    let answer = verdict(post(layer_url("/label-requests"), Some(to_json(request))).await)?;
    write(|state| {
        state.errand = None;
        match answer {
            Ok(_) => {
                state.overlay = Overlay::None;
                state.news =
                    format!("You have asked for {}. It appears once a manager adds it.", request.name);
            }
            Err(refusal) => state.outcome = Err(refusal.message),
        }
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

pub async fn open_wanted(id: i64) -> Step {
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
