//! Forms that keep what was typed when they are refused. A form posts to the page that shows it.

use crate::view::*;
use crate::{Feedback, Fields, Refusal};

pub(crate) struct Form<'a> {
    /// Tells the form from others on its page.
    id: String,
    refusal: Option<&'a Refusal>,
    typed: Option<&'a Fields>,
}

/// One labelled text box.
#[derive(Default)]
pub(crate) struct Input<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub hint: &'a str,
    pub value: &'a str,
    /// The `type`; by default, text.
    pub kind: Option<&'static str>,
    pub autocomplete: Option<&'static str>,
    /// The id of a list of suggestions.
    pub suggestions: Option<&'static str>,
    pub placeholder: Option<&'static str>,
    pub optional: bool,
    pub focus: bool,
    /// Where a table's heading says the same to the eye.
    pub hide_label: bool,
}

/// One of several values: what is sent, its name, and what it means.
pub(crate) type Choice<'a> = (&'a str, &'a str, &'a str);

impl Feedback {
    pub(crate) fn form(&self, id: impl Into<String>) -> Form<'_> {
        let id = id.into();
        let refusal = self.refusal.as_ref().filter(|refusal| refusal.typed.get("form") == id);
        Form { id, refusal, typed: refusal.map(|refusal| &refusal.typed) }
    }
}

