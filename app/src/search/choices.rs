//! The fields that search and fix a linguistic layer by what was chosen on its words.

use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{LayerKind, Schema};
use goldlens_workbench::{Layer, SearchQuery, has_lemmas, is_audited, relabelled_in};

use crate::address;
use crate::blocks::{button_link, empty};
use crate::form::{Form, Input};
use crate::view::*;

const KNOWN: &str = "known-choices";

/// The field's name, and what it takes.
fn naming(kind: LayerKind) -> (&'static str, &'static str) {
    match kind {
        LayerKind::Morphology => ("Tag or analysis", "A tag finds every word with such a segment."),
        LayerKind::Senses => {
            ("Sense", "A sense is given by its id, and NONE finds what is not in the inventory.")
        }
        LayerKind::Dependencies => ("Relation", "A star takes in a relation's subtypes: nmod*."),
        LayerKind::Roles => ("Role", "ARGM* finds all modifiers, and a sense finds its predicates."),
        LayerKind::ZeroAnaphora => (
            "Antecedent",
            "The words are the predicate's. The antecedent is its own words, or a referent such as speaker.",
        ),
        LayerKind::Coreference | LayerKind::Entities => {
            ("Chain or type", "A chain goes by the words of its first mention.")
        }
    }
}

pub fn invitation(layer: &Layer) -> Html {
    let audit = is_audited(layer.schema.kind)
        .then(|| button_link("", address::within(layer, "search/audit"), "Open the audit"));
    empty("Look up words, or what was chosen on them", naming(layer.schema.kind).1, audit)
}

pub fn filters(schema: &Schema, query: &SearchQuery, form: &Form) -> Html {
    let known: Vec<String> = match schema.kind {
        LayerKind::Morphology => schema.feature(MORPHEMES).map(|spec| spec.tags.clone()).unwrap_or_default(),
        LayerKind::Dependencies | LayerKind::Roles => {
            schema.usable_arc_labels().map(|label| label.name.clone()).collect()
        }
        LayerKind::ZeroAnaphora => schema.referents.clone(),
        LayerKind::Coreference => schema.label_names(),
        LayerKind::Senses | LayerKind::Entities => Vec::new(),
    };
    let choice = Input {
        value: &query.label,
        suggestions: Some(KNOWN),
        ..Input::optional("label", naming(schema.kind).0, "")
    };
    let lemma = Input { value: &query.lemma, ..Input::optional("lemma", "Lemma or morpheme", "") };
    view! {
        {has_lemmas(schema.kind).then(|| form.input(lemma))}
        {form.input(choice)}
        <datalist id=KNOWN>{known.into_iter().map(|name| view! { <option value=name></option> }).collect_view()}</datalist>
    }
    .rendered()
}

/// `usual` is the commonest choice on the words that were looked for.
pub fn fix_fields(schema: &Schema, usual: Option<&str>, form: &Form) -> Html {
    let what = relabelled_in(schema.kind);
    let replacing = what.map(|what| ("relabel".to_owned(), format!("Replace the {what}")));
    let actions = replacing.into_iter().chain([("reopen".into(), "Reopen units".into())]).collect();
    let new = what.map(|what| {
        let (name, suggestions) = (format!("New {what}"), (!has_lemmas(schema.kind)).then_some(KNOWN));
        form.input(Input {
            value: usual.unwrap_or_default(),
            suggestions,
            ..Input::optional("label", &name, "")
        })
    });
    (form.select(Input::new("action", "Fix"), actions), new).rendered()
}
