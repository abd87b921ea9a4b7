//! Who may enable and use a base, and that nothing is sent otherwise.

use super::*;

#[tokio::test]
async fn nothing_is_sent_until_an_administrator_and_a_manager_agree() {
    let (stand_in, world) = (StandIn::start(dbpedia), World::new().await);
    let manager = world.member("manager", Roles { manager: true, ..Roles::default() }).await;
    let (judge, [annotator]) = (world.judge().await, world.annotators().await);
    let sources =
        async || world.remote_sources_for(&annotator, &world.entities, Patience::Long).await.unwrap();
    let is_forbidden = |error: Option<Error>| matches!(error, Some(Error::Forbidden(_)));

    assert!(is_forbidden(world.add_remote_base(&manager, settings(Dbpedia, &stand_in)).await.err()));
    world.add_remote_base(&world.admin, settings(Dbpedia, &stand_in)).await.unwrap();
    let refusals = [
        world.remote_bases(&manager).await.err(),
        world.remote_base(&manager, "b").await.err(),
        world.try_remote_base(&manager, "b", RemoteTrialQuery::default()).await.err(),
        world.change_remote_base(&manager, "b", settings(Dbpedia, &stand_in)).await.err(),
        world.remove_remote_base(&manager, "b").await.err(),
        world.use_remote_base(&judge, PROJECT, "b", true).await.err(),
        world.remote_bases_of(&annotator, &world.entities).await.err(),
    ];
    assert_eq!(refusals.map(is_forbidden), [true; 7]);
    assert!(sources().await.is_empty());

    for _ in 0..2 {
        world.use_remote_base(&manager, PROJECT, "B", true).await.unwrap();
    }
    let uses = world.remote_bases_of(&judge, &world.entities).await.unwrap();
    assert_eq!(uses, [RemoteBaseUse { name: "b".into(), kind: Dbpedia, is_used: true }]);
    assert_eq!(world.remote_bases(&world.admin).await.unwrap()[0].projects, [PROJECT]);
    assert!(stand_in.heard().is_empty());

    // A job that has the source already sends nothing more either.
    let held = Base(sources().await.remove(0));
    assert_eq!(held.search("Oslo").await.unwrap(), ["Oslo"]);
    world.use_remote_base(&manager, PROJECT, "b", false).await.unwrap();
    assert!(reason(held.search("Rome").await).contains("switched off"));
    world.use_remote_base(&manager, PROJECT, "b", true).await.unwrap();
    world.remove_remote_base(&world.admin, "b").await.unwrap();
    assert!(reason(held.search("Rome").await).contains("switched off"));
    assert!(sources().await.is_empty() && stand_in.heard().len() == 1);
}

#[tokio::test]
async fn settings_are_checked() {
    let (stand_in, world) = (StandIn::start(wikidata), World::new().await);
    let good = settings(Wikidata, &stand_in);
    let changed = |change: fn(&mut RemoteBaseSettings)| {
        let mut settings = good.clone();
        change(&mut settings);
        settings
    };
    world.add_remote_base(&world.admin, changed(|base| base.name = "Taken".into())).await.unwrap();
    let refused = [
        (changed(|base| base.name = "taken".into()), "already"),
        (changed(|base| base.name = "a/b".into()), "letters, digits"),
        (changed(|base| base.contact.clear()), "requires a contact"),
        (changed(|base| base.contact = "the operator".into()), "one e-mail or web address"),
        (changed(|base| base.contact = "a@example.org\r\nX: y".into()), "one e-mail or web address"),
        (changed(|base| base.url = "no address".into()), "starts with http"),
        (changed(|base| base.url += "/{language}"), "Only Wikipedia"),
        (changed(|base| base.calls_per_minute = 0), "calls a minute"),
        (
            changed(|base| (base.kind, base.languages) = (Wikipedia, vec!["en".into(), "el".into()])),
            "one edition",
        ),
    ];
    for (settings, expected) in refused {
        let message = world.add_remote_base(&world.admin, settings).await.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn credentials_are_never_shown_or_sent_elsewhere() {
    let (stand_in, other) = (StandIn::start(|heard| says(400, &heard.head)), StandIn::start(dbpedia));
    let credentials = Some(ServiceCredentials { secret: "a-token".into(), ..Default::default() });
    let world = World::using(RemoteBaseSettings { credentials, ..settings(Dbpedia, &stand_in) }).await;
    let kept = world.change_remote_base(&world.admin, "b", settings(Dbpedia, &stand_in)).await.unwrap();
    let trial = world.try_remote_base(&world.admin, "b", RemoteTrialQuery::default()).await.unwrap();
    assert!(kept.has_credentials && stand_in.heard()[0].head.contains("Bearer a-token"));
    assert!(trial.reply.is_some() && !serde_json::to_string(&(kept, trial)).unwrap().contains("a-token"));
    let moved = world.change_remote_base(&world.admin, "b", settings(Dbpedia, &other)).await;
    assert!(moved.unwrap_err().to_string().contains("another host or port"));
}
