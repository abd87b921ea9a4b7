//! A project named `p`, with a server and a team.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use goldlens_bench::{Client, Installation, Reply, Server};
use serde_json::{Value, json};

pub const LAYER: &str = "/api/v1/projects/p/layers/entities";
pub const PASSWORD: &str = "a long password";

pub struct World {
    pub server: Server,
    pub site: Installation,
}

pub fn installation() -> Installation {
    let postgres = std::env::var("GOLDLENS_TEST_POSTGRES").ok();
    Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), postgres.as_deref()).unwrap()
}

/// Runs a command that must fail, and gives what it says.
pub fn refusal(site: &Installation, arguments: &[&str]) -> String {
    let output = site.command(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{arguments:?} should fail");
    String::from_utf8(output.stderr).unwrap()
}

pub fn write(site: &Installation, name: &str, content: impl AsRef<[u8]>) {
    std::fs::write(site.path(name), content).unwrap();
}

pub fn lines_of_json(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl World {
    /// Each text is one unit, in a document named `d0`, `d1` and so on.
    pub fn with_texts<T: AsRef<str>>(texts: &[T]) -> World {
        World::serving(texts, &["serve"])
    }

    pub fn serving<T: AsRef<str>>(texts: &[T], arguments: &[&str]) -> World {
        let site = installation();
        site.run(&["project", "create", "p", "--unit", "document", "--seed", "1"]).unwrap();
        if !texts.is_empty() {
            let lines = texts
                .iter()
                .enumerate()
                .map(|(n, text)| json!({ "id": format!("d{n}"), "text": text.as_ref() }).to_string());
            write(&site, "texts.jsonl", lines.collect::<Vec<_>>().join("\n"));
            site.run(&["import", "p", "texts.jsonl"]).unwrap();
        }
        World { server: site.start(arguments).unwrap(), site }
    }

    pub fn member(&self, name: &str, role: &str) -> Person {
        Person::new(&self.server, &self.site.add_member("p", name, role).unwrap())
    }

    pub fn add_with_password(&self, name: &str, role: &str) {
        let mut adding = self
            .site
            .command(&["user", "add", name, "--password-stdin"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        writeln!(adding.stdin.take().unwrap(), "{PASSWORD}").unwrap();
        assert!(adding.wait().unwrap().success());
        self.site.run(&["project", "member", "p", name, "--role", role]).unwrap();
    }

    pub fn stranger(&self) -> Client {
        Client::new(&self.server.url)
    }

    pub fn export(&self, arguments: &[&str]) -> String {
        self.site.run(&[&["export", "p", "-o", "-"], arguments].concat()).unwrap()
    }
}

pub struct Person(pub Client);

impl Person {
    pub fn new(server: &Server, token: &str) -> Person {
        Person(Client::with_token(&server.url, token))
    }

    pub fn next(&self) -> Option<Value> {
        let reply = self.post(&format!("{LAYER}/next"), json!(null)).ok().unwrap();
        (reply.status == 200).then(|| reply.json())
    }

    pub fn act(&self, task: &Value, action: &str, body: Value) -> Reply {
        self.post(&format!("/api/v1/tasks/{}/{action}", task["id"]), body)
    }

    /// Takes the next task, and submits these spans for it.
    pub fn work(&self, spans: &Value) -> Value {
        let task = self.next().expect("there is work");
        assert_eq!(
            self.act(&task, "submit", json!({ "spans": spans })).ok().unwrap().json()["counted"],
            true
        );
        task
    }

    pub fn get(&self, path: &str) -> Reply {
        self.0.get(path).unwrap()
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.0.post(path, &body).unwrap()
    }
}

pub fn span(start: u32, end: u32, label: &str) -> Value {
    json!({ "start": start, "end": end, "label": label })
}

pub fn post_form(client: &Client, path: &str, fields: &[(&str, &str)]) -> Reply {
    let escaped = |text| percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC);
    let body: Vec<String> = fields.iter().map(|(name, value)| format!("{name}={}", escaped(value))).collect();
    client
        .with("content-type", "application/x-www-form-urlencoded")
        .send("POST", path, body.join("&").as_bytes())
        .unwrap()
}

pub fn sign_in(client: &Client, name: &str, password: &str) -> Reply {
    post_form(client, "/sign-in", &[("name", name), ("password", password)])
}

/// The client, with the cookie that the reply sets.
pub fn with_session(client: &Client, reply: &Reply) -> Client {
    assert_eq!(reply.status, 303, "{}", reply.text());
    client.with("cookie", reply.header("set-cookie").split(';').next().unwrap())
}
