//! The limits of docs/limits.md, tried on a server whose memory is capped.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use goldlens_bench::Client;
use serde_json::json;

use crate::world::{LAYER, PASSWORD, Person, World, sign_in, with_session};

const CAP_MIB: usize = 768;
const MIB: usize = 1 << 20;
const PAGES: &str = "/projects/p/layers/entities";
const FORM: &str = "application/x-www-form-urlencoded";

fn capped(options: &[&str]) -> World {
    let World { server, site } = World::with_texts(&["Oslo won"]);
    drop(server);
    let (serve, mut shell) = (site.command(&["serve"]), Command::new("sh"));
    shell.args(["-c", &format!("ulimit -d {} && exec \"$0\" \"$@\"", CAP_MIB << 10)]);
    shell.arg(serve.get_program()).args(serve.get_args()).args(options).current_dir(site.path(""));
    shell.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // Each thread's stack counts towards the cap.
    shell.env("TOKIO_WORKER_THREADS", "4");
    World { server: site.launch(shell).unwrap(), site }
}

/// A request that is written by hand, since a client gives up on an answer that comes before the body has gone.
struct Connection(TcpStream);

impl Connection {
    fn to(world: &World) -> Connection {
        let stream = TcpStream::connect(world.server.url.strip_prefix("http://").unwrap()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Connection(stream)
    }

    fn posting(world: &World, path: &str, headers: &str, length: usize) -> Connection {
        let head =
            format!("POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}Content-Length: {length}\r\n\r\n");
        Connection::to(world).sending(head.as_bytes())
    }

    fn sending(mut self, bytes: &[u8]) -> Connection {
        self.0.write_all(bytes).ok();
        self
    }

    /// The head of the answer, in lower case.
    fn answer(&self) -> String {
        let lines = BufReader::new(&self.0).lines().map_while(Result::ok);
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n").to_lowercase()
    }

    fn status(&self) -> String {
        self.answer().split(' ').nth(1).unwrap_or("no answer").into()
    }
}

fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

fn upload(client: &Client, name: &str, content: &[u8]) -> goldlens_bench::Reply {
    let head =
        format!("--part\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n");
    let body = [head.as_bytes(), content, b"\r\n--part--\r\n"].concat();
    let client = client.with("content-type", "multipart/form-data; boundary=part");
    client.send("POST", "/api/v1/projects/p/import", &body).unwrap()
}

#[test]
fn what_is_too_large_or_too_deep_is_refused_within_the_memory_cap() {
    let world = capped(&[]);
    world.add_with_password("lead", "manager");
    let token = world.site.run(&["user", "token", "lead"]).unwrap();
    let (lead, as_script) = (Person::new(&world.server, token.trim()), bearer(token.trim()));
    let signed_in = sign_in(&world.stranger(), "lead", PASSWORD);
    let cookie = signed_in.header("set-cookie").split(';').next().unwrap();
    let as_browser = format!("Cookie: {cookie}\r\nSec-Fetch-Site: same-origin\r\nContent-Type: {FORM}\r\n");
    let post = |path: &str, headers: &str, body: &str| {
        Connection::posting(&world, path, headers, body.len()).sending(body.as_bytes()).status()
    };

    let (guideline, large) = (format!("{LAYER}/guideline"), "a".repeat(8 * MIB + 1));
    assert_eq!(post(&guideline, &as_script, &large), "413");
    // The page of runs also takes uploads, which may be far larger than a form.
    for page in ["/settings", "/runs"].map(|page| format!("{PAGES}{page}")) {
        assert_eq!(post(&page, &as_browser, &large), "413", "{page}");
    }
    assert_eq!(post(&format!("{PAGES}/settings"), &as_browser, &"a&".repeat(MIB)), "413");
    assert_eq!(post("/sign-in", &format!("Content-Type: {FORM}\r\n"), &"a".repeat(MIB)), "413");
    assert_eq!(Connection::posting(&world, "/api/v1/projects/p/import", &as_script, 5 << 30).status(), "413");
    assert_eq!(post(&guideline, &format!("X-Padding: {}\r\n", "a".repeat(256 << 10)), ""), "431");

    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    for (path, field) in [("/guideline", "help"), ("/guideline", "other"), ("/nil-clusters", "rows")] {
        for nested in [deep("[", "]"), deep("{\"a\":", "}")] {
            assert_eq!(
                post(&format!("{LAYER}{path}"), &as_script, &format!("{{\"{field}\":{nested}}}")),
                "422"
            );
        }
    }
    for markdown in [deep("> ", ""), deep("- ", ""), deep("*", "*"), "a".repeat(200_001)] {
        let reply = lead.post(&guideline, json!({ "text": markdown }));
        assert!([413, 422].contains(&reply.status), "{}: {}", &markdown[..8], reply.status);
    }
    let metadata = format!("{{\"text\":\"Rome\",\"meta\":{}}}", deep("{\"a\":", "}"));
    let turtle = format!("<urn:a> <urn:b> {} .", deep("[ <urn:b> ", "]"));
    let wrapped = (0..5)
        .fold(b"Rome".to_vec(), |inner, depth| zipped(if depth == 0 { "a.txt" } else { "a.zip" }, &inner));
    for (name, content, cause) in [
        ("deep.jsonl", metadata.into_bytes(), "deep.jsonl"),
        ("deep.ttl", turtle.into_bytes(), ""),
        ("wrapped.zip", wrapped, "deep"),
        ("expanding.zip", zipped("a.txt", &vec![b'a'; 80 * MIB]), "unpack"),
    ] {
        let reply = upload(&lead.0, name, &content);
        assert!(
            [413, 422].contains(&reply.status) && reply.text().contains(cause),
            "{name}: {}",
            reply.text()
        );
    }

    let browser = with_session(&world.stranger(), &signed_in);
    assert_eq!((browser.get(PAGES).unwrap().status, lead.get(LAYER).status), (200, 200));
}

#[test]
fn large_bodies_take_turns_while_ordinary_work_goes_on() {
    let world = capped(&[]);
    let token = world.site.add_member("p", "one", "annotator").unwrap();
    let (path, most) = (format!("{LAYER}/label-requests"), vec![b' '; 8 * MIB - 1]);

    // Held all at once, these would pass the cap. None sends its last byte until the others have been answered.
    let senders: Vec<Connection> = std::thread::scope(|scope| {
        let send = || Connection::posting(&world, &path, &bearer(&token), 8 * MIB).sending(&most);
        let sending: Vec<_> = (0..CAP_MIB / 8 + 4).map(|_| scope.spawn(send)).collect();
        sending.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    let waiting = Connection::posting(&world, &path, &bearer(&token), MIB).sending(&most[..MIB]).answer();
    assert!(waiting.starts_with("http/1.1 503") && waiting.contains("retry-after: 1"), "{waiting}");
    Person::new(&world.server, &token).work(&json!([]));

    let statuses: Vec<String> = senders.into_iter().map(|sender| sender.sending(b"x").status()).collect();
    assert_eq!(statuses.iter().filter(|status| *status == "422").count(), 4, "{statuses:?}");
    assert_eq!(
        Connection::posting(&world, &path, &bearer(&token), MIB).sending(&most[..MIB]).status(),
        "422"
    );
}

#[test]
fn a_slow_client_is_dropped_and_a_fast_one_is_held_back() {
    let world = capped(&["--idle-timeout", "1", "--rate-limit", "2"]);
    let token = world.site.add_member("p", "one", "annotator").unwrap();
    let mut headless = Connection::to(&world).sending(b"GET /healthz HTTP/1.1\r\nHost: 127.");
    let mut trickling =
        Connection::posting(&world, &format!("{LAYER}/label-requests"), &bearer(&token), 1000);
    for _ in 0..4 {
        std::thread::sleep(Duration::from_millis(300));
        trickling = trickling.sending(b" ");
    }
    assert_eq!(trickling.status(), "408");
    assert!(headless.0.read_to_end(&mut Vec::new()).is_ok(), "the connection is still open");

    let (one, two) = (Person::new(&world.server, &token), world.member("two", "annotator"));
    let refusal = (0..200).map(|_| one.get(LAYER)).find(|reply| reply.status != 200).unwrap();
    assert_eq!((refusal.status, refusal.header("retry-after")), (429, "1"));
    assert_eq!(refusal.json()["error"], "throttled");
    assert_eq!(two.get(LAYER).status, 200);

    let guess =
        |number: usize| Client::with_token(&world.server.url, &number.to_string()).get(LAYER).unwrap();
    assert!((0..200).any(|number| guess(number).status == 429), "an address has its own limit");
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(one.get(LAYER).status, 200);
}
