//! What the files' columns, labels and people are read as. Each select is named `column:`, `label:` or
//! `annotator:` and then the name in the files.

use goldlens_formats::{ColumnOutline, FileOutline, Source};
use goldlens_model::LayerKind;
use goldlens_workbench::{ImportLabelSet, ImportOptions, ImportPreview, Layer, Member, PreviewLabel};

use crate::blocks::{Column, badge, note, section, table, words};
use crate::form::{Form, Input};
use crate::view::*;
use crate::wording::{amount, number};

const MOST_ROWS: usize = 200;

fn choice(form: &Form, name: &str, label: &str, value: &str, options: Vec<(String, String)>) -> Html {
    form.select(Input { value, hide_label: true, ..Input::new(name, label) }, options)
}

fn plain(name: &str) -> (String, String) {
    (name.into(), name.into())
}

/// A column is mapped by its name, so one that several tables have is listed once.
pub fn columns(form: &Form, options: &ImportOptions, files: &[FileOutline]) -> Option<Html> {
    let mut distinct: Vec<(&ColumnOutline, Vec<&str>)> = Vec::new();
    for column in files.iter().flat_map(|file| file.columns.iter().take(MOST_ROWS)) {
        match distinct.iter_mut().find(|(first, _)| first.name == column.name) {
            Some((_, roles)) if roles.contains(&&*column.role) => {}
            Some((_, roles)) => roles.push(&column.role),
            None => distinct.push((column, vec![&column.role])),
        }
    }
    let rows = distinct.iter().take(MOST_ROWS).map(|(ColumnOutline { name, samples, .. }, roles)| {
        let chosen = options.columns.get(name).map_or("", String::as_str);
        let found = if chosen.is_empty() {
            format!("Recognised: {}", roles.join(", "))
        } else {
            "As recognised".into()
        };
        let roles = [(String::new(), found)].into_iter().chain(ColumnOutline::ROLES.map(plain)).collect();
        let cells = samples.iter().map(|cell| view! { <li dir="auto">{cell.clone()}</li> });
        [
            words(name),
            choice(form, &format!("column:{name}"), &format!("Column {name} holds"), chosen, roles),
            view! { <ul class="sample-cells">{cells.collect_view()}</ul> }.rendered(),
        ]
    });
    let headings = [Column::Text("Column"), Column::Text("Holds"), Column::Wide("First cells")];
    (!distinct.is_empty()).then(|| section("Columns", table("Columns", headings, rows)))
}

/// What becomes of a label for which none of the layer's is chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    Added,
    Kept,
    LeftOut,
}

/// Of the many relations and tags, only those are listed that the layer lacks or reads as another.
pub fn labels(form: &Form, layers: &[Layer], labels: &[PreviewLabel], unknown: Unknown) -> Option<Html> {
    let schema = |name: &str| layers.iter().find(|layer| layer.name == name).map(|layer| &layer.schema);
    let mut labels: Vec<_> = labels.iter().filter_map(|label| Some((label, schema(&label.layer)?))).collect();
    labels.retain(|(label, schema)| {
        let is_mention = schema.kind == LayerKind::Entities && label.of == ImportLabelSet::Spans;
        is_mention || label.read_as.as_ref() != Some(&label.name)
    });
    labels.sort_by_key(|(label, _)| {
        (label.read_as.as_ref() == Some(&label.name), std::cmp::Reverse(label.mentions))
    });
    let rows = labels.iter().take(MOST_ROWS).map(|(label, schema)| {
        let PreviewLabel { name, mentions, read_as, of, .. } = label;
        let is_known = of.names(schema).any(|known| known == name);
        let called = if name.is_empty() { "unlabelled mentions" } else { name };
        let otherwise = match unknown {
            Unknown::Added if name.is_empty() => "Set them aside".to_owned(),
            Unknown::Added => format!("A new {}", of.noun()),
            Unknown::Kept => "Keep as it is".to_owned(),
            Unknown::LeftOut => "Leave out".to_owned(),
        };
        let otherwise = (!is_known || unknown == Unknown::LeftOut).then(|| (String::new(), otherwise));
        let options = otherwise.into_iter().chain(of.names(schema).map(plain));
        let chosen = read_as.as_deref().unwrap_or_default();
        let field = format!("label:{}", mapping_key(layers, label));
        let whose = if layers.len() > 1 { format!(" in {}", label.layer) } else { String::new() };
        [
            (
                words(called),
                (!whose.is_empty()).then(|| view! { <span class="muted">{whose.clone()}</span> }),
            )
                .rendered(),
            number(*mentions).rendered(),
            choice(form, &field, &format!("Read {called}{whose} as"), chosen, options.collect()),
            (!is_known && !name.is_empty()).then(|| badge("warning", "not one of the layer's")).rendered(),
        ]
    });
    let are_mentions = labels.iter().all(|(label, _)| label.of == ImportLabelSet::Spans);
    let headings = [
        Column::Text("In the files"),
        Column::Number(if are_mentions { "Mentions" } else { "Uses" }),
        Column::Text("Read as"),
        Column::Wide("Note"),
    ];
    let rest = labels.len().checked_sub(MOST_ROWS).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| note(&format!("{} not listed.", amount(rest as u64, "rarer label"))));
    (!labels.is_empty()).then(|| (table("Labels", headings, rows), rest).rendered())
}

