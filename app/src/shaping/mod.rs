//! The corpus: what it holds under each lens, its partitions, and its sets.

mod closeness;
pub mod drawing;
mod figures;
pub mod set;

use goldlens_model::LayerKind;
use goldlens_workbench::{CorpusFigures, CorpusReport, DocumentSet, Layer};

use self::drawing::SetKind;
use crate::blocks::{button_link, empty, heading, note, row, section, switch, tucked_away};
use crate::form::{Input, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page, address};

pub struct CorpusPage {
    pub report: CorpusReport,
    pub sets: Vec<DocumentSet>,
    /// The lens that was asked for, if any.
    pub lens: String,
}

pub fn page(layer: &Layer, CorpusPage { report, sets, lens }: &CorpusPage, feedback: &Feedback) -> Page {
    let has_lenses = layer.schema.kind == LayerKind::Entities;
    let links = row((
        has_lenses.then(|| button_link("", address::within(layer, "custom-lenses"), "Your own lenses")),
        button_link("", address::within(layer, "releases"), "Releases"),
    ));
    let figures = report.figures.as_ref();
    let lenses = figures.map_or(&[][..], |figures| &figures.lenses);
    let lens = lenses.iter().find(|name| *name == lens).or(lenses.first()).map_or("", String::as_str);
    let is_empty = figures.is_some_and(|figures| figures.whole.documents == 0);
    let counts = match figures {
        None => empty("Counting", "The figures appear here as soon as the corpus has been read.", None),
        Some(_) if is_empty => {
            let import = button_link("primary", address::within(layer, "import"), "Import texts");
            empty("No documents yet", "Statistics, samples and splits begin with an import.", Some(import))
        }
        Some(figures) => (
            figures::headline(layer, figures),
            freshness(report),
            match has_lenses {
                true => section("Under each lens", figures::by_lens(figures)),
                false => section("In the gold", figures::by_label(layer, figures)),
            },
            section(
                "Partitions",
                (lens_choice(layer, figures, lens), figures::partitions(layer, figures, lens)),
            ),
        )
            .rendered(),
    };
    let draw = SetKind::ALL.map(|kind| button_link("", kind.address(layer), kind.title()));
    let sets_part =
        (!is_empty).then(|| section("Sets", (row(draw), figures::sets(layer, sets, figures, lens))));
    let body = view! {
        {heading("Corpus", "", Some(links))}
        <div id="corpus" class="corpus" data-live="">{counts}{sets_part}</div>
        {(!is_empty).then(|| moving(sets, feedback))}
    };
    Page::of_layer(layer, Tab::Corpus, "Corpus", body.rendered())
}

fn freshness(report: &CorpusReport) -> Html {
    let renewal = report.stale.then_some(" Newer figures are on their way.");
    view! { <p class="muted note counted">"Counted "{report.counted_at.map(time)}"."{renewal}</p> }.rendered()
}

fn lens_choice(layer: &Layer, figures: &CorpusFigures, shown: &str) -> Option<Html> {
    let view = |lens: &String| {
        let href = address::within(layer, &format!("corpus?lens={}", address::escaped(lens)));
        (href, figures::lens_name(lens), lens == shown)
    };
    (figures::has_gold(figures) && figures.lenses.len() > 1)
        .then(|| row(switch("Lens", figures.lenses.iter().map(view).collect())))
}

fn moving(sets: &[DocumentSet], feedback: &Feedback) -> Html {
    let form = feedback.form("move");
    let set =
        form.select(Input::optional("set", "And the documents of a set", ""), set_choices("None", sets));
    let controls = (
        note("This holds in all the project's layers. Sets that were drawn earlier stay as they are."),
        form.textarea(Input::optional("documents", "Document ids", "One on each line."), 3),
        (!sets.is_empty()).then_some(set),
        form.input(Input::optional(
            "partition",
            "To the partition",
            "A new name makes a partition. Empty means none.",
        )),
        submit("primary", "move", "Move"),
    );
    let is_open = form.typed().is_some();
    let moving =
        tucked_away("Move documents to another partition", is_open, form.post("card stack", controls));
    view! { <div class="part corpus-form">{moving}</div> }.rendered()
}

/// `otherwise` names the choice of no set.
fn set_choices(otherwise: &str, sets: &[DocumentSet]) -> Vec<(String, String)> {
    let named = sets.iter().map(|set| (set.name.clone(), set.name.clone()));
    [(String::new(), otherwise.to_owned())].into_iter().chain(named).collect()
}

pub fn set_address(layer: &Layer, name: &str) -> String {
    address::within(layer, &format!("corpus/set?name={}", address::escaped(name)))
}
