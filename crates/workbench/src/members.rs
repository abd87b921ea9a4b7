//! Each layer's group of people.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Seat;
use crate::accounts::{account_named, find_account};
use crate::db::{Columns, FromRow, Source, Tx, query};
use crate::routing::Languages;
use crate::{Actor, LayerName, Result, Roles, Timestamp, Workbench};

/// Someone with no role has left; their work stays.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Member {
    pub name: String,
    pub roles: Roles,
    /// Empty means all.
    pub languages: Vec<String>,
    /// The most units that they annotate.
    pub cap: Option<u32>,
    pub annotated: u64,
    pub reviewed: u64,
    pub skipped: u64,
    /// Tasks held or parked now.
    pub holding: u64,
    /// When they last took a task, to the minute.
    pub active_at: Option<Timestamp>,
    pub has_password: bool,
    /// True until their invitation has been accepted, with a password or at a provider.
    pub invited: bool,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MemberChange {
    /// No role removes the member.
    pub roles: Roles,
    /// Add the roles to those held, rather than replace them.
    pub add: bool,
    /// Empty means all; absent, they stay as they are.
    pub languages: Option<Vec<String>>,
    /// The most units that they annotate; 0 lifts the cap. Absent, it stays as it is.
    pub cap: Option<u32>,
    /// Create the account if there is none, and return the secret of its invitation link.
    pub invite: bool,
}

impl MemberChange {
    pub fn roles(roles: Roles) -> MemberChange {
        MemberChange { roles, ..MemberChange::default() }
    }
}

impl Workbench {
    pub async fn members(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Member>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        members_of(&mut reader, &seat).await
    }

    /// Sets someone's place in one layer, or in all of the project's. Leases that their new roles do not cover
    /// are freed. Returns the secret of an invitation link when it has created the account.
    pub async fn set_member(
        &self,
        actor: &Actor,
        project: &str,
        layer: Option<&str>,
        name: &str,
        change: MemberChange,
    ) -> Result<Option<String>> {
        let languages = change.languages.as_deref().map(Languages::parse).transpose()?;
        let mut tx = self.db.write().await?;
        let seats = match layer {
            Some(layer) => {
                vec![Seat::find(&mut tx, actor, &LayerName::new(project, layer)).await?.managing()?]
            }
            None => Seat::managing_project(&mut tx, actor, project).await?,
        };
        let mut invitation = None;
        if change.invite && change.roles.any() && account_named(&mut tx, name).await?.is_none() {
            let account = self.insert_account(&mut tx, name, false, None).await?;
            invitation = Some(self.issue_link(&mut tx, Some(account.id)));
        }
        let account = find_account(&mut tx, name).await?;
        for seat in seats {
            let held = query!(
                "SELECT annotator, judge, manager FROM member WHERE layer = $1 AND account = $2",
                seat.layer,
                account.id
            );
            let kept = held.optional::<Roles>(&mut tx).await?.filter(|_| change.add).unwrap_or_default();
            if let Some(cap) = change.cap {
                tx.stage(query!(
                    "INSERT INTO member (layer, account, cap) VALUES ($1, $2, $3) ON CONFLICT (layer, account) DO UPDATE SET cap = $3",
                    seat.layer,
                    account.id,
                    (cap > 0).then_some(i64::from(cap))
                ));
            }
            self.change_roles(
                &mut tx,
                actor,
                seat.layer,
                &account,
                change.roles.union(kept),
                languages.as_ref(),
            )
            .await?;
        }
        tx.commit().await.map(|()| invitation)
    }

    pub(crate) async fn leave_every_layer(&self, tx: &mut Tx, actor: &Actor, account: &Actor) -> Result<()> {
        for layer in query!("SELECT id FROM layer").all::<i64>(tx).await? {
            if Seat::of(tx, account.id, layer).await?.is_inside() {
                self.change_roles(tx, actor, layer, account, Roles::default(), None).await?;
            }
        }
        Ok(())
    }

    async fn change_roles(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        layer: i64,
        account: &Actor,
        roles: Roles,
        languages: Option<&Languages>,
    ) -> Result<()> {
        let before = Seat::of(tx, account.id, layer).await?.roles;
        tx.stage(query!(
            "INSERT INTO member (layer, account, annotator, judge, manager, languages)
             VALUES ($1, $2, $3, $4, $5, COALESCE($6, ''))
             ON CONFLICT (layer, account) DO UPDATE
             SET annotator = $3, judge = $4, manager = $5, languages = COALESCE($6, member.languages)",
            layer,
            account.id,
            roles.annotator,
            roles.judge,
            roles.manager,
            languages.map(Languages::stored)
        ));
        self.record(
            tx,
            actor.id,
            layer,
            None,
            "roles",
            &format!("{}: {}", account.name, roles.names().join(", ")),
        );
        let seat = Seat::of(tx, account.id, layer).await?;
        if seat.roles.union(before) != seat.roles || !roles.any() {
            self.free_leases(tx, &seat).await?;
        }
        self.resize_pilots(tx, &seat).await
    }
}

pub(crate) async fn members_of(source: &mut impl Source, seat: &Seat) -> Result<Vec<Member>> {
    query!(
        "SELECT a.name, m.annotator, m.judge, m.manager, m.languages, m.cap, m.annotated, m.reviewed, m.skipped,
            (SELECT COUNT(*) FROM task t
             WHERE t.layer = m.layer AND t.account = m.account AND (t.state = 'held' OR t.state = 'parked')),
            m.active_at, a.password_hash IS NOT NULL,
            a.password_hash IS NULL AND NOT EXISTS (SELECT 1 FROM provider_identity i WHERE i.account = a.id)
         FROM member m JOIN account a ON a.id = m.account
         WHERE m.layer = $1 AND a.id > 0 AND m.annotator + m.judge + m.manager + m.annotated + m.reviewed > 0
         ORDER BY a.folded_name",
        seat.layer
    )
    .all(source)
    .await
}

impl FromRow for Member {
    fn from_row(columns: &mut Columns) -> Result<Member> {
        let (name, roles, Languages(languages), cap) = columns.take()?;
        let (annotated, reviewed, skipped, holding, active_at, has_password) = columns.take()?;
        Ok(Member {
            name,
            roles,
            languages,
            cap,
            annotated,
            reviewed,
            skipped,
            holding,
            active_at,
            has_password,
            invited: columns.take()?,
        })
    }
}