/// In a project of several layers, a choice holds for one of them. Mentions without a label are never added.
pub fn mapping_key(layers: &[Layer], label: &PreviewLabel) -> String {
    match layers.len() == 1 || label.name.is_empty() {
        true => label.name.clone(),
        false => format!("{}:{}", label.layer, label.name),
    }
}

pub fn annotators(form: &Form, options: &ImportOptions, preview: &ImportPreview, members: &[Member]) -> Html {
    let mut people: Vec<String> = preview.annotators.keys().cloned().collect();
    if people.is_empty() {
        let files = preview.files.iter().filter(|file| file.format.is_some());
        people.extend(files.map(|file| Source::in_memory(&file.name, []).stem().to_owned()));
        people.sort();
        people.dedup();
    }
    let members = || members.iter().filter(|member| member.roles.any()).map(|member| member.name.as_str());
    let rows = people.iter().take(MOST_ROWS).map(|person| {
        let unmapped = match members().find(|member| member.to_lowercase() == person.to_lowercase()) {
            Some(member) => format!("The member {member}"),
            None => "Someone outside the team".into(),
        };
        let choices = [(String::new(), unmapped)].into_iter().chain(members().map(plain)).collect();
        let chosen = options.map_annotators.get(person).map_or("", String::as_str);
        [
            words(person),
            choice(form, &format!("annotator:{person}"), &format!("Count {person} as"), chosen, choices),
            preview.annotators.get(person).map(|count| amount(*count, "document")).rendered(),
        ]
    });
    let headings = [Column::Text("In the files"), Column::Text("Counts as"), Column::Wide("Work")];
    let advice =
        note("Say who is who, so that nobody is asked to annotate a unit twice or to review their own work.");
    section("Annotators", (advice, table("Annotators", headings, rows)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Feedback;

    fn file(columns: &[(&str, &str)]) -> FileOutline {
        let column = |(name, role): &(&str, &str)| ColumnOutline {
            name: name.to_string(),
            role: role.to_string(),
            samples: vec!["<b>Oslo".into()],
        };
        FileOutline { name: "t.csv".into(), format: None, columns: columns.iter().map(column).collect() }
    }

    #[test]
    fn a_column_is_listed_once_and_only_a_changed_one_is_sent() {
        let files = [file(&[("body", "text"), ("tag", "label")]), file(&[("body", "mention")])];
        let options =
            ImportOptions { columns: [("tag".into(), "label".into())].into(), ..Default::default() };
        let html = columns(&Feedback::default().form("import"), &options, &files).to_html();
        assert_eq!(html.matches("name=\"column:body\"").count(), 1, "{html}");
        assert!(html.contains("<option value=\"\" selected>Recognised: text, mention<"), "{html}");
        assert!(html.contains("<option value=\"label\" selected>"), "{html}");
        assert!(html.contains("&lt;b&gt;Oslo") && !html.contains("<b>"), "{html}");
    }

    #[test]
    fn files_without_columns_get_no_section() {
        assert!(
            columns(&Feedback::default().form("import"), &ImportOptions::default(), &[file(&[])]).is_none()
        );
    }
}
