use goldlens_workbench::ServiceProtocol::Spotlight;
use goldlens_workbench::*;

use super::stand_in::{StandIn, says};
use super::{MANAGER, on_all, settings, systems};
use crate::notation::document;
use crate::world::*;

#[tokio::test]
async fn only_an_administrator_can_point_goldlens_at_an_address() {
    let (world, approved) = (World::with_units(1).await, StandIn::start(systems::spotlight));
    let (manager, judge) = (world.member("manager", MANAGER).await, world.judge().await);
    let unapproved = StandIn::start(systems::spotlight);
    world.register(settings(Spotlight, &approved)).await;

    let theirs = || settings(Spotlight, &unapproved);
    for person in [&manager, &judge] {
        assert_refused(world.add_service(person, theirs()).await, "Forbidden", "administrator");
        assert_refused(world.change_service(person, "s", theirs()).await, "Forbidden", "administrator");
        assert_refused(world.remove_service(person, "s").await, "Forbidden", "administrator");
        assert_refused(
            world.try_service(person, "s", TrialText::default()).await,
            "Forbidden",
            "administrator",
        );
        assert_refused(world.services(person).await, "Forbidden", "administrator");
    }
    let by_address = ServiceCall { service: unapproved.url.clone(), ..on_all() };
    assert_refused(world.call_service(&manager, &world.entities, by_address).await, "NotFound", "No service");
    let by_language = ServiceCall { language: Some(format!("en/../{}", unapproved.url)), ..on_all() };
    assert_refused(world.call_service(&manager, &world.entities, by_language).await, "Invalid", "language");
    assert_refused(world.call_service(&judge, &world.entities, on_all()).await, "Forbidden", "manager");
    assert_refused(world.offered_services(&judge, &world.entities).await, "Forbidden", "manager");

    let offered = world.offered_services(&manager, &world.entities).await.unwrap();
    assert_eq!(
        serde_json::to_string(&offered).unwrap(),
        r#"[{"name":"s","protocol":"spotlight","languages":[]}]"#
    );
    assert_eq!((approved.heard().len(), unapproved.heard().len()), (0, 0));
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused() {
    let (world, stand_in) = (World::new().await, StandIn::start(systems::spotlight));
    let good = || settings(Spotlight, &stand_in);
    let at = |url: String| ServiceSettings { url, ..good() };
    let with = |name: &str, value: &str| ServiceSettings {
        parameters: [(name.into(), value.into())].into(),
        ..good()
    };
    let keyed = |header: &str, secret: &str| ServiceSettings {
        credentials: Some(ServiceCredentials {
            user: None,
            header: Some(header.into()),
            secret: secret.into(),
        }),
        ..good()
    };
    for (settings, words) in [
        (at(stand_in.url.replace("http", "ftp")), "starts with http"),
        (at(stand_in.url.replace("http://", "")), "starts with http"),
        (at(stand_in.url.replace("//", "//user:password@")), "as credentials"),
        (at(format!("{}/{{language}}", stand_in.url)), "list the languages"),
        (at(format!("{}/{{lang}}", stand_in.url)), "in braces"),
        (with("confidence", "50"), "from 0 to 1"),
        (with("url", "x"), "cannot be parameters"),
        (keyed("Host", "x"), "header's name"),
        (keyed("X-Key", "two\nlines"), "one line"),
        (ServiceSettings { name: "..".into(), ..good() }, "name has"),
        (ServiceSettings { timeout_seconds: 0, ..good() }, "1 to 600"),
        (ServiceSettings { calls_at_once: 17, ..good() }, "1 to 16"),
    ] {
        assert_refused(world.add_service(&world.admin, settings).await, "Invalid", words);
    }
    world.register(good()).await;
    assert_refused(world.add_service(&world.admin, good()).await, "Conflict", "already");
    world.remove_service(&world.admin, "s").await.unwrap();
    world.register(good()).await;
}

#[tokio::test]
async fn credentials_are_sent_but_never_shown_and_do_not_follow_a_new_address() {
    let world = World::with_units(1).await;
    let echo = StandIn::start(|heard| says(400, heard.head.replace("\r\n", " ") + " open sesame"));
    let credentials =
        ServiceCredentials { user: Some("Aladdin".into()), header: None, secret: "open sesame".into() };
    world.register(ServiceSettings { credentials: Some(credentials), ..settings(Spotlight, &echo) }).await;
    let slower = ServiceSettings { timeout_seconds: 90, ..settings(Spotlight, &echo) };
    let changed = world.change_service(&world.admin, "s", slower).await.unwrap();

    let (trial, job) = (world.trial().await, world.call(on_all()).await);
    assert!(echo.heard().iter().all(|heard| heard.head.contains("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==")));
    let for_managers = format!("{job:?} {:?}", world.answers().await);
    let for_anyone = format!("{for_managers} {changed:?} {trial:?} {:?}", world.services(&world.admin).await);
    assert!(changed.has_credentials && for_managers.contains("POST [hidden] HTTP"), "{for_managers}");
    assert!(!for_anyone.contains("sesame") && !for_anyone.contains("QWxh"), "{for_anyone}");
    assert!(!for_managers.contains("127.0.0.1") && !for_managers.contains("private"), "{for_managers}");

    let other = StandIn::start(systems::spotlight);
    let moved = settings(Spotlight, &other);
    assert_refused(world.change_service(&world.admin, "s", moved.clone()).await, "Invalid", "another host");
    world
        .change_service(&world.admin, "s", ServiceSettings { remove_credentials: true, ..moved })
        .await
        .unwrap();
    assert_eq!(world.trial().await.fault, None);
    assert!(!other.heard()[0].head.contains("Basic"));
}

#[tokio::test]
async fn each_language_goes_to_its_own_address_and_no_other_goes_anywhere() {
    let (world, shared, own) =
        (World::new().await, StandIn::start(systems::spotlight), StandIn::start(systems::spotlight));
    let languages = [Some("en-GB"), Some("de"), Some("api"), None];
    let texts = (0..).zip(languages).map(|(number, language)| goldlens_model::Document {
        language: language.map(String::from),
        ..document(&format!("d{number}"), "Oslo")
    });
    world.add(&texts.collect::<Vec<_>>()).await;
    let settings = ServiceSettings {
        languages: vec!["en".into(), "es".into()],
        language_urls: [("de".into(), own.url.clone())].into(),
        calls_at_once: 1,
        ..ServiceSettings::new("s", Spotlight, &format!("{}/{{language}}/annotate", shared.url))
    };
    world.register(settings).await;

    world.call(on_all()).await;
    let answers = world.answers().await;
    assert_eq!(answers[..2], ["Oslo|LOC|urn:kb:Oslo"; 2]);
    assert_eq!(answers[2], "The service takes de, en, es, and the text is in api.");
    assert!(answers[3].starts_with("The text names no language"));
    world.call(ServiceCall { language: Some("es".into()), ..on_all() }).await;
    let paths: Vec<String> =
        shared.heard().iter().map(|heard| heard.head.split(' ').nth(1).unwrap().into()).collect();
    assert_eq!((paths.join(" ").as_str(), own.heard().len()), ("/en/annotate /en/annotate /es/annotate", 2));
}
