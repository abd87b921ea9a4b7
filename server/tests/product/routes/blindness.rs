use super::calls::everything_in;
use super::roles::admitted;
use super::stage::Stage;
use super::table::{Line, rules};

/// The units that `$secrets` makes: a colleague has answered one and drafted another, and the third is a hidden test.
const SECRETS: [&str; 3] = ["answered", "drafted", "hidden"];
/// What holds a copy of the gold, and so must be newer than the secrets.
const COPIES: [&str; 3] = ["release", "export", "validation"];

fn plant(stage: &mut Stage) {
    if stage.things.contains_key("drafted") {
        let ending = Line::parse("admin POST API/LAYER/units/$drafted/return");
        let ending = stage.prepare(&ending, &[]);
        stage.send("admin", &ending);
    }
    stage.make("secrets");
    stage.forget(&COPIES.map(String::from));
}

/// Whether the person is turned away from the unit for having seen it. A hidden test is first sent round again.
fn is_barred(stage: &mut Stage, person: &str, secret: &str) -> bool {
    let (unit, name) = (stage.thing(secret), stage.thing(person));
    let given = [("unit", unit.as_str()), ("name", name.as_str())];
    if secret == "hidden" {
        let reopening = stage.prepare(&Line::parse("admin POST API/LAYER/units/$unit/reopen {}"), &given);
        stage.send("admin", &reopening);
    }
    let giving = Line::parse(r#"admin POST API/LAYER/units/$unit/reassign {"to":"$name"}"#);
    let giving = stage.prepare(&giving, &given);
    stage.send("admin", &giving).text().contains("someone who has seen a unit's answers cannot annotate it")
}

/// Calls a route, about a secret unit if one is named. It gives the secrets that were shown, and which were leaks.
fn look(stage: &mut Stage, person: &str, rule: &Line, about: Option<&str>) -> Vec<(&'static str, bool)> {
    let unit = about.map(|secret| stage.thing(secret)).unwrap_or_default();
    let task = stage.thing(if about == Some("drafted") { "drafted_task" } else { "answered_task" });
    let (unit, task) = (unit.as_str(), task.as_str());
    let given = [("gold", unit), ("open", unit), ("pair", unit), ("task", task), ("review", task)];
    let call = stage.prepare(rule, if about.is_some() { &given[..] } else { &[][..] });
    let replies = stage.follow(person, &call);
    stage.forget(&call.used_up);

    let (shown, round) = (replies.iter().map(everything_in).collect::<String>(), stage.thing("secrets"));
    let seen = SECRETS.into_iter().filter(|secret| shown.contains(&format!("secret-{round}-{secret}")));
    let seen: Vec<_> = seen.map(|it| (it, person == "annotator" || !is_barred(stage, person, it))).collect();
    // The next route must find units that this person can still annotate.
    let may_have_changed =
        rule.method != "GET" && replies[0].status < 400 && (about.is_some() || rule.path.contains("/next"));
    if !seen.is_empty() || may_have_changed {
        plant(stage);
    }
    seen
}

fn names_a_unit(rule: &Line) -> bool {
    ["gold", "open", "pair", "task", "review"].iter().any(|thing| rule.mentions(thing))
}

/// An annotator tries every rule that reads or names a unit. Other changes are left to the least who may make them.
fn is_for(person: &str, rule: &Line) -> bool {
    let admitted = admitted(rule);
    let least = ["annotator", "judge", "lead", "admin"].into_iter().find(|it| admitted.contains(it));
    match person {
        _ if rule.who == "self" => false,
        _ if least == Some(person) => true,
        "annotator" => rule.method == "GET" || names_a_unit(rule),
        "judge" => admitted.contains(&person) || rule.mentions("task"),
        "lead" => admitted.contains(&person) && rule.method == "GET",
        _ => false,
    }
}

#[test]
fn no_route_shows_an_answer_to_someone_who_can_still_annotate_the_unit() {
    let (mut stage, rules, mut leaks) = (Stage::new(), rules(), Vec::new());
    for person in ["judge", "lead", "annotator", "admin"] {
        let joining =
            r#"admin PUT API/LAYER/members/$name {"roles":{"annotator":true},"add":true,"languages":[]}"#;
        stage.ask(joining, &[("name", person)]);
        plant(&mut stage);
        // The administrator imports the hidden test, and so has seen it.
        for secret in SECRETS.into_iter().filter(|secret| (person, *secret) != ("admin", "hidden")) {
            assert!(!is_barred(&mut stage, person, secret), "{person} starts barred from the {secret} unit");
        }
        plant(&mut stage);

        let mut sightings = 0;
        for rule in rules.iter().filter(|rule| is_for(person, rule)) {
            let subjects = SECRETS.into_iter().filter(|_| names_a_unit(rule)).map(Some);
            for about in [None].into_iter().chain(subjects) {
                for (secret, is_leak) in look(&mut stage, person, rule, about) {
                    sightings += 1;
                    leaks.extend(is_leak.then(|| format!("{rule} shows {person} the {secret} unit")));
                }
            }
        }
        let may_see = ["judge", "lead"].contains(&person);
        assert!(!may_see || sightings >= 8, "{person} may see secrets, but saw only {sightings}");
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
