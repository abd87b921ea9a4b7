use serde_json::json;

use crate::world::{LAYER, PASSWORD, World, installation, post_form, sign_in, with_session};

#[test]
fn the_first_administrator_comes_from_a_link_that_works_once() {
    let site = installation();
    let mut server = site.start(&["serve"]).unwrap();
    server.next_line().unwrap();
    let link = server.next_line().unwrap().trim().strip_prefix(&server.url).unwrap().to_owned();
    let browser = goldlens_bench::Client::new(&server.url);
    assert_eq!(browser.get("/healthz").unwrap().status, 200);

    let joined = post_form(&browser, &link, &[("name", "admin"), ("password", PASSWORD)]);
    assert_eq!(with_session(&browser, &joined).get("/api/v1/accounts").unwrap().json()[0]["admin"], true);
    assert_eq!(post_form(&browser, &link, &[("name", "second"), ("password", PASSWORD)]).status, 404);
}

#[test]
fn a_session_outlives_a_restart_and_ends_at_sign_out() {
    let mut world = World::with_texts(&["Oslo won"]);
    world.add_with_password("one", "annotator");
    let signed_in = sign_in(&world.stranger(), "One", PASSWORD);
    let cookie = signed_in.header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");

    world.server = world.site.start(&["serve"]).unwrap();
    let browser = with_session(&world.stranger(), &signed_in).with("origin", &world.server.url);
    assert_eq!(browser.get(LAYER).unwrap().status, 200);
    assert_eq!(browser.with("x-goldlens-user", "two").get(LAYER).unwrap().status, 401);
    post_form(&browser, "/sign-out", &[]);
    assert_eq!(browser.get(LAYER).unwrap().status, 401);
}

#[test]
fn guessing_passwords_is_throttled() {
    let world = World::with_texts(&["Oslo won"]);
    world.add_with_password("one", "annotator");
    for _ in 0..10 {
        assert_eq!(sign_in(&world.stranger(), "one", "a wrong password").status, 401);
    }
    let forged = world.stranger().with("x-forwarded-for", "127.0.0.2");
    assert_eq!(sign_in(&forged, "one", PASSWORD).status, 429);
}

#[test]
fn another_site_cannot_act_with_the_cookie() {
    let world = World::with_texts(&["Oslo won"]);
    world.add_with_password("one", "annotator");
    let browser = with_session(&world.stranger(), &sign_in(&world.stranger(), "one", PASSWORD));
    let next =
        |client: &goldlens_bench::Client| client.post(&format!("{LAYER}/next"), &json!(null)).unwrap().status;

    for origin in ["http://127.0.0.1:1", "https://other.example", "null"] {
        assert_eq!(next(&browser.with("origin", origin)), 403, "{origin}");
        assert_eq!(sign_in(&world.stranger().with("origin", origin), "one", PASSWORD).status, 403);
    }
    assert_eq!(next(&browser.with("sec-fetch-site", "cross-site")), 403);
    assert_eq!(next(&browser), 403);
    assert_eq!(next(&browser.with("origin", &world.server.url)), 200);
    let policy = browser.get("/").unwrap().header("content-security-policy").to_owned();
    assert!(policy.contains("default-src 'self'") && !policy.contains("unsafe-inline"), "{policy}");
}

#[test]
fn behind_a_proxy_sign_in_works_and_a_wrong_setting_is_named() {
    let mut world = World::serving(&["Oslo won"], &["serve", "--public-url", "https://Gold.example:443/"]);
    world.add_with_password("one", "annotator");
    let from = |world: &World, origin| sign_in(&world.stranger().with("origin", origin), "one", PASSWORD);

    assert!(from(&world, "https://gold.example").header("set-cookie").contains("Secure"));
    assert!(from(&world, "https://corpus.example").text().contains("--public-url is https://gold.example"));
    world.server = world.site.start(&["serve"]).unwrap();
    assert!(from(&world, "https://gold.example").text().contains("start it with --public-url"));
}
