//! Putting one link in another's place throughout the gold.

use std::collections::HashSet;

use goldlens_model::Link;
use serde::Deserialize;
use utoipa::ToSchema;

use super::LinkState;
use crate::search::{Swaps, parse_link};
use crate::{Actor, BulkFix, Error, LayerName, Result, Workbench, counted};

/// Give either `links` or `all`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct RedirectMend {
    pub links: Vec<String>,
    pub all: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct LinkReplacement {
    /// In any spelling.
    pub link: String,
    /// Any link, also `NIL`.
    pub with: String,
}

impl Workbench {
    /// Links each mention of a redirect to its target.
    pub async fn mend_redirects(
        &self,
        actor: &Actor,
        layer: &LayerName,
        mend: &RedirectMend,
    ) -> Result<Vec<BulkFix>> {
        let place = self.link_seat_with_whole_gold(actor, layer).await?;
        if mend.all != mend.links.is_empty() {
            return Err(Error::invalid("Name the redirects to mend, or ask for all of them."));
        }
        let named: HashSet<String> =
            mend.links.iter().map(|link| Ok(parse_link(link)?.resolved())).collect::<Result<_>>()?;
        let survey = self.survey_links(&place).await?;
        let redirects = survey.listed(|link| {
            link.verdict.state == LinkState::Redirected && (mend.all || named.contains(&link.id))
        });
        if redirects.len() < named.len().max(1) {
            let known: HashSet<&String> = redirects.iter().map(|link| &link.id).collect();
            return Err(Error::conflict(match named.iter().filter(|id| !known.contains(id)).min() {
                Some(id) => format!("The gold has no redirect {id}. It may have been mended already."),
                None => "The gold has no redirects.".into(),
            }));
        }
        let (mut swaps, mut mended) = (Swaps::default(), Vec::new());
        for (row, mentions) in self.audited(&place, &survey, redirects).await? {
            if let Some(target) = row.target {
                swaps.add(mentions.iter().map(|mention| mention.hit), &row.link.resolved(), &target.link);
                mended.push(row.link);
            }
        }
        let note = match mended.as_slice() {
            [only] => format!("Mended the redirect {only}."),
            several => {
                format!("Mended {}, each to its own target.", counted(several.len() as u64, "redirect"))
            }
        };
        self.swap_links((actor, layer), &place, swaps, &note).await
    }

    pub async fn replace_link(
        &self,
        actor: &Actor,
        layer: &LayerName,
        replacement: &LinkReplacement,
    ) -> Result<Vec<BulkFix>> {
        let place = self.link_seat_with_whole_gold(actor, layer).await?;
        let (old, new): (Link, Link) = (parse_link(&replacement.link)?, parse_link(&replacement.with)?);
        let id = old.resolved();
        if id == new.resolved() {
            return Err(Error::invalid("That is the same link. Give another."));
        }
        let used = self.uses_of_links(&place, move |own| own == id).await?.0.pop();
        let used = used.ok_or_else(|| {
            Error::conflict(format!("The gold has no link {old}. It may have been replaced already."))
        })?;
        let mut swaps = Swaps::default();
        swaps.add(used.mentions.iter().map(|mention| mention.hit), &used.id, &new);
        self.swap_links((actor, layer), &place, swaps, &format!("Replaced {old}.")).await
    }
}
