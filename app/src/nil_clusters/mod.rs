//! The gold's NIL clusters, and the changes that are proposed to them.

pub mod cluster;

use goldlens_model::Link;
use goldlens_workbench::{
    BulkFix, Layer, NIL_ROWS_PER_PAGE, NilGroup, NilList, NilOverview, NilQuery, NilRow, ScoreProgress,
};

use crate::blocks::{empty, heading, link, pager, switch, words};
use crate::form::{hidden, keyed, keyed_link, submit};
use crate::knowledge::links_page;
use crate::link_audit::parts::{card, last_fix, queue, samples, spellings};
use crate::marked::label_badge;
use crate::scores::reading_gold;
use crate::search::catching_up;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Page, address};

const PATH: &str = "links/nil";
/// Each with its name, and what it holds.
const LISTS: [(NilList, &str, &str); 5] = [
    (
        NilList::Clusters,
        "Clusters",
        "A cluster gathers the mentions of one entity that no knowledge base has.",
    ),
    (NilList::Proposals, "Proposals", "Plain NILs that the linker would gather in a cluster, or add to one."),
    (NilList::Duplicates, "Duplicates", "Clusters whose names are so alike that they may be one entity."),
    (
        NilList::Mixed,
        "Mixed",
        "Clusters of unlike names that never meet in a unit, as when two people each began a NIL:1.",
    ),
    (NilList::Rejected, "Rejected", "What was rejected stays here until it has another cluster or spelling."),
];

pub fn address(layer: &Layer) -> String {
    address::within(layer, PATH)
}

fn cluster_address(layer: &Layer, cluster: &Link) -> String {
    format!("{}?cluster={}", address(layer), address::escaped(cluster.as_str()))
}

pub fn under_way(layer: &Layer, progress: ScoreProgress) -> Page {
    let body = (heading("NIL clusters", "", None), reading_gold("Grouping the names", progress));
    links_page(layer, PATH, "NIL clusters", body.rendered())
}

/// `last` is the fix that was just made.
pub fn page(
    layer: &Layer,
    query: &NilQuery,
    found: &NilOverview,
    last: Option<&BulkFix>,
    feedback: &Feedback,
) -> Page {
    let NilQuery { list, page, .. } = *query;
    let find = if query.find.is_empty() {
        String::new()
    } else {
        format!("&find={}", address::escaped(&query.find))
    };
    let at = |list: NilList| format!("{}?list={}{find}", address(layer), list.key());
    let views = LISTS
        .map(|(own, name, _)| (at(own), format!("{name} {}", number(found.counts.of(own))), own == list));
    let rows = found.rows.iter().enumerate().map(|(position, row)| match list {
        NilList::Clusters => card(position, cluster_card(layer, row)),
        _ => card(position, finding_card(layer, list, position, row, feedback)),
    });
    let together = match list {
        _ if found.rows.len() < 2 => None,
        NilList::Clusters => Some(view! {
            <form id="merging" method="post" class="row">{hidden("form", "merge")}{submit("", "merge", "Merge ticked")}</form>
        }.rendered()),
        NilList::Rejected => None,
        _ => {
            let rows = Vec::from_iter(found.rows.iter().map(|row| hidden("row", &row.id)));
            Some(feedback.form("all").post("row", (rows, submit("", "accept", &format!("Accept these {}", found.rows.len())))))
        }
    };
    let total = found.counts.of(list);
    let nothing = match list {
        _ if total > 0 => empty("That was all", "There is no more in this list.", None),
        _ if !find.is_empty() => {
            empty("Nothing found", "No name or mention in this list has these letters.", None)
        }
        NilList::Clusters => empty(
            "No clusters yet",
            "They come from the link picker, from imported gold, and from the proposals here.",
            None,
        ),
        _ => empty("Nothing to look at", "This list follows the gold as it changes.", None),
    };
    let search = view! {
        <form class="find" role="search">
            {hidden("list", list.key())}
            <input type="search" name="find" value=query.find.clone() dir="auto" aria-label="Find a name" placeholder="Find a name" />
            <button class="button">"Find"</button>
        </form>
    };
    let plain = (found.plain_mentions > 0).then(|| {
        let mentions = link(cluster_address(layer, &Link::nil()), &amount(found.plain_mentions, "plain NIL"));
        view! { <p class="muted note plain-nils">"In no cluster: "{mentions}</p> }
    });
    let has_more = total > (u64::from(page) + 1) * NIL_ROWS_PER_PAGE as u64;
    let body = (
        heading("NIL clusters", LISTS[list as usize].2, Some(search.rendered())),
        catching_up(found.not_yet_searchable),
        queue(
            last_fix(layer, last, feedback),
            switch("Which clusters", views.into()),
            together.rendered(),
            rows.collect(),
            nothing,
        ),
        plain,
        pager((page > 0).then(|| at(list)), has_more.then(|| format!("{}&page={}", at(list), page + 1))),
    );
    links_page(layer, PATH, "NIL clusters", body.rendered())
}

