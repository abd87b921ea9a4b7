//! The remote bases that a project can use, and their switches.

use goldlens_workbench::{Layer, RemoteBaseUse};

use crate::address;
use crate::blocks::{Column, badge, note, section, table, words};
use crate::form::hidden;
use crate::view::*;

const WHAT_LEAVES: &str = "A base that is on is sent the words of mentions and their other names, what people type into the link picker, \
    the ids of links, and their language. The text around a mention, labels, document ids and account names \
    never leave this machine. A switch holds for all of the project's layers.";
const NONE_ENABLED: &str = "None is enabled, so nothing leaves this machine. Under Services, an administrator can \
    enable Wikidata, Wikipedia, DBpedia Lookup or a reconciliation service.";

pub(crate) fn project_section(layer: &Layer, bases: &[RemoteBaseUse]) -> Html {
    let rows = bases.iter().map(|base| {
        [
            words(&base.name),
            base.kind.title().rendered(),
            if base.is_used { badge("success", "On") } else { badge("", "Off") },
            layer.roles.manager.then(|| switch(layer, base)).rendered(),
        ]
    });
    let columns =
        [Column::Text("Name"), Column::Text("Kind"), Column::Wide("In this project"), Column::Actions];
    let body = match bases {
        [] => note(NONE_ENABLED),
        _ => (table("Remote bases", columns, rows), note(WHAT_LEAVES)).rendered(),
    };
    section("Remote bases", body)
}

fn switch(layer: &Layer, base: &RemoteBaseUse) -> Html {
    let (action, label) = if base.is_used { ("off", "Switch off") } else { ("on", "Switch on") };
    view! {
        <form method="post" action=address::within(layer, "links/remote")>
            {hidden("name", &base.name)}
            <button class="button" name="do" value=action aria-label=format!("{label} {}", base.name)>{label}</button>
        </form>
    }
    .rendered()
}
