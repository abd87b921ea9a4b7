//! What the pages of an import show for a run.

use goldlens_workbench::{ImportReport, ImportedRun, Layer, RunGranularity};

use super::scores_address;
use crate::address;
use crate::blocks::{button_link, columns, row, tiles};
use crate::form::{Form, Input};
use crate::view::*;
use crate::wording::amount;

pub(crate) fn name_fields(form: &Form, name: &str, granularity: Option<RunGranularity>) -> Html {
    let hint = "Such as spacy-3.8, with no spaces. The same name again replaces a run.";
    let ways =
        [("", "Not known"), ("sentence", "Sentence by sentence"), ("document", "Document by document")];
    let way = Input {
        value: granularity.map_or("", RunGranularity::name),
        ..Input::optional("granularity", "The system read", "To compare its scores at the two levels.")
    };
    columns((
        form.input(Input { value: name, hint, ..Input::new("run", "Name of the run") }),
        form.select(way, ways.map(|(value, name)| (value.to_owned(), name.to_owned())).into()),
    ))
}

pub(crate) fn import_counts(report: &ImportReport, run: &ImportedRun) -> Html {
    tiles(vec![
        (
            report.documents,
            if report.documents == 1 { "document matched" } else { "documents matched" },
            None,
        ),
        (run.layers.iter().map(|layer| layer.spans).sum(), "spans", None),
        (report.set_aside + report.skipped, "to set aside", None),
    ])
}

pub(crate) fn import_notices(run: &ImportedRun) -> Html {
    let warning = format!(
        "There is a run \"{}\" already. This one replaces it, unless you choose another name.",
        run.name
    );
    let replaces = run.layers.iter().any(|layer| layer.replaces);
    (replaces.then(|| view! { <p class="notice warning">{warning}</p> }), import_remarks(run)).rendered()
}

pub(crate) fn import_remarks(run: &ImportedRun) -> Option<Html> {
    let remarks = run.remarks();
    (!remarks.is_empty()).then(|| view! { <p class="notice">{remarks.join(" ")}</p> }.rendered())
}

pub(crate) fn import_report(here: &Layer, run: &ImportedRun) -> Html {
    let of_layers = run.layers.iter().map(|stored| {
        let layer = &Layer { name: stored.layer.clone(), ..here.clone() };
        let failed = (stored.failed > 0).then(|| {
            format!(" It holds {} as failed, since the texts differ.", amount(stored.failed, "document"))
        });
        let headline = format!("The run {} is stored in {}.", run.name, stored.layer);
        let held = format!(" It answers {}, with {}.", amount(stored.documents, "document"), amount(stored.spans, "span"));
        view! {
            <p><strong>{headline}</strong>{held}{failed}{stored.replaces.then_some(" It replaces the earlier one.")}</p>
            {row((
                button_link("primary", scores_address(layer, &run.name), "See its scores"),
                button_link("", address::within(layer, "runs"), "See the runs"),
            ))}
        }
    });
    view! { <div class="notice success stack" role="status" tabindex="-1" autofocus>{of_layers.collect_view()}</div> }
        .rendered()
}
