//! Anyone in a layer can ask for a label that it lacks, and a manager answers.

use goldlens_model::{Label, NewLabelRequest, Schema, limits};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::{choices, noun, refuse_senses, with_choice};
use super::optional_text;
use crate::access::Seat;
use crate::db::{Source, from_columns, query, stored_as_text};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench, short_text};

const REASON_CHARS: usize = 4000;
const MOST_OPEN: u64 = 20;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LabelRequest {
    pub id: i64,
    pub name: String,
    pub reason: String,
    pub asked_by: String,
    pub asked_at: Timestamp,
    pub state: LabelRequestState,
    /// The name under which it was granted, or why it was declined.
    pub answer: Option<String>,
}
from_columns!(LabelRequest { id, name, reason, asked_by, asked_at, state, answer });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LabelRequestState {
    Open,
    Granted,
    Declined,
}
stored_as_text!(LabelRequestState);

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(tag = "answer", rename_all = "snake_case", deny_unknown_fields)]
pub enum LabelAnswer {
    /// Adds the label, unless the layer has it by now, and closes every request for it.
    Grant {
        /// By default, the name that was asked for.
        name: Option<String>,
        #[serde(default)]
        description: String,
    },
    Decline {
        reason: String,
    },
}

macro_rules! select_requests {
    ($rest:expr) => {
        concat!(
            "SELECT r.id, r.name, r.reason, a.name, r.created_at, r.state, r.answer
             FROM label_request r JOIN account a ON a.id = r.account WHERE r.layer = $1 AND ",
            $rest
        )
    };
}

impl Workbench {
    /// Asking again for the same name only updates the reason.
    pub async fn request_label(&self, actor: &Actor, layer: &LayerName, new: &NewLabelRequest) -> Result<()> {
        let name = short_text("A label's name", &new.name, limits::LABEL_CHARS)?;
        if name.contains(char::is_control) {
            return Err(Error::invalid("A label's name is one line, without control characters."));
        }
        let reason = optional_text("A reason", &new.reason, REASON_CHARS)?;
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?;
        let schema = self.choices_of(&mut tx, &seat).await?;
        refuse_senses(schema.kind)?;
        if let Some(Label { name, description, .. }) = usable_label(&schema, name) {
            let meaning = if description.is_empty() { String::new() } else { format!(" ({description})") };
            return Err(Error::conflict(format!(
                "The layer already has the {} {name}{meaning}. Use it, or ask for another name.",
                noun(schema.kind)
            )));
        }
        let earlier = query!(
            "SELECT id FROM label_request WHERE layer = $1 AND account = $2 AND folded_name = $3
                AND (state = 'open' OR (state = 'declined' AND reason = $4)) ORDER BY id",
            seat.layer,
            actor.id,
            name.to_lowercase(),
            reason
        );
        let open = query!(
            "SELECT COUNT(*) FROM label_request WHERE layer = $1 AND state = 'open' AND account = $2",
            seat.layer,
            actor.id
        );
        if let Some(id) = earlier.optional::<i64>(&mut tx).await? {
            tx.stage(query!("UPDATE label_request SET reason = $2 WHERE id = $1", id, reason));
        } else if open.one::<u64>(&mut tx).await? >= MOST_OPEN {
            return Err(Error::conflict(format!(
                "You have {MOST_OPEN} requests open; wait for some answers."
            )));
        } else {
            tx.stage(query!(
                "INSERT INTO label_request (id, layer, account, name, folded_name, reason, created_at, state)
                 VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM label_request), $1, $2, $3, $4, $5, $6, 'open')",
                seat.layer, actor.id, name, name.to_lowercase(), reason, self.clock.now()
            ));
        }
        tx.commit().await
    }

    /// Up to a hundred, open ones first and then the latest. Only judges and managers get other people's.
    pub async fn label_requests(
        &self,
        actor: &Actor,
        layer: &LayerName,
        only_own: bool,
    ) -> Result<Vec<LabelRequest>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        query!(
            select_requests!("(r.account = $2 OR $3 = 1) ORDER BY r.state <> 'open', r.id DESC LIMIT 100"),
            seat.layer,
            actor.id,
            seat.roles.oversees() && !only_own
        )
        .all(&mut reader)
        .await
    }

    /// The same answer again is harmless.
    pub async fn answer_label_request(
        &self,
        actor: &Actor,
        layer: &LayerName,
        id: i64,
        answer: &LabelAnswer,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        let request = query!(select_requests!("r.id = $2"), seat.layer, id).optional(&mut tx).await?;
        let request: LabelRequest =
            request.ok_or_else(|| Error::not_found(format!("The layer has no label request {id}.")))?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        let offered = choices(&schema);
        let (state, text) = match answer {
            LabelAnswer::Grant { name, .. } => {
                let name = name.as_deref().unwrap_or(&request.name).trim();
                (LabelRequestState::Granted, usable_label(&offered, name).map_or(name, |label| &label.name))
            }
            LabelAnswer::Decline { reason } => {
                (LabelRequestState::Declined, short_text("A reason", reason, REASON_CHARS)?)
            }
        };
        if request.state != LabelRequestState::Open {
            let is_repeat = (request.state, request.answer.as_deref()) == (state, Some(text));
            return is_repeat
                .then_some(())
                .ok_or_else(|| Error::conflict("This request has been answered already."));
        }
        if let LabelAnswer::Grant { description, .. } = answer
            && usable_label(&offered, text).is_none()
        {
            let description = optional_text("A description", description, REASON_CHARS)?;
            self.save_schema(&mut tx, actor, seat.layer, &with_choice(&schema, text, description)?);
            self.record(&mut tx, actor.id, seat.layer, None, "label_granted", text);
        }
        tx.stage(query!(
            "UPDATE label_request SET state = $3, answer = $4, answered_by = $5, answered_at = $6
             WHERE layer = $1 AND state = 'open' AND (id = $2 OR ($3 = 'granted' AND folded_name IN ($7, $8)))",
            seat.layer, id, state, text, actor.id, self.clock.now(), request.name.to_lowercase(), text.to_lowercase()
        ));
        tx.commit().await
    }
}

fn usable_label<'a>(schema: &'a Schema, name: &str) -> Option<&'a Label> {
    let folded = name.to_lowercase();
    schema.usable_labels().find(|label| label.name.to_lowercase() == folded)
}

pub(crate) async fn count_label_requests(source: &mut impl Source, seat: &Seat) -> Result<u64> {
    query!("SELECT COUNT(*) FROM label_request WHERE layer = $1 AND state = 'open'", seat.layer)
        .one(source)
        .await
}

/// Oldest first.
pub(crate) async fn open_label_requests(
    source: &mut impl Source,
    seat: &Seat,
    most: usize,
) -> Result<Vec<LabelRequest>> {
    query!(select_requests!("r.state = 'open' ORDER BY r.id LIMIT $2"), seat.layer, most).all(source).await
}
