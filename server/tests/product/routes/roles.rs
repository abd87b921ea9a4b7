use std::collections::BTreeSet;

use goldlens_bench::Reply;

use super::calls::{everything_in, summary};
use super::stage::{PEOPLE, Stage};
use super::table::{Line, Routes, rules};

/// Things that are known by a number, which another project's path must not reach.
const NUMBERED: [&str; 16] = [
    "gold",
    "open",
    "pair",
    "batch",
    "pilot",
    "question",
    "request",
    "example",
    "fix",
    "hit",
    "proposal",
    "inventory",
    "export",
    "upload",
    "validation",
    "row",
];

/// Those whom a rule admits, the least first.
pub fn admitted(rule: &Line) -> &'static [&'static str] {
    let place = |name: &str| {
        PEOPLE.iter().position(|person| *person == name).unwrap_or_else(|| panic!("who is {name}? {rule}"))
    };
    match rule.who.as_str() {
        "self" => &PEOPLE[place("outsider")..=place("outsider")],
        who => match who.strip_prefix('=') {
            Some(only) => &PEOPLE[place(only)..=place(only)],
            None => &PEOPLE[place(who)..],
        },
    }
}

fn asks_to_sign_in(reply: &Reply) -> bool {
    reply.status == 401 || reply.header("location").starts_with("/sign-in")
}

fn is_refused(person: &str, rule: &Line, reply: &Reply) -> bool {
    match person {
        "nobody" | "disabled" => asks_to_sign_in(reply),
        // What is one person's own, and a project that one is outside of, may be said not to exist.
        _ if rule.who.starts_with('=') || ["outsider", "neighbour"].contains(&person) => {
            [403, 404].contains(&reply.status)
        }
        _ => reply.status == 403,
    }
}

fn succeeds(rule: &Line, reply: &Reply) -> bool {
    match rule.outcome.parse::<u16>() {
        Ok(status) => reply.status == status,
        Err(_) => reply.status < 400 && (!asks_to_sign_in(reply) || ["nobody", "self"].contains(&&*rule.who)),
    }
}

/// The faults of one rule. Those whom it admits go last, which proves that the others asked for something real.
fn check(stage: &mut Stage, rule: &Line) -> Vec<String> {
    let (call, admitted, mut faults) = (stage.prepare(rule, &[]), admitted(rule), Vec::new());
    let mut expect = |holds: bool, who: &str, what: &str, reply: &Reply| {
        faults.extend((!holds).then(|| format!("{rule}\n    {who} {what}: {}", summary(reply))));
    };
    let others = if rule.who == "self" { &PEOPLE[..2] } else { &PEOPLE[..] };
    for person in others.iter().filter(|person| !admitted.contains(person)) {
        let reply = stage.send(person, &call);
        let shows_a_text = everything_in(&reply).contains("Oslo met") && !call.body.contains("Oslo");
        let is_inside = PEOPLE[4..].contains(person);
        expect(
            is_refused(person, rule, &reply) && (is_inside || !shows_a_text),
            person,
            "is not refused",
            &reply,
        );
    }
    if rule.mentions("project") && NUMBERED.iter().any(|thing| rule.mentions(thing)) {
        let astray = stage.prepare(rule, &[("project", "other")]);
        let reply = stage.send("neighbour", &astray);
        let is_empty_handed = (400..500).contains(&reply.status) || rule.outcome == "empty elsewhere";
        let holds = is_empty_handed && !everything_in(&reply).contains("Oslo met");
        expect(holds, "neighbour", "reaches it through their own project", &reply);
    }
    for (rank, person) in admitted.iter().enumerate() {
        // A change may not bear repeating, so only the first must succeed.
        let reply = stage.send(person, &call);
        let is_repeat = rank > 0 && rule.method != "GET";
        let holds = succeeds(rule, &reply) || (is_repeat && [404, 409, 422].contains(&reply.status));
        expect(holds, person, "is not served", &reply);
        stage.await_job(person, &reply);
        if rule.who == "nobody" && rule.method != "GET" {
            break;
        }
    }
    if rule.who == "self" {
        stage.sign_in_again(admitted[0]);
    }
    stage.forget(&call.used_up);
    faults
}

#[test]
fn every_route_has_a_rule_and_every_role_is_held_to_it() {
    let (mut stage, rules) = (Stage::new(), rules());
    let routes = Routes::of(&stage);
    let served = routes.with_methods(&stage);
    let route_of =
        |rule: &Line| (rule.method.clone(), routes.find(&rule.path).unwrap_or(&rule.path).to_owned());
    let ruled: BTreeSet<(String, String)> = rules.iter().map(route_of).collect();

    let mut faults = Vec::new();
    faults.extend(served.difference(&ruled).map(|(method, path)| format!("no rule for {method} {path}")));
    faults.extend(ruled.difference(&served).map(|(method, path)| format!("no route for {method} {path}")));
    for rule in &rules {
        faults.extend(check(&mut stage, rule));
    }
    assert!(faults.is_empty(), "see routes/rules.txt:\n{}", faults.join("\n"));
}
