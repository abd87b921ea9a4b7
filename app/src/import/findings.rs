//! What the checker found, by kind.

use goldlens_formats::{Finding, FindingKind, Outcome};
use goldlens_workbench::FindingGroup;

use crate::blocks::{Column, badge, button_link, note, section, table, words};
use crate::view::*;
use crate::wording::number;

/// Advice for the command line, and the same in the words of the preview's controls. Longer ones come first.
const CONTROLS: [(&str, &str); 10] = [
    (" with --layer", " under Into"),
    (" with --prefix-ids", ", under Options"),
    ("use --prefix-ids", "put the file's name before each, under Options"),
    ("with --as versions", "as people's versions"),
    ("with --as text", "as texts to annotate"),
    (" with --from", " under Format"),
    ("give --from with", "under Format, choose"),
    ("as in --encoding", "such as"),
    ("give --encoding utf", "give the encoding utf"),
    ("--encoding", "the encoding"),
];

pub fn without_flags(advice: &str) -> String {
    let advice = match advice.split_once("map it to one (--") {
        Some((fault, _)) => format!("{fault}choose what it is read as, under Labels"),
        None => advice.to_owned(),
    };
    CONTROLS.iter().fold(advice, |advice, (flag, control)| advice.replace(flag, control))
}

pub fn by_kind(groups: &[FindingGroup], job: i64) -> Option<Html> {
    let download = button_link("", format!("/api/v1/jobs/{job}/findings"), "Download the list (CSV)");
    let drawn = groups.iter().enumerate().map(|(position, found)| group(found, position == 0));
    let body = view! { <div class="stack findings">{drawn.collect_view()}{download}</div> };
    (!groups.is_empty()).then(|| section("Findings", body))
}

fn group(FindingGroup { outcome, kind, count, first }: &FindingGroup, is_first: bool) -> Html {
    let tone = match outcome {
        Outcome::SetAside => "error",
        Outcome::Mended => "success",
        Outcome::Kept => "warning",
    };
    let headings = [
        Column::Text("File"),
        Column::Number("Line"),
        Column::Text("Value"),
        Column::Wide("Problem and remedy"),
    ];
    let listed = first.len() as u64;
    let rest = (*count > listed).then(|| note(&format!("The list has {} more.", number(count - listed))));
    let is_open = is_first && *outcome == Outcome::SetAside || *kind == FindingKind::Unreadable;
    view! {
        <details open=is_open id=format!("findings-{outcome:?}-{kind:?}")>
            <summary><strong>{number(*count)}</strong>" "{kind.title()}" "{badge(tone, outcome.title())}</summary>
            {table(kind.title(), headings, first.iter().map(row))}
            {rest}
        </details>
    }
    .rendered()
}

fn row(Finding { file, line, value, message, remedy, .. }: &Finding) -> [Html; 4] {
    let remedy = (!remedy.is_empty()).then(|| note(&without_flags(remedy)));
    let whole = |text: &String| {
        (!text.is_empty()).then(|| view! { <bdi title=text.clone()>{text.clone()}</bdi> }).rendered()
    };
    [whole(file), line.map(number).rendered(), whole(value), (words(message), remedy).rendered()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_controls() {
        assert_eq!(
            without_flags("name the file's encoding, as in --encoding windows-1252"),
            "name the file's encoding, such as windows-1252"
        );
        assert_eq!(
            without_flags("map it to one (--map-label 'A=B') or add it (--add-labels)"),
            "choose what it is read as, under Labels"
        );
    }
}
