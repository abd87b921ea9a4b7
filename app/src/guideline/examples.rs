//! The guideline's examples, and the form that writes one.

use goldlens_model::{GuideExample, Link, Quotation};
use goldlens_workbench::{Error, HiddenExample, Layer, NewGuideExample, Result};

use crate::blocks::{link, note, section};
use crate::form::{Input, hidden, submit};
use crate::marked::{entity, quoted};
use crate::view::*;
use crate::{Feedback, Fields, address};

pub(super) fn list(
    layer: &Layer,
    examples: &[GuideExample],
    label: Option<String>,
    can_edit: bool,
    feedback: &Feedback,
) -> Option<Html> {
    let tone = label.map_or("left-unmarked".into(), |label| layer.schema.hue(&label));
    let items = examples.iter().map(|example| {
        let target = example.link.as_ref().map(|to| view! { <p class="note">"→ "{entity(Some(to))}</p> });
        let why = (!example.note.is_empty())
            .then(|| view! { <p class="muted note said" dir="auto">{example.note.clone()}</p> });
        let name = format!("Remove the example “{}”", example.quotation.words);
        view! {
            <li>
                <div>{quoted(&example.quotation, &tone)}{target}{why}</div>
                {can_edit.then(|| removal(example.id, name, feedback))}
            </li>
        }
    });
    (!examples.is_empty())
        .then(|| view! { <ul class="guide-examples">{items.collect_view()}</ul> }.rendered())
}

fn removal(example: i64, name: String, feedback: &Feedback) -> Html {
    let warning = "Remove this example? Earlier versions keep it.";
    let button = view! {
        <button class="button quiet" name="do" value="remove" aria-label=name data-confirm=warning>"Remove"</button>
    };
    feedback.form(format!("example-{example}")).post("", (hidden("example", example), button))
}

pub(super) fn hidden_ones(layer: &Layer, examples: &[HiddenExample], feedback: &Feedback) -> Option<Html> {
    let items = examples.iter().map(|example| {
        let unit = example.unit.map(|unit| (link(address::unit(layer, unit), &format!("Unit {unit}")), ": "));
        let name = format!("Remove hidden example {}", example.id);
        view! { <li><p class="note">{unit}{example.reason}</p>{removal(example.id, name, feedback)}</li> }
    });
    let advice = note("Nobody is shown these. One comes back if its gold again says the same.");
    let card =
        view! { <div class="card">{advice}<ul class="guide-examples">{items.collect_view()}</ul></div> };
    (!examples.is_empty()).then(|| section("Hidden examples", card))
}

pub(super) fn form(layer: &Layer, feedback: &Feedback) -> Html {
    let form = feedback.form("example");
    let choices = layer.choices();
    let labels = choices.usable_labels().map(|label| (label.name.clone(), label.name.clone()));
    let labels = labels.chain([(String::new(), "Not marked".into())]).collect();
    let first = choices.usable_labels().next().map_or("", |label| &label.name);
    let hint = "Put brackets round the words: She met [Ada] there.";
    let controls = (
        form.input(Input { hint, ..Input::new("sentence", "Sentence") }),
        form.select(Input { value: first, ..Input::new("label", "Marked as") }, labels),
        layer.schema.links.then(|| form.input(Input::optional("link", "Link, if any", ""))),
        form.input(Input::optional("note", "Note, if any", "")),
        submit("", "example", "Add the example"),
    );
    section("Write an example", form.post("card stack", controls))
}

pub fn typed(fields: &Fields) -> Result<NewGuideExample> {
    let link = Some(fields.get("link").trim()).filter(|link| !link.is_empty()).map(Link::parse).transpose();
    Ok(NewGuideExample {
        quotation: bracketed(fields.get("sentence").trim())?,
        label: fields.has("label").then(|| fields.get("label").into()),
        link: link.map_err(|problem| Error::invalid(format!("{problem}.")))?,
        note: fields.get("note").into(),
    })
}

fn bracketed(sentence: &str) -> Result<Quotation> {
    let (open, close) = if sentence.contains("[[") { ("[[", "]]") } else { ("[", "]") };
    let is_one_pair = sentence.matches(open).count() == 1 && sentence.matches(close).count() == 1;
    let parts = sentence.split_once(open).and_then(|(before, rest)| Some((before, rest.split_once(close)?)));
    let (before, (words, after)) = parts.filter(|_| is_one_pair).ok_or_else(|| {
        Error::invalid(
            "Put one pair of brackets round the words: She met [Ada] there. \
             If the sentence has brackets of its own, use double ones: [[Ada]].",
        )
    })?;
    Ok(Quotation { before: before.into(), words: words.into(), after: after.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_pair_of_brackets_marks_the_words() {
        let parts = |sentence| {
            bracketed(sentence).ok().map(|found| [found.before, found.words, found.after].join("|"))
        };
        assert_eq!(parts("She met [Ada].").as_deref(), Some("She met |Ada|."));
        assert_eq!(parts("[[Ada]] [sic]").as_deref(), Some("|Ada| [sic]"));
        assert_eq!(["Ada", "[Ada] [sic]", "]Ada["].map(parts), [None, None, None]);
    }
}