impl<'a> Input<'a> {
    pub fn new(name: &'a str, label: &'a str) -> Input<'a> {
        Input { name, label, ..Input::default() }
    }

    pub fn optional(name: &'a str, label: &'a str, hint: &'a str) -> Input<'a> {
        Input { hint, optional: true, ..Input::new(name, label) }
    }

    pub fn password(name: &'a str, label: &'a str, autocomplete: &'static str) -> Input<'a> {
        Input { kind: Some("password"), autocomplete: Some(autocomplete), ..Input::new(name, label) }
    }
}

impl<'a> Form<'a> {
    /// Shows what was typed although nothing was refused, as in a preview.
    pub fn filled_with(self, typed: Option<&'a Fields>) -> Form<'a> {
        Form { typed: typed.or(self.typed), ..self }
    }

    pub fn post(&self, class: &'static str, controls: impl Rendered) -> Html {
        self.wrap(class, controls.rendered())
    }

    fn wrap(&self, class: &'static str, controls: Html) -> Html {
        view! { <form method="post" class=class>{self.notice()}{hidden("form", &self.id)}{controls}</form> }
            .rendered()
    }

    pub fn notice(&self) -> Option<Html> {
        self.refusal.and_then(Refusal::notice)
    }

    pub fn typed(&self) -> Option<&Fields> {
        self.typed
    }

    pub fn input(&self, input: Input) -> Html {
        let id = self.id_of(input.name);
        let value = self.value(input.name, input.value);
        view! {
            <div class="field">
                <label for=id.clone() class=input.hide_label.then_some("visually-hidden")>
                    {input.label.to_owned()}
                </label>
                <input
                    id=id.clone()
                    name=input.name.to_owned()
                    type=input.kind
                    dir=input.kind.is_none().then_some("auto")
                    value=(input.kind != Some("password")).then_some(value)
                    autocomplete=input.autocomplete.unwrap_or("off")
                    list=input.suggestions
                    placeholder=input.placeholder
                    required=!input.optional
                    autofocus=input.focus && self.refusal.is_none()
                    aria-describedby=hint_id(&id, input.hint)
                />
                {hint(&id, input.hint)}
            </div>
        }
        .rendered()
    }

    /// A box of several lines.
    pub fn textarea(&self, input: Input, rows: u32) -> Html {
        let id = self.id_of(input.name);
        // Leptos does not escape what stands in a textarea, and a browser drops a first line break there.
        let content =
            format!("\n{}", self.value(input.name, input.value).replace('&', "&amp;").replace('<', "&lt;"));
        view! {
            <div class="field">
                <label for=id.clone() class=input.hide_label.then_some("visually-hidden")>
                    {input.label.to_owned()}
                </label>
                <textarea
                    id=id.clone()
                    name=input.name.to_owned()
                    rows=rows.to_string()
                    dir="auto"
                    placeholder=input.placeholder
                    required=!input.optional
                    aria-describedby=hint_id(&id, input.hint)
                    inner_html=content
                ></textarea>
                {hint(&id, input.hint)}
            </div>
        }
        .rendered()
    }

    /// `options` are each a value and its name.
    pub fn select(&self, input: Input, options: Vec<(String, String)>) -> Html {
        let id = self.id_of(input.name);
        let chosen = self.value(input.name, input.value);
        let option = |(value, name): (String, String)| {
            let is_chosen = value == chosen;
            view! { <option value=value selected=is_chosen>{name}</option> }
        };
        view! {
            <div class="field">
                <label for=id.clone() class=input.hide_label.then_some("visually-hidden")>
                    {input.label.to_owned()}
                </label>
                <select id=id.clone() name=input.name.to_owned() aria-describedby=hint_id(&id, input.hint)>
                    {options.into_iter().map(option).collect_view()}
                </select>
                {hint(&id, input.hint)}
            </div>
        }
        .rendered()
    }

    pub fn radios(&self, name: &str, legend: &str, chosen: &str, choices: &[Choice]) -> Html {
        let radios = choices.iter().map(|choice| self.radio(name, *choice, choice.0 == chosen));
        group(legend, radios.collect())
    }

    pub fn radio(&self, name: &str, choice: Choice, checked: bool) -> Html {
        self.tick("radio", name, choice, checked)
    }

    pub fn checkbox(&self, name: &str, choice: Choice, checked: bool) -> Html {
        self.tick("checkbox", name, choice, checked)
    }

    fn tick(&self, kind: &'static str, name: &str, (value, label, meaning): Choice, checked: bool) -> Html {
        let checked = self.typed().map_or(checked, |typed| typed.all(name).any(|sent| sent == value));
        let id = self.id_of(&format!("{name}-{value}"));
        view! {
            <div class="tick">
                <input
                    id=id.clone()
                    type=kind
                    name=name.to_owned()
                    value=value.to_owned()
                    checked=checked
                    aria-describedby=hint_id(&id, meaning)
                />
                <label for=id.clone()>{label.to_owned()}</label>
                {hint(&id, meaning)}
            </div>
        }
        .rendered()
    }

    fn value(&self, name: &str, otherwise: &str) -> String {
        self.typed().map_or(otherwise, |typed| typed.get(name)).to_owned()
    }

    fn id_of(&self, name: &str) -> String {
        crate::address::escaped(&format!("{}-{name}", self.id))
    }
}

pub(crate) fn group(legend: &str, controls: Vec<Html>) -> Html {
    view! { <fieldset><legend>{legend.to_owned()}</legend>{controls}</fieldset> }.rendered()
}

pub(crate) fn hidden(name: &str, value: impl ToString) -> Html {
    view! { <input type="hidden" name=name.to_owned() value=value.to_string() /> }.rendered()
}

/// A button that sends its form, with `action` as the field `do`. `look` is a class of `.button`.
pub(crate) fn submit(look: &str, action: &'static str, label: &str) -> Html {
    view! { <button class=format!("button {look}") name="do" value=action>{label.to_owned()}</button> }
        .rendered()
}

/// The same, with a key that presses it.
pub(crate) fn keyed(look: &str, action: &'static str, name: &'static str, key: &'static str) -> Html {
    view! {
        <button class=format!("button {look}") name="do" value=action aria-keyshortcuts=key>
            {name}<kbd aria-hidden="true">{key}</kbd>
        </button>
    }
    .rendered()
}

pub(crate) fn keyed_link(href: String, name: &'static str, key: &'static str) -> Html {
    view! { <a class="button" href=href aria-keyshortcuts=key>{name}<kbd aria-hidden="true">{key}</kbd></a> }
        .rendered()
}

fn hint_id(control: &str, hint: &str) -> Option<String> {
    (!hint.is_empty()).then(|| format!("{control}-hint"))
}

fn hint(control: &str, hint: &str) -> Option<Html> {
    hint_id(control, hint).map(|id| view! { <small id=id class="hint">{hint.to_owned()}</small> }.rendered())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_textarea_holds_markup_as_text() {
        let input = Input { value: "</textarea><b>&amp;", ..Input::new("text", "Text") };
        let html = Feedback::default().form("form").textarea(input, 3).to_html();
        assert!(html.contains(">\n&lt;/textarea>&lt;b>&amp;amp;</textarea>"), "{html}");
    }
}
