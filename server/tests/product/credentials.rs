//! Listing and revoking sessions and tokens, by command and through the API.

use crate::world::{LAYER, PASSWORD, Person, World, refusal, sign_in, with_session};

#[test]
fn sessions_and_tokens_are_listed_and_revoked() {
    let world = World::with_texts(&["Oslo won"]);
    world.add_with_password("one", "annotator");
    let run = |arguments: &[&str]| world.site.run(arguments).unwrap();
    let browser = |agent| {
        let client = world.stranger().with("user-agent", agent).with("origin", &world.server.url);
        with_session(&client, &sign_in(&client, "one", PASSWORD))
    };
    let (first, second, third) =
        (browser("(X11; Linux) Firefox/130.0"), browser("curl/8.5"), browser("other"));
    let script = Person::new(&world.server, run(&["user", "token", "one", "--label", "nightly"]).trim());

    let sessions = first.get("/api/v1/accounts/one/sessions").unwrap().json();
    assert_eq!((&sessions[2]["current"], &sessions[1]["current"]), (&true.into(), &false.into()));
    let listed = run(&["user", "sessions", "one"]);
    assert!(listed.contains("\tFirefox on Linux\t127.0.0.1\t"), "{listed}");
    run(&["user", "revoke", "one", "--session", sessions[1]["id"].as_str().unwrap()]);
    let statuses = || [&first, &second, &third, &script.0].map(|client| client.get(LAYER).unwrap().status);
    assert_eq!(statuses(), [200, 401, 200, 200]);
    assert_eq!(first.send("DELETE", "/api/v1/accounts/one/sessions", b"").unwrap().status, 204);
    assert_eq!(statuses(), [200, 401, 401, 200]);

    assert!(run(&["user", "tokens", "one"]).starts_with("1\tnightly\t"));
    assert_eq!(world.member("two", "manager").get("/api/v1/accounts/one/tokens").status, 403);
    assert!(refusal(&world.site, &["user", "revoke", "one", "--token", "2"]).contains("no token 2"));
    run(&["user", "revoke", "one", "--all"]);
    assert_eq!(statuses(), [401; 4]);
}

#[test]
fn a_provider_that_is_set_up_wrongly_stops_the_start() {
    let site = crate::world::installation();
    let serving =
        |options: &[&str]| refusal(&site, &[&["serve", "--listen", "127.0.0.1:0"], options].concat());
    let local = ["--oidc-issuer", "http://127.0.0.1", "--oidc-client-id", "goldlens"];
    assert!(serving(&local[..2]).contains("--oidc-client-id"));
    assert!(serving(&[&local[..], &["--oidc-sign-up", "domain:"]].concat()).contains("domain:DOMAIN"));
    assert!(
        serving(&[&local[..], &["--oidc-client-secret-file", "absent"]].concat()).contains("cannot read")
    );
}
