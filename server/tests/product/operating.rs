//! What an operator sees of a server: its log, its metrics, its probes and its stop.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};

use goldlens_bench::{Client, Installation};
use serde_json::{Value, json};

use crate::world::{LAYER, Person, installation, sign_in, span, write};

/// A server whose log, in JSON, is read by the test.
struct Watched {
    process: Child,
    log: Lines<BufReader<ChildStderr>>,
    read: Vec<Value>,
}

impl Watched {
    fn start(site: &Installation, arguments: &[&str]) -> Watched {
        let mut command = site.command(&["serve", "--listen", "127.0.0.1:0"]);
        command
            .args(arguments)
            .env("GOLDLENS_LOG_FORMAT", "json")
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Watched { log: BufReader::new(process.stderr.take().unwrap()).lines(), process, read: Vec::new() }
    }

    /// The next line with this message.
    fn logged(&mut self, message: &str) -> Value {
        loop {
            let line =
                self.log.next().unwrap_or_else(|| panic!("no \"{message}\" in {:?}", self.read)).unwrap();
            let line: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
            self.read.push(line.clone());
            if line["message"] == message {
                return line;
            }
        }
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn url(address: &Value) -> String {
    format!("http://{}", address.as_str().unwrap())
}

/// A project with one unit, and its annotator's token.
fn project() -> (Installation, String) {
    let site = installation();
    site.run(&["project", "create", "p", "--unit", "document"]).unwrap();
    write(&site, "texts.jsonl", r#"{"id":"d","text":"Oslo won"}"#);
    site.run(&["import", "p", "texts.jsonl"]).unwrap();
    let token = site.add_member("p", "annotator", "annotator").unwrap();
    (site, token)
}

#[test]
fn requests_are_logged_and_counted_by_route_and_no_secret_is() {
    let (site, token) = project();
    site.run(&["user", "add", "administrator", "--admin"]).unwrap();
    let administrator = site.run(&["user", "token", "administrator"]).unwrap();
    let mut server = Watched::start(&site, &["--log-level", "debug", "--metrics-listen", "127.0.0.1:0"]);
    let started = server.logged("started");
    let (address, scraper) = (url(&started["address"]), Client::new(&url(&started["metrics"])));
    let (stranger, annotator) = (Client::new(&address), Person(Client::with_token(&address, &token)));

    let reply = stranger.get("/join/private-link?code=private-code").unwrap();
    let line = server.logged("request");
    assert_eq!((&line["route"], &line["status"]), (&json!("/join/{secret}"), &json!(reply.status)));
    assert_eq!(line["request_id"], reply.header("x-request-id"));
    sign_in(&stranger, "private-name", "private-password");
    assert_eq!(server.logged("sign-in refused")["client"], "127.0.0.1");
    annotator.work(&json!([span(0, 4, "LOC")]));
    stranger.get("/private-path").unwrap();

    assert_eq!((stranger.get("/metrics").unwrap().status, annotator.get("/metrics").status), (401, 403));
    assert_eq!(scraper.get("/api/v1/projects").unwrap().status, 404);
    for reader in [scraper, Client::with_token(&address, administrator.trim())] {
        let metrics = reader.get("/metrics").unwrap().ok().unwrap().text();
        for line in [
            r#"goldlens_http_requests_total{method="POST",route="/api/v1/tasks/{id}/submit",status="200"} 1"#,
            r#"goldlens_http_request_duration_seconds_count{method="GET",route="unmatched"} 1"#,
            r#"goldlens_units{project="p",layer="entities",stage="annotating"} 1"#,
            r#"goldlens_submissions_total{project="p",layer="entities",kind="annotation"} 1"#,
            "goldlens_active_people 1",
            "goldlens_database_up 1",
        ] {
            assert!(metrics.lines().any(|found| found == line), "no {line} in {metrics}");
        }
        assert!(!metrics.contains("private"));
    }

    server.signal("INT");
    server.logged("stopped");
    assert!(server.process.wait().unwrap().success());
    let log = Value::from(server.read.clone()).to_string();
    assert!(["private", "Oslo", &token].iter().all(|secret| !log.contains(secret)), "{log}");
}

#[test]
fn a_stop_fails_readiness_then_finishes_what_is_under_way() {
    let (site, token) = project();
    let mut server = Watched::start(&site, &["--stop-delay", "2"]);
    let started = server.logged("started");
    let (address, client) =
        (started["address"].as_str().unwrap(), Client::with_token(&url(&started["address"]), &token));
    assert_eq!(client.get("/readyz").unwrap().text(), "ready\n");
    let task = client.post(&format!("{LAYER}/next"), &json!(null)).unwrap().json()["id"].clone();
    let (mut submission, body) = (TcpStream::connect(address).unwrap(), r#"{"spans":[]}"#);
    let head = format!("Host: {address}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}", body.len());
    write!(submission, "POST /api/v1/tasks/{task}/submit HTTP/1.1\r\n{head}\r\n\r\n{}", &body[..4]).unwrap();

    server.signal("TERM");
    assert_eq!(server.logged("stopping")["signal"], "SIGTERM");
    let start = Instant::now();
    let wait = || {
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(20));
    };
    while client.get("/readyz").unwrap().status != 503 {
        wait();
    }
    while client.get("/healthz").is_ok_and(|reply| reply.status == 200) {
        wait();
    }

    let mut answer = String::new();
    submission.write_all(&body.as_bytes()[4..]).unwrap();
    submission.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(r#""counted":true"#), "{answer}");
    server.logged("stopped");
    assert!(server.process.wait().unwrap().success());
    assert!(!site.path("goldlens.db-wal").exists(), "the database is whole in its one file");
    assert!(
        server.read.iter().all(|line| line["level"] == "info" && line["message"] != "request"),
        "{:?}",
        server.read
    );
}
