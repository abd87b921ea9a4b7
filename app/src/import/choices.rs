//! The options of an import, as controls. Their names are those of the API's fields.

use goldlens_formats::{FileOutline, Format};
use goldlens_workbench::{ImportAs, ImportOptions, Layer};

use crate::blocks::{columns, tucked_away};
use crate::form::{Form, Input, group, hidden};
use crate::view::*;

const KINDS: [(ImportAs, &str, &str); 6] = [
    (ImportAs::Text, "Texts to annotate", "Annotations in the files are ignored."),
    (ImportAs::Gold, "Gold", "What is annotated is gold at once, and the rest goes out."),
    (ImportAs::Suggestions, "Suggestions", "Annotators accept or dismiss them."),
    (ImportAs::Versions, "People's versions", "Each person's work goes straight to routing."),
    (ImportAs::Tests, "Hidden test units", "Gold that is mixed into the work, to measure annotators."),
    (ImportAs::Run, "A system's run", "It is scored against the gold, and changes nothing else."),
];
const ENCODINGS: [&str; 10] = [
    "utf-16le",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "iso-8859-15",
    "macintosh",
    "shift_jis",
    "euc-kr",
    "gb18030",
    "big5",
];

pub fn kind(form: &Form, options: &ImportOptions) -> Html {
    let radios = KINDS
        .map(|(kind, name, meaning)| form.radio("as", (kind.name(), name, meaning), kind == options.kind));
    group("Import as", vec![view! { <div class="columns kinds">{Vec::from(radios)}</div> }.rendered()])
}

pub fn layer(form: &Form, options: &ImportOptions, layers: &[Layer]) -> Html {
    let chosen = options.layer.as_deref().unwrap_or_default();
    if layers.len() == 1 || options.kind == ImportAs::Text {
        return hidden("layer", chosen).rendered();
    }
    let each = layers.iter().map(|layer| (layer.name.clone(), format!("Only {}", layer.name)));
    let choices = [(String::new(), "Every layer that the files hold".to_owned())].into_iter().chain(each);
    columns(form.select(Input { value: chosen, ..Input::new("layer", "Into") }, choices.collect()))
}

pub fn reading(form: &Form, options: &ImportOptions, files: &[FileOutline]) -> Html {
    let found =
        Format::ALL.into_iter().filter(|format| files.iter().any(|file| file.format == Some(*format)));
    let recognised = match found.map(Format::title).collect::<Vec<_>>() {
        found if found.is_empty() || options.format.is_some() => "Recognised from each file".to_owned(),
        found => format!("Recognised: {}", found.join(", ")),
    };
    let formats = Format::ALL.map(|format| (format.name().to_owned(), format.title().to_owned()));
    let format = Input { value: options.format.map_or("", Format::name), ..Input::new("from", "Format") };
    let encoding = Input {
        value: options.encoding.as_deref().unwrap_or_default(),
        placeholder: Some("utf-8"),
        suggestions: Some("encodings"),
        ..Input::optional("encoding", "Encoding", "")
    };
    let encodings = ENCODINGS.map(|name| view! { <option value=name></option> });
    columns((
        form.select(format, [(String::new(), recognised)].into_iter().chain(formats).collect()),
        form.input(encoding),
        view! { <datalist id="encodings">{Vec::from(encodings)}</datalist> },
    ))
}

pub fn others(form: &Form, options: &ImportOptions) -> Html {
    let prefix = ("on", "Put the file's name before each id", "For files that number their documents alike.");
    let prefix = form.checkbox("prefix_ids", prefix, options.prefix_ids);
    if options.kind == ImportAs::Run {
        return tucked_away("Options", options.prefix_ids, prefix);
    }
    let priority = (options.priority != 0).then(|| options.priority.to_string());
    let annotators = options.annotators.map(|count| count.to_string());
    let inputs = [
        ("language", "Language", "Such as en, for documents that name none.", &options.language, None),
        ("partition", "Partition", "Such as news, for documents that name none.", &options.partition, None),
        ("batch", "Batch name", "By default, the first file's.", &options.batch, None),
        ("priority", "Priority", "Higher goes out first. By default, 0.", &priority, Some("number")),
        ("annotators", "Annotators per unit", "By default, 2.", &annotators, Some("number")),
    ];
    let is_used = options.pilot || options.prefix_ids || inputs.iter().any(|input| input.3.is_some());
    let inputs = inputs.map(|(name, label, hint, value, kind)| {
        form.input(Input {
            value: value.as_deref().unwrap_or_default(),
            kind,
            ..Input::optional(name, label, hint)
        })
    });
    let flags =
        (form.checkbox("pilot", ("on", "Pilot", "Every annotator gets every unit."), options.pilot), prefix);
    tucked_away(
        "Options",
        is_used,
        view! { <div class="stack">{columns(Vec::from(inputs))}{columns(flags)}</div> },
    )
}
