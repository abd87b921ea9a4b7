//! Defining layers: adding one to a project, and changing one's definition.

mod definition_form;
pub mod presets;

use goldlens_model::UnitKind;
use goldlens_workbench::{Error, Layer, LayerDefinition, NewLayer, Result};

use crate::blocks::{button_link, columns, heading, note, row, section, switch, tucked_away};
use crate::form::{Form, Input, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

const EXAMPLE: &str = r#"{"labels": ["DRUG", "SYMPTOM"], "arc_labels": ["treats", "causes"]}"#;

/// `way` is the tab. `layers` are the project's, as far as the person is in them.
pub fn add_page(
    from: &Layer,
    layers: &[Layer],
    way: &str,
    typed: Option<&Fields>,
    feedback: &Feedback,
) -> Page {
    let way = if ["own", "file"].contains(&way) { way } else { "preset" };
    let form = feedback.form(way).filled_with(typed);
    let name =
        |hint| form.input(Input { hint, optional: way != "own", ..Input::new("name", "Name of the layer") });
    let finish = row((
        submit("primary", "add", "Add layer"),
        button_link("quiet", address::project(&from.project), "Cancel"),
    ));
    let body = match way {
        "own" => {
            let controls =
                definition_form::controls(&form, &UnitKind::ALL, base_choice(&form, layers, None, false));
            form.post("stack definition", (default_button("add"), card(name("")), controls, finish))
        }
        "file" => file_form(&form, (name("By default, the file's name."), file_controls(&form), finish)),
        _ => {
            let settings = columns((unit_select(&form), base_choice(&form, layers, None, true)));
            form.post(
                "card stack presets",
                (presets::one(&form), name("By default, the preset's name."), settings, finish),
            )
        }
    };
    let ways = [("preset", "From a preset"), ("own", "Of your own"), ("file", "From a file")];
    let ways = ways
        .map(|(key, name)| (address::within(from, &format!("add-layer?way={key}")), name.into(), key == way));
    let lead = format!("It gets units for every document of {}, and a team of its own.", from.project);
    let ways = view! { <div class="list-controls">{switch("Ways to add a layer", ways.into())}</div> };
    Page::column("Add a layer", (heading("Add a layer", &lead, None), ways, body).rendered())
}

pub fn definition_page(layer: &Layer, layers: &[Layer], typed: Option<&Fields>, feedback: &Feedback) -> Page {
    let (stored, refused) = (definition_form::fields(layer), feedback.form("own"));
    let is_edited = typed.or(refused.typed()).is_some();
    let form = feedback.form("own").filled_with(typed.or((!is_edited).then_some(&stored)));
    let units = goldlens_workbench::units_of(layer.schema.kind);
    let controls = (
        default_button("save"),
        hidden("version", layer.schema.version),
        definition_form::controls(&form, units, base_choice(&form, layers, Some(layer), false)),
        submit("primary", "save", "Save definition"),
    );
    let by_form = form.post("stack definition", controls);
    let by_form = match layer.definition().preset {
        None => by_form,
        Some(_) => tucked_away("Edit it in a form", is_edited, by_form),
    };
    let (file, current) = (feedback.form("file"), layer.definition().to_file());
    let text = Input { value: &current, ..Input::optional("definition", "Or edit it here", "") };
    let by_file = (
        hidden("version", layer.schema.version),
        file_input(),
        file.textarea(text, 14),
        submit("", "load", "Load definition"),
    );
    let lead = "Labels that you leave out are retired; rename them in Settings. \
                Once work has begun you can add and loosen, but not remove or tighten.";
    let download = button_link("", address::within(layer, "definition.json"), "Download");
    let body = (
        heading("Definition", lead, Some(download)),
        by_form,
        section("As a file", file_form(&file, by_file)),
    );
    Page::of_layer(layer, Tab::Settings, "Definition", body.rendered())
}

pub fn typed_layer(fields: &Fields) -> Result<NewLayer> {
    let definition = typed_definition(fields)?;
    let stem = fields.get("file_name").split('.').next().unwrap_or_default();
    let names = [fields.get("name").trim(), fields.get("layer"), stem];
    let name = names.into_iter().find(|name| !name.is_empty()).or(definition.preset.as_deref());
    Ok(NewLayer { name: name.unwrap_or_default().into(), definition: Some(definition) })
}

pub fn typed_definition(fields: &Fields) -> Result<LayerDefinition> {
    let definition = match fields.get("form") {
        "file" if fields.get("definition").trim().is_empty() => {
            return Err(Error::invalid("Choose a file that holds a definition, or paste one."));
        }
        "file" => return LayerDefinition::read(fields.get("definition").as_bytes()),
        "own" => definition_form::typed(fields),
        _ => LayerDefinition::of_preset(presets::chosen(fields, fields.get("layer"))),
    };
    Ok(LayerDefinition { unit: fields.choice("unit"), requires: typed_base(fields), ..definition })
}

pub fn typed_base(fields: &Fields) -> Option<Option<String>> {
    fields.has("requires").then(|| fields.get("requires").strip_prefix("layer:").map(String::from))
}

/// Nothing where there is no other layer to choose.
pub(crate) fn base_choice(form: &Form, layers: &[Layer], own: Option<&Layer>, has_usual: bool) -> Html {
    let current = own.and_then(|own| own.requires.as_ref());
    let others =
        layers.iter().filter(|other| other.roles.oversees() && own.is_none_or(|own| own.name != other.name));
    let mut names: Vec<&String> = others.map(|other| &other.name).collect();
    names.extend(current.filter(|name| !names.contains(name)));
    let usual = has_usual.then(|| (String::new(), "What is usual for it".to_owned()));
    let options = usual.into_iter().chain([("none".into(), "No other layer".into())]);
    let options = options.chain(names.iter().map(|name| (format!("layer:{name}"), (*name).clone())));
    let value = current.map(|name| format!("layer:{name}")).unwrap_or_default();
    let hint = "A unit opens once that layer is gold there.";
    let input = Input { value: &value, hint, ..Input::new("requires", "Builds on") };
    (!names.is_empty()).then(|| form.select(input, options.collect())).rendered()
}

/// Enter presses a form's first button, which must be the one that saves.
pub(crate) fn default_button(action: &'static str) -> Html {
    view! { <button class="visually-hidden" tabindex="-1" aria-hidden="true" name="do" value=action>"Save"</button> }
        .rendered()
}

/// Commas part the entries, unless they stand on lines of their own.
pub(crate) fn listed(text: &str) -> Vec<String> {
    let entries =
        text.split(if text.contains('\n') && text.trim().lines().all(is_one_entry) { '\n' } else { ',' });
    entries.flat_map(str::lines).map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect()
}

fn is_one_entry(line: &str) -> bool {
    !line.contains(", ") && (line.trim() == "," || !line.trim().ends_with(','))
}

pub(crate) fn as_list(entries: &[String]) -> String {
    match entries.iter().any(|entry| entry.contains(',')) {
        true => entries.join("\n") + "\n",
        false => entries.join(", "),
    }
}

fn unit_select(form: &Form) -> Html {
    let units = UnitKind::ALL.map(|unit| (unit.name().to_owned(), format!("The {}", unit.name())));
    let options = [(String::new(), "What is usual for it".to_owned())].into_iter().chain(units);
    form.select(Input::optional("unit", "Unit of work", "How much text one task holds."), options.collect())
}

fn card(body: impl Rendered) -> Html {
    view! { <div class="card stack">{body.rendered()}</div> }.rendered()
}

fn file_controls(form: &Form) -> Html {
    let pasted = Input { placeholder: Some(EXAMPLE), ..Input::optional("definition", "Or paste it", "") };
    let advice = "Any layer's definition can be downloaded from its Settings, as a file to start from.";
    (file_input(), form.textarea(pasted, 12), note(advice)).rendered()
}

fn file_input() -> Html {
    view! {
        <div class="field">
            <label for="definition-file">"A definition in JSON"</label>
            <input id="definition-file" type="file" name="file" accept=".json,application/json" />
        </div>
    }
    .rendered()
}

fn file_form(form: &Form, controls: impl Rendered) -> Html {
    view! {
        <form method="post" enctype="multipart/form-data" class="card stack definition-file">
            {form.notice()}
            {hidden("form", "file")}
            {controls.rendered()}
        </form>
    }
    .rendered()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_takes_commas_or_lines_and_keeps_a_comma_that_is_a_tag() {
        for text in ["NN, VB,JJ", "NN\r\nVB\r\nJJ", "NN, VB,\r\nJJ\r\n", "NN,\nVB,\nJJ"] {
            assert_eq!(listed(text), ["NN", "VB", "JJ"]);
        }
        let tags = ["NN", ",", "very good"].map(String::from);
        assert_eq!(listed(&as_list(&tags)), tags);
    }
}