/// Its types and its size.
fn extent(layer: &Layer, group: &NilGroup) -> Html {
    let labels = group.labels.iter().map(|label| (label_badge(&layer.schema, &label.name), " "));
    let size = format!("{} in {}", amount(group.mentions, "mention"), amount(group.documents, "document"));
    (labels.collect_view(), size).rendered()
}

fn cluster_card(layer: &Layer, row: &NilRow) -> Html {
    let shown = |group: &NilGroup| {
        view! {
            <div class="about">
                <h2>
                    <label>
                        <input type="checkbox" form="merging" name="cluster" value=group.link.to_string() aria-keyshortcuts="X" />
                        {words(group.link.as_str())}
                    </label>
                </h2>
                <p class="muted note">{extent(layer, group)}</p>
                {spellings(&group.spellings, group.more_spellings)}
            </div>
            {keyed_link(cluster_address(layer, &group.link), "Open", "O")}
            {samples(layer, &group.lines)}
        }
        .rendered()
    };
    row.groups.first().map(shown).rendered()
}

fn finding_card(layer: &Layer, list: NilList, position: usize, row: &NilRow, feedback: &Feedback) -> Html {
    let Some(first) = row.groups.first() else { return ().rendered() };
    let (name, count) = (words(first.link.as_str()), row.groups.len() as u64 + row.more_groups);
    let title = match (row.list, &first.becomes) {
        (NilList::Mixed, _) => ("Split ", name, format!(" in {}", number(count))).rendered(),
        (NilList::Proposals, Some(new)) if count == 1 => ("Make ", words(new.as_str())).rendered(),
        (NilList::Proposals, Some(known)) => ("Add to ", words(known.as_str())).rendered(),
        _ => (format!("Merge {} into ", amount(count - 1, "cluster")), name).rendered(),
    };
    let buttons = match list {
        NilList::Rejected => keyed("", "back", "Bring back", "B"),
        _ => (keyed("accept", "accept", "Accept", "A"), keyed("", "reject", "Reject", "R")).rendered(),
    };
    let groups = row.groups.iter().map(|group| {
        let fate = match &group.becomes {
            Some(new) => (" becomes ", words(new.as_str())).rendered(),
            None => " stays".rendered(),
        };
        view! {
            <li>
                <div class="about">
                    {spellings(&group.spellings, group.more_spellings)}
                    <p class="muted note">
                        {extent(layer, group)}" · "{link(cluster_address(layer, &group.link), group.link.as_str())}{fate}
                    </p>
                </div>
                {samples(layer, &group.lines)}
            </li>
        }
    });
    let more = (row.more_groups > 0)
        .then(|| view! { <li class="muted note">{format!("And {} more", number(row.more_groups))}</li> });
    view! {
        <h2>{title}</h2>
        {feedback.form(format!("row-{}", row.id)).post("row", (hidden("row", &row.id), hidden("position", position), buttons))}
        <ul class="nil-groups">{groups.collect_view()}{more}</ul>
    }
    .rendered()
}
