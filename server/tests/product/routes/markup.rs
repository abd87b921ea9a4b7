use std::collections::BTreeSet;

use goldlens_bench::Reply;

use super::calls::{Call, FORM, in_address};
use super::roles::admitted;
use super::stage::{MARK, Stage};
use super::table::{Routes, rules};

/// Where markup is planted, as `$mark-text` and so on. Each must turn up on some page, as text. It is also in
/// metadata and aliases, which no page shows, and the names of accounts, sets and bases refuse it.
const SOURCES: &str = "text id label layer project batch annotator guideline help summary example question \
                       answer request entity description gloss reply refusal service base file note release \
                       typed";

#[derive(Default)]
struct Reader {
    faults: BTreeSet<String>,
    shown: BTreeSet<String>,
    links: BTreeSet<String>,
    actions: BTreeSet<String>,
}

/// What stands between each `opening` and the next character that `ends` it.
fn after<'a>(page: &'a str, opening: &'a str, ends: fn(char) -> bool) -> impl Iterator<Item = String> + 'a {
    page.split(opening).skip(1).filter_map(move |rest| rest.split(ends).next().map(String::from))
}

impl Reader {
    fn read(&mut self, address: &str, reply: &Reply) {
        let mut fault = |what: String| self.faults.insert(format!("{address}: {what}"));
        if reply.status >= 500 {
            fault(format!("status {}", reply.status));
        }
        for (name, value) in &reply.headers {
            if String::from_utf8_lossy(value.as_bytes()).contains("\"'>") {
                fault(format!("the header {name} is {value:?}"));
            }
        }
        // With `nosniff`, a browser takes nothing else for markup.
        let kind = reply.header("content-type");
        if !["html", "xml"].iter().any(|markup| kind.contains(markup)) {
            return;
        }
        let page = reply.text();
        for source in after(&page, "<x-mark>", |letter| letter != '-' && !letter.is_alphabetic()) {
            fault(format!("$mark{source} is an element"));
        }
        self.shown
            .extend(after(&page.replace("&gt;", ">"), "&lt;x-mark>-", |letter| !letter.is_alphabetic()));
        let links = after(&page, " href=\"", |letter| letter == '"' || letter == '#');
        self.links.extend(links.filter(|link| link.starts_with('/')).map(|link| link.replace("&amp;", "&")));
        self.actions.extend(after(&page, "name=\"do\" value=\"", |letter| letter == '"'));
    }
}

/// The fields with markup typed into each, which a refusal shows again.
fn mistyped(fields: &str) -> String {
    let typed = in_address(&format!("{MARK}-typed"));
    let fields = fields.split('&').map(|field| match field.split_once('=') {
        Some((name, _)) if !["do", "form", "base", "action"].contains(&name) => format!("{name}={typed}"),
        _ => field.to_owned(),
    });
    fields.collect::<Vec<_>>().join("&")
}

/// Notes the link's route with each of its options, and says whether any is new. Their combinations are endless.
fn is_new(visited: &mut BTreeSet<String>, routes: &Routes, link: &str) -> bool {
    let (route, known) = (routes.find(link).unwrap_or(link), visited.len());
    let options = link.split_once('?').map_or("", |(_, query)| query).split('&');
    visited.extend(options.map(|option| format!("{route}?{}", option.replace(char::is_numeric, ""))));
    visited.len() > known
}

#[test]
fn markup_stays_text_on_every_page_and_in_every_header() {
    let (mut stage, rules, mut reader) = (Stage::new(), rules(), Reader::default());
    for rule in &rules {
        let (person, call) = (admitted(rule)[0], stage.prepare(rule, &[]));
        let again = |path: String, body: String| Call {
            method: call.method.clone(),
            path,
            media_type: FORM,
            body,
            ..Call::default()
        };
        let mut replies = stage.follow(person, &call);
        if rule.who == "self" {
            stage.sign_in_again(person);
        }
        if let Some((path, query)) = call.path.split_once('?') {
            replies.extend(
                stage.follow(person, &again(format!("{path}?{}", mistyped(query)), call.body.clone())),
            );
        }
        if call.media_type == FORM && !call.body.is_empty() && rule.who != "self" {
            replies.extend(stage.follow(person, &again(call.path.clone(), mistyped(&call.body))));
        }
        replies.iter().for_each(|reply| reader.read(&rule.to_string(), reply));
        stage.forget(&call.used_up);
    }

    let (routes, mut visited) = (Routes::of(&stage), BTreeSet::new());
    while let Some(link) = reader.links.pop_first() {
        if !link.starts_with("/assets/") && is_new(&mut visited, &routes, &link) {
            reader.read(&link, &stage.get("admin", &link));
        }
    }

    let unseen = SOURCES.split_whitespace().filter(|source| !reader.shown.contains(*source));
    reader.faults.extend(unseen.map(|source| format!("no page shows $mark-{source}")));
    let is_ruled = |action: &str| {
        let field = format!("do={}", action.trim_end_matches(char::is_numeric));
        rules
            .iter()
            .any(|rule| rule.body.split('&').any(|own| own.trim_end_matches(char::is_numeric) == field))
    };
    let unruled = reader.actions.iter().filter(|action| !is_ruled(action));
    reader.faults.extend(unruled.map(|action| format!("no rule for a form's do={action}")));
    assert!(reader.faults.is_empty(), "{}", Vec::from_iter(reader.faults).join("\n"));
}
