//! The accounts that an archive's people become. A name alone never gives anyone their work or their roles.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::renumbering::unsound;
use super::reserving::Hold;
use super::rules::ACCOUNT;
use crate::db::{Connection, Tx, from_columns, query};
use crate::routing::AccountId;
use crate::{Result, Timestamp};

const MOST_PEOPLE: usize = 10_000;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ArrivedPerson {
    /// As the archive has it.
    pub name: String,
    /// The name of their account here.
    pub account: String,
    /// The account was here already. Otherwise it is new, and has no way to sign in yet.
    pub is_matched: bool,
    pub is_disabled: bool,
}

pub(super) struct Person {
    old: AccountId,
    name: String,
    is_disabled: bool,
    created_at: Timestamp,
}
from_columns!(Person { old, name, is_disabled, created_at });

/// Someone with their account here, which has a name already if it was matched.
pub(super) struct Placed(Person, AccountId, Option<(String, bool)>);

pub(super) async fn read(archive: &mut Connection) -> Result<Vec<Person>> {
    let people = "SELECT id, name, disabled, created_at FROM account WHERE id <> 0 ORDER BY id LIMIT $1";
    let mut people: Vec<Person> = query!(people, MOST_PEOPLE + 1).all(archive).await?;
    if people.len() > MOST_PEOPLE {
        return Err(unsound(format!("it names more than {MOST_PEOPLE} people")));
    }
    for Person { name, is_disabled, .. } in &mut people {
        if name.is_empty() || name.len() > 512 || name.starts_with('.') || name.contains(char::is_control) {
            return Err(unsound("a person's name cannot be one"));
        }
        *is_disabled |= !is_user_name(name);
    }
    Ok(people)
}

/// Any other stands for an imported annotator, and never signs in.
fn is_user_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "._-@+".contains(c))
}

fn folded(name: &str) -> String {
    if is_user_name(name) { name.to_lowercase() } else { name.into() }
}

/// New accounts get their names only in `name`, so that they appear with the project.
pub(super) async fn place(
    tx: &mut Tx,
    hold: &mut Hold,
    people: Vec<Person>,
    matches_names: bool,
) -> Result<Vec<Placed>> {
    let (mut placed, mut new, mut matched) = (Vec::new(), Vec::new(), HashSet::new());
    for person in people {
        let here = "SELECT id, name, disabled FROM account WHERE folded_name = $1 AND id > 0";
        let here: Option<(AccountId, (String, bool))> =
            query!(here, folded(&person.name)).optional(tx).await?;
        match here {
            // A disabled account holds no roles.
            Some((id, account))
                if matches_names && (!account.1 || person.is_disabled) && matched.insert(id) =>
            {
                placed.push(Placed(person, id, Some(account)));
            }
            _ => new.push(person),
        }
    }
    for (id, person) in (hold.reserve(tx, ACCOUNT, new.len() as i64).await?..).zip(new) {
        tx.stage(query!(
            "INSERT INTO account (id, name, folded_name, admin, disabled, created_at) VALUES ($1, $2, $2, 0, 1, $3)",
            id,
            format!(".{} {id}", hold.token),
            person.created_at
        ));
        placed.push(Placed(person, id, None));
    }
    Ok(placed)
}

pub(super) fn ids(placed: &[Placed]) -> HashMap<AccountId, AccountId> {
    placed.iter().map(|Placed(person, id, _)| (person.old, *id)).collect()
}

pub(super) async fn name(tx: &mut Tx, placed: Vec<Placed>) -> Result<Vec<ArrivedPerson>> {
    let mut arrived = Vec::new();
    for Placed(Person { name, is_disabled, .. }, id, matched) in placed {
        if let Some((account, is_disabled)) = matched {
            arrived.push(ArrivedPerson { name, account, is_matched: true, is_disabled });
            continue;
        }
        let (mut account, stem) = (name.clone(), String::from_iter(name.chars().take(50)));
        for attempt in 1.. {
            let is_taken = query!("SELECT COUNT(*) FROM account WHERE folded_name = $1", folded(&account));
            if !is_taken.one::<bool>(tx).await? {
                break;
            }
            account =
                if attempt == 1 { format!("{stem}+archived") } else { format!("{stem}+archived{attempt}") };
        }
        let naming = "UPDATE account SET name = $2, folded_name = $3, disabled = $4 WHERE id = $1";
        tx.stage(query!(naming, id, &account, folded(&account), is_disabled));
        arrived.push(ArrivedPerson { name, account, is_matched: false, is_disabled });
    }
    arrived.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(arrived)
}
