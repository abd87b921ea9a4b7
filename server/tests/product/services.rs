#[path = "../../../crates/workbench/tests/storage/services/stand_in.rs"]
#[expect(dead_code, reason = "the storage tests use the rest")]
pub mod stand_in;

use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use self::stand_in::{Heard, Said, StandIn, says};
use crate::world::{LAYER, PASSWORD, Person, World, post_form, refusal, sign_in, with_session};

/// A Label Studio backend that takes each text's first four characters for a place.
fn backend(heard: &Heard) -> Option<Said> {
    let region = json!({ "type": "labels", "value": { "start": 0, "end": 4, "labels": ["LOC"] } });
    match heard.body.contains("Bad") {
        true => says(400, "No good"),
        false => says(200, json!({ "results": [{ "result": [region] }] })),
    }
}

#[test]
fn commands_register_try_and_call_a_service_without_a_server_or_a_proxy() {
    let (World { server, site }, service) =
        (World::with_texts(&["Oslo won", "Bad luck"]), StandIn::start(backend));
    drop(server);
    let add = ["service", "add", "ner", &service.url, "--protocol", "label-studio", "--secret-stdin"];
    let mut adding = site.command(&add).stdin(Stdio::piped()).spawn().unwrap();
    writeln!(adding.stdin.take().unwrap(), "a-token").unwrap();
    assert!(adding.wait().unwrap().success());
    assert_eq!(site.run(&["service", "list"]).unwrap(), format!("ner\tlabel-studio\t{}\t\n", service.url));

    let (proxy, mut trying) = (StandIn::start(|_| says(502, "")), site.command(&["service", "try", "ner"]));
    trying.env("ALL_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy");
    assert_eq!(String::from_utf8(trying.output().unwrap().stdout).unwrap(), "0\t4\tOslo\tLOC\t\n");
    assert!(proxy.heard().is_empty() && service.heard()[0].head.contains("Bearer a-token"));

    let said =
        refusal(&site, &["service", "call", "p", "ner", "--run", "first", "--by", "document", "--all"]);
    assert!(
        said.contains("d1: The service answered 400") && said.contains("answers for 1 document"),
        "{said}"
    );
    assert!(refusal(&site, &["service", "resume", "p", "first"]).contains("1 document failed"));
    assert_eq!([service.count("Oslo won"), service.count("Bad")], [1, 2]);
    site.run(&["service", "remove", "ner"]).unwrap();
    assert!(refusal(&site, &["service", "try", "ner"]).contains("No service"));
}

#[test]
fn a_managers_call_outlives_the_server_and_their_own_address_is_never_called() {
    let (mut world, has_hung) =
        (World::with_texts(&["Oslo one", "Rome two", "Bern three"]), AtomicBool::new(false));
    let service = StandIn::start(move |heard| {
        backend(heard).filter(|_| !heard.body.contains("two") || has_hung.swap(true, Ordering::SeqCst))
    });
    let add = ["service", "add", "ner", &service.url, "--protocol", "label-studio", "--calls-at-once", "1"];
    world.site.run(&add).unwrap();
    world.add_with_password("manager", "manager");
    let browser = with_session(&world.stranger(), &sign_in(&world.stranger(), "manager", PASSWORD));
    let (browser, unapproved) = (browser.with("origin", &world.server.url), StandIn::start(backend));

    let theirs = json!({ "name": "ner", "protocol": "nif", "url": unapproved.url });
    for (method, path) in
        [("POST", "/api/v1/services"), ("PUT", "/api/v1/services/ner"), ("GET", "/services")]
    {
        assert_eq!(browser.send(method, path, theirs.to_string().as_bytes()).unwrap().status, 403, "{path}");
    }
    let form = [
        ("do", "save"),
        ("name", "ner"),
        ("protocol", "nif"),
        ("url", &unapproved.url),
        ("time-out", "5"),
        ("calls", "1"),
    ];
    assert_eq!(["/services", "/services/ner"].map(|path| post_form(&browser, path, &form).status), [403; 2]);
    let mut call = json!({ "service": "ner", "by": "sentence", "all": true, "url": unapproved.url });
    assert_eq!(browser.post(&format!("{LAYER}/calls"), &call).unwrap().status, 422);

    call.as_object_mut().unwrap().remove("url");
    let job = browser.post(&format!("{LAYER}/calls"), &call).unwrap().ok().unwrap().json();
    let started = Instant::now();
    while service.count("two") == 0 && started.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(10));
    }
    world.server = world.site.start(&["serve"]).unwrap();
    let manager = Person::new(&world.server, world.site.run(&["user", "token", "manager"]).unwrap().trim());
    let job = manager.get(&format!("/api/v1/jobs/{}?wait=60", job["id"])).json();

    assert_eq!(job["result"]["call"], json!({ "run": "ner-by-sentence", "answered": 3, "failed": 0 }));
    assert_eq!(["Oslo one", "Rome two", "Bern three"].map(|text| service.count(text)), [1, 2, 1]);
    assert!(unapproved.heard().is_empty());
}
