//! The form that draws a sample, a split or a core set.

use goldlens_workbench::{DocumentSet, Layer};
use serde::Deserialize;

use super::set_choices;
use crate::blocks::{button_link, columns, heading, row};
use crate::form::{Input, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Page, address};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum SetKind {
    #[default]
    Sample,
    Split,
    Core,
}

impl SetKind {
    pub(super) const ALL: [SetKind; 3] = [SetKind::Sample, SetKind::Split, SetKind::Core];

    pub(super) fn address(self, layer: &Layer) -> String {
        address::within(layer, &format!("corpus/draw?kind={self:?}"))
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            SetKind::Sample => "Draw a sample",
            SetKind::Split => "Split into train, dev and test",
            SetKind::Core => "Choose a core set",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            SetKind::Sample => {
                "A random choice of documents, in which each partition and language has its share."
            }
            SetKind::Split => {
                "Each document goes to one side, and each side has its share of every partition and language. \
                 Identical texts stay together."
            }
            SetKind::Core => {
                "A few wholly gold documents that keep the mix of partitions, types, lengths and ambiguity, \
                 for quick evaluations."
            }
        }
    }
}

pub fn page(layer: &Layer, kind: SetKind, sets: &[DocumentSet], feedback: &Feedback) -> Page {
    let form = feedback.form("draw");
    let sized = |name, size| {
        let hint = "A number of documents, or a share such as 7%.";
        [
            Input { value: name, ..Input::new("name", "Name") },
            Input { value: size, hint, ..Input::new("size", "Size") },
        ]
    };
    let [first, second] = match kind {
        SetKind::Sample => sized("sample", "7%"),
        SetKind::Core => sized("core", "10%"),
        SetKind::Split => [
            Input {
                value: "80/10/10",
                hint: "Percentages for train, dev and test.",
                ..Input::new("shares", "Shares")
            },
            Input::optional("prefix", "Prefix", "With v2, the sets are v2-train, v2-dev and v2-test."),
        ],
    };
    let seed = Input {
        value: "1",
        hint: "The same seed and documents give the same choice.",
        ..Input::new("seed", "Seed")
    };
    let field =
        Input::optional("field", "Also stratify by", "A field of the documents' metadata, such as genre.");
    let controls = (
        columns((form.input(Input { focus: true, ..first }), form.input(second))),
        columns((
            form.select(Input::new("from", "From"), set_choices("The whole project", sets)),
            form.input(seed),
        )),
        (kind != SetKind::Core).then(|| form.input(field)),
        (!sets.is_empty())
            .then(|| form.checkbox("replace", ("yes", "Replace a set of the same name", ""), false)),
        row((
            submit("primary", "draw", kind.title()),
            button_link("quiet", address::within(layer, "corpus"), "Cancel"),
        )),
    );
    let body = (heading(kind.title(), kind.meaning(), None), form.post("card stack corpus-form", controls));
    Page::of_layer(layer, Tab::Corpus, kind.title(), body.rendered())
}
