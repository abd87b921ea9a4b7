//! A server with a person in each role, and the things that are made on it as requests name them.

use std::collections::HashMap;

use goldlens_bench::{Client, Installation, Server};
use serde_json::json;

use super::table::{Line, read, recipe};
use crate::services::stand_in::{StandIn, says};
use crate::world::{PASSWORD, installation, post_form, sign_in, with_session};

/// It leaves an attribute or a text, and opens an element. Names may not hold the slash of a closing tag.
pub const MARK: &str = "\"'><x-mark>";

/// From the least allowed to the most. The `manager` lacks one of the project's layers, and the `lead` none.
pub const PEOPLE: [&str; 10] = [
    "nobody",
    "disabled",
    "outsider",
    "neighbour",
    "annotator",
    "colleague",
    "judge",
    "manager",
    "lead",
    "admin",
];

struct Credentials {
    token: Client,
    session: Client,
}

pub struct Stage {
    pub server: Server,
    pub site: Installation,
    people: HashMap<&'static str, Credentials>,
    pub things: HashMap<String, String>,
    names_given: usize,
}

/// A service, a remote base and a model hub, all of which answer with markup.
fn outside() -> StandIn {
    StandIn::start(|heard| {
        let marked = format!("{MARK}-reply");
        let region = json!({ "type": "labels", "value": { "start": 0, "end": 4, "labels": [marked] } });
        let entity = json!({ "id": "urn:far", "name": marked, "description": marked, "score": 1 });
        match heard.head.split(' ').nth(1).unwrap_or_default() {
            path if path.starts_with("/service") => says(200, json!({ "results": [{ "result": [region] }] })),
            path if path.starts_with("/base") => {
                says(200, json!({ "name": marked, "identifierSpace": "urn:", "q0": { "result": [entity] } }))
            }
            _ => says(400, format!("{MARK}-refusal")),
        }
    })
}

impl Stage {
    pub fn new() -> Stage {
        let (site, outside) = (installation(), outside().url);
        let mut serving = site.command(&["serve"]);
        serving
            .env("HF_ENDPOINT", &outside)
            .env("GOLDLENS_MODELS", site.path("models"))
            .env_remove("HF_TOKEN");
        let mut server = site.launch(serving).unwrap();
        server.next_line().unwrap();
        let first_link = server.next_line().unwrap();
        let given = [("mark", MARK), ("outside", outside.as_str()), ("password", PASSWORD)];
        let mut things: HashMap<String, String> = given.map(|(name, it)| (name.into(), it.into())).into();
        things.extend(["project", "layer", "label"].map(|name| (name.into(), format!("{MARK}-{name}"))));
        things.extend(PEOPLE.into_iter().chain(["bystander"]).map(|name| (name.into(), name.into())));

        let mut stage = Stage { server, site, people: HashMap::new(), things, names_given: 0 };
        stage.join("admin", first_link.trim());
        for person in PEOPLE[1..PEOPLE.len() - 1].iter().chain(&["bystander"]) {
            let account = json!({ "name": stage.things[*person] });
            let added = stage.people["admin"].token.post("/api/v1/accounts", &account).unwrap().ok().unwrap();
            stage.join(person, added.json()["link"].as_str().unwrap());
        }
        // The rules revoke two of the bystander's tokens.
        stage.token("bystander");
        stage.make("setting");
        stage
    }

    fn browser(&self) -> Client {
        Client::new(&self.server.url).with("origin", &self.server.url)
    }

    fn join(&mut self, person: &'static str, link: &str) {
        let (name, browser) = (&self.things[person], self.browser());
        let path = link.strip_prefix(&self.server.url).unwrap();
        let session =
            with_session(&browser, &post_form(&browser, path, &[("name", name), ("password", PASSWORD)]));
        self.people.insert(person, Credentials { token: self.token(person), session });
    }

    fn token(&self, person: &str) -> Client {
        let token = self.site.run(&["user", "token", &self.things[person]]).unwrap();
        Client::with_token(&self.server.url, token.trim())
    }

    /// After a call that may have ended the person's sessions or tokens.
    pub fn sign_in_again(&mut self, person: &'static str) {
        let session =
            with_session(&self.browser(), &sign_in(&self.browser(), &self.things[person], PASSWORD));
        self.people.insert(person, Credentials { token: self.token(person), session });
    }

    /// Pages are asked for with a session, and everything else with a token.
    pub fn client(&self, person: &str, path: &str) -> Client {
        match self.people.get(person) {
            Some(own) if path.starts_with("/api/") || path == "/metrics" => own.token.clone(),
            Some(own) => own.session.clone(),
            None => {
                assert_eq!(person, "nobody");
                self.browser()
            }
        }
    }

    pub fn new_name(&mut self) -> String {
        self.names_given += 1;
        self.names_given.to_string()
    }

    pub fn thing(&mut self, name: &str) -> String {
        if !self.things.contains_key(name) {
            self.make(name);
        }
        self.things[name].clone()
    }

    /// Follows a thing's recipe. It stands for the `$new` name that it was made under, unless a step says otherwise.
    pub fn make(&mut self, name: &str) {
        let (steps, new, mut used_up) = (recipe(name), self.new_name(), Vec::new());
        assert!(!steps.is_empty(), "things.txt does not say how to make ${name}");
        self.things.insert(name.into(), new.clone());
        for step in steps {
            let call = self.prepare(&step, &[("new", &new)]);
            let reply = self.send(&step.who, &call);
            assert!(reply.status < 400, "making ${name}: {step}: {} {}", reply.status, reply.text());
            self.await_job(&step.who, &reply);
            for (thing, source) in step.outcome.split_whitespace().filter_map(|it| it.split_once('=')) {
                let value = match source.strip_prefix('/') {
                    Some(_) => match reply.json().pointer(source) {
                        Some(value) => value.as_str().map_or_else(|| value.to_string(), String::from),
                        None => panic!("making ${name}: {step}: no {source} in {}", reply.text()),
                    },
                    None => self.fill(source, &[("new", &new)], str::to_owned, &mut used_up),
                };
                let value = value.strip_prefix(&format!("{}/join/", self.server.url)).unwrap_or(&value);
                self.things.insert(thing.into(), value.into());
            }
            used_up.extend(call.used_up);
        }
        self.forget(&used_up);
    }

    pub fn forget(&mut self, things: &[String]) {
        self.things.retain(|name, _| !things.contains(name));
    }

    /// Makes a request that must succeed.
    pub fn ask(&mut self, request: &str, given: &[(&str, &str)]) -> goldlens_bench::Reply {
        let line = Line::parse(request);
        let call = self.prepare(&line, given);
        self.send(&line.who, &call).ok().unwrap_or_else(|error| panic!("{request}: {error}"))
    }

    pub fn file(&mut self, name: &str, given: &[(&str, &str)], used_up: &mut Vec<String>) -> String {
        let escape: fn(&str) -> String = match name.rsplit('.').next() {
            Some("json" | "jsonl") => super::calls::in_json,
            Some("csv") => |text| text.replace('"', "\"\""),
            _ => str::to_owned,
        };
        self.fill(&read(&format!("files/{name}")), given, escape, used_up)
    }
}
