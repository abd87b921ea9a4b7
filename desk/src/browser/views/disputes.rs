//! The dispute on show, with what each version says side by side.

use goldlens_model::{Annotation, Dispute, DisputeKind, Range};
use leptos::prelude::*;

use super::controls::{Button, anchor, badge, group, inline, key, quoted, section, text, words};
use crate::adjudication::{Review, Verdict, says_the_same, version_name};
use crate::browser::state::State;
use crate::editor::Editor;
use crate::keys::{Command, VERSION_KEYS};
use crate::linking::web_address;
use crate::tools::Tool;

/// Buttons for disputes on either side of the one on show.
const NEIGHBOURS: usize = 5;

pub fn disputes(state: &State) -> Option<AnyView> {
    let editor = state.editor()?;
    let (review, tool) = (editor.review.as_ref()?, state.sitting.as_ref()?.tool.as_deref());
    let Some(dispute) = review.dispute() else {
        return Some(group(
            "notice",
            vec![text("", "The versions agree. Submit them as they are, or edit first.")],
        ));
    };
    let verdict = review.verdict(editor.work(), review.at);
    let is_same = |a: usize, b: usize| says_the_same(&dispute.options[a], &dispute.options[b]);
    let versions = 0..dispute.options.len();
    // Versions that say the same share a card.
    let distinct = versions.clone().filter(|&version| !(0..version).any(|earlier| is_same(earlier, version)));
    let cards = distinct.map(|first| {
        let sharing: Vec<usize> = versions.clone().filter(|&other| is_same(first, other)).collect();
        card(editor, tool, dispute, &sharing, verdict == Verdict::Version(first))
    });
    let other = |caption, key| Button::keyed("button other", caption, key);
    let quiet = |caption, key, is_enabled| Button::keyed("button quiet", caption, key).enabled(is_enabled);
    let others = vec![
        Button::keyed("button other once", "Neither", "X")
            .pressed(verdict == Verdict::Neither)
            .runs(Command::Choose(None)),
        other("Your own", "Y").pressed(verdict == Verdict::Own).runs(Command::OwnAnswer),
        group("spacer", vec![]),
        quiet("Reopen", "U", verdict != Verdict::Open).runs(Command::Reopen),
        quiet("Reset all", "⇧U", editor.work().decided.contains(&true)).runs(Command::Reset),
    ];
    let asked = tool.map_or(question(dispute.kind).into(), |tool| tool.question(editor, dispute));
    let title = format!("Dispute {} of {} · {asked}", review.at + 1, review.diff.disputes.len());
    let content = vec![steps(editor, review), group("options", cards.collect()), group("others", others)];
    Some(section(&format!("disputes kind-{}", dispute.kind.name()), &title, content))
}

fn question(kind: DisputeKind) -> &'static str {
    match kind {
        DisputeKind::Missing => "Is this a mention?",
        DisputeKind::Boundary => "Which words?",
        DisputeKind::Label => "Which label?",
        DisputeKind::Link => "Which link?",
        DisputeKind::Feature => "Which features?",
        DisputeKind::Arc => "Which arc?",
        DisputeKind::Chain => "Which chain?",
    }
}

fn steps(editor: &Editor, review: &Review) -> AnyView {
    let count = review.diff.disputes.len();
    let first = review.at.saturating_sub(NEIGHBOURS).min(count.saturating_sub(2 * NEIGHBOURS + 1));
    let step = |index: usize| {
        let (class, sign, state) = match review.verdict(editor.work(), index) {
            Verdict::Open => ("step", (index + 1).to_string(), "open".into()),
            Verdict::Version(version) => ("step decided", version_name(version), version_name(version)),
            Verdict::Neither => ("step decided", "X".into(), "neither".into()),
            Verdict::Own => ("step decided", "Y".into(), "your own".into()),
        };
        let button =
            Button::new(class, vec![text("", &sign)]).named(&format!("Dispute {}: {state}", index + 1));
        button.pressed(index == review.at).runs(Command::ShowDispute(index))
    };
    group("steps", (first..count).take(2 * NEIGHBOURS + 1).map(step).collect())
}

fn card(
    editor: &Editor,
    tool: Option<&dyn Tool>,
    dispute: &Dispute,
    versions: &[usize],
    is_chosen: bool,
) -> AnyView {
    let option: &Annotation = &dispute.options[versions[0]];
    let names: Vec<String> = versions.iter().map(|&version| version_name(version)).collect();
    let keyed = versions.iter().filter(|&&version| version < VERSION_KEYS);
    let mut keys: Vec<AnyView> = keyed.map(|&version| key(&version_name(version))).collect();
    if dispute.options.len() > VERSION_KEYS {
        keys.truncate(1);
        keys.push(text("support", &format!("{} of {}", versions.len(), dispute.options.len())));
    }
    let readings = match tool {
        Some(tool) => vec![words("reading said", &tool.describe(editor, dispute, option))],
        None => readings(editor, dispute, option),
    };
    let content = vec![
        text("visually-hidden", &format!("Version {}: ", names.join(", "))),
        inline("versions", keys),
        inline("readings", readings),
    ];
    let mut parts =
        vec![Button::new("option once", content).pressed(is_chosen).runs(Command::Choose(Some(versions[0])))];
    let address = option
        .spans
        .first()
        .filter(|_| dispute.kind == DisputeKind::Link)
        .and_then(|span| web_address(span.link.as_ref()?));
    parts.extend(address.map(|address| anchor("visit", "Open", address, true)));
    group("choice", parts)
}

fn readings(editor: &Editor, dispute: &Dispute, option: &Annotation) -> Vec<AnyView> {
    let between = |start, end| editor.passage.text(Range { start, end });
    // Read aloud with these words, two boundaries would sound the same.
    let left_out = |start, end| {
        view! { <span class="left-out" aria-hidden="true">{between(start, end)}</span> }.into_any()
    };
    let Range { start, end } = dispute.range;
    let mut readings = Vec::new();
    for span in &option.spans {
        let excerpt = vec![
            left_out(start, span.start),
            text("taken", &between(span.start, span.end)),
            left_out(span.end, end),
        ];
        let mut facts = vec![badge(&editor.schema, span)];
        let unlinked = || (dispute.kind == DisputeKind::Link).then(|| "no link".into());
        facts.extend(
            span.link
                .as_ref()
                .map(|link| editor.names.of(link))
                .or_else(unlinked)
                .map(|name| words("entity", &name)),
        );
        // Two entities can have one short name.
        facts.extend(
            span.link
                .iter()
                .filter(|link| dispute.kind == DisputeKind::Link && !link.is_nil())
                .map(|link| words("address", link.as_str())),
        );
        facts.extend(
            goldlens_drawing::relations::features(span).iter().map(|feature| words("entity", feature)),
        );
        let class = format!("reading {}", editor.schema.hue(&span.label));
        readings.push(inline(&class, vec![quoted("excerpt", excerpt), inline("facts", facts)]));
    }
    readings.extend(editor.describe_relations(option).iter().map(|said| words("reading said", said)));
    if readings.is_empty() && dispute.kind >= DisputeKind::Arc {
        readings.push(text("reading", "Not related"));
    } else if readings.is_empty() {
        readings.push(inline(
            "reading",
            vec![quoted("excerpt", vec![left_out(start, end)]), text("facts", "Not a mention")],
        ));
    }
    readings
}
