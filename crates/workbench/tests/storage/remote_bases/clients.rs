//! What each client makes of its base's replies.

use serde_json::json;

use super::*;

#[tokio::test]
async fn wikidata_is_searched_in_the_documents_language() {
    let stand_in = StandIn::start(wikidata);
    let world = World::using(settings(Wikidata, &stand_in)).await;
    let base = world.base(Patience::Long).await;
    assert_eq!(base.search("Oslo").await.unwrap(), ["Q585", "Q586?", "Q8"]);
    let exact = base.entities("Oslo", Matching::Exact, "en-GB").await.unwrap();
    let oslo = &exact[0];
    assert_eq!((exact.len(), stand_in.heard().len()), (2, 3));
    assert_eq!([&oslo.name, &oslo.description, &oslo.kind], ["Oslo", "capital of Norway", "city"]);
    assert_eq!((oslo.popularity, &oslo.same_as), (3, &vec![format!("{DBR}Oslo")]));
    assert!(!oslo.terms.is_empty());

    let greek = &base.entities("Όσλο", Matching::Exact, "el").await.unwrap()[0];
    assert_eq!(
        [&greek.name, &greek.kind, &greek.same_as[1]],
        ["Όσλο", "πόλη", "http://el.dbpedia.org/resource/Όσλο"]
    );
    assert_eq!(base.find("Christiania", Matching::Exact, "xx").await.unwrap(), ["Q585"]);
    assert!(base.find("Osl", Matching::Exact, "en").await.unwrap().is_empty());
    assert!(base.search("Nowhere").await.unwrap().is_empty());
}

#[tokio::test]
async fn wikidata_knows_merged_and_missing_items_and_articles() {
    let stand_in = StandIn::start(wikidata);
    let world = World::using(settings(Wikidata, &stand_in)).await;
    let ids = [
        ("Q585", "Q585"),
        ("Q7", "→ Q585"),
        ("Q6", "missing"),
        ("Q586", "Q586?"),
        ("Q999999", "missing"),
        ("Q2147483648", "missing"),
        ("wd:P31", "foreign"),
        ("wd:Q1|Q2", "foreign"),
        ("urn:other:1", "foreign"),
        ("https://en.wikipedia.org/wiki/Oslo", "Q585"),
        ("https://no.wikipedia.org/wiki/Oslo_by", "Q585"),
        ("https://xx.wikipedia.org/wiki/Oslo", "foreign"),
        ("dbr:Perhaps_a_redirect", "foreign"),
        ("Q585", "Q585"),
    ];
    let found = world.base(Patience::Long).await.look_up(&ids.map(|(id, _)| id)).await.unwrap();
    assert_eq!(found, ids.map(|(_, expected)| expected));
}

#[tokio::test]
async fn ids_go_in_batches_of_fifty_that_shrink_when_refused() {
    let stand_in = StandIn::start(|heard| match field(heard, "ids") {
        ids if ids.contains("Q2000") && ids.split('|').count() > 25 => says(414, ""),
        _ => wikidata(heard),
    });
    let world = World::using(settings(Wikidata, &stand_in)).await;
    let base = world.base(Patience::Long).await;
    for numbers in [1001..1121, 1101..1131, 2000..2050] {
        let ids: Vec<String> = numbers.map(|number| format!("Q{number}")).collect();
        assert_eq!(base.look_up(&ids).await.unwrap(), ids);
    }
    let sizes: Vec<usize> =
        stand_in.heard().iter().map(|heard| field(heard, "ids").split('|').count()).collect();
    assert_eq!(sizes, [50, 50, 20, 10, 50, 25, 25]);
}

#[tokio::test]
async fn wikipedia_finds_titles_redirects_and_unfinished_names() {
    let stand_in = StandIn::start(wikipedia);
    let languages = vec!["en".into(), "el".into()];
    let world = World::using(RemoteBaseSettings { languages, ..settings(Wikipedia, &stand_in) }).await;
    let base = world.base(Patience::Long).await;
    assert_eq!(base.search("Bush").await.unwrap(), ["Bush?", "George_W._Bush", "Bush_(band)"]);
    assert_eq!(base.find("Bush", Matching::Exact, "en").await.unwrap(), ["Bush?", "Bush_(band)"]);
    let united = base.entities("Man U", Matching::Exact, "en").await.unwrap();
    assert_eq!((united.len(), united[0].popularity), (1, 150));
    assert_eq!([&united[0].name, &united[0].description], ["Manchester United F.C.", "Football club"]);
    assert_eq!(united[0].same_as, [format!("{WD}Q18656")]);
    assert_eq!(base.search("Manchester Uni").await.unwrap(), ["Manchester_United_F.C."]);
    assert!(base.search("insource:/a|b/ -\"Bush\"").await.unwrap().is_empty());
    assert!(stand_in.heard().iter().any(|heard| field(heard, "srsearch") == "insource a b bush"));

    // Only a listed language becomes part of the address.
    assert_eq!(
        base.find("Bush", Matching::Exact, "el").await.unwrap()[0],
        "http://el.dbpedia.org/resource/Bush?"
    );
    assert!(stand_in.heard().last().unwrap().head.starts_with("GET /el/api?"));
    base.find("Bergen", Matching::Exact, "../de").await.unwrap();
    assert!(stand_in.heard().last().unwrap().head.starts_with("GET /en/api?"));
}

#[tokio::test]
async fn wikipedia_follows_redirects_but_not_into_a_section() {
    let stand_in = StandIn::start(wikipedia);
    let world = World::using(settings(Wikipedia, &stand_in)).await;
    let ids = [
        ("dbr:Man_Utd", "→ Manchester_United_F.C."),
        ("dbr:Robin_Goodridge", "Robin_Goodridge"),
        ("dbr:George__W._Bush", "→ George_W._Bush"),
        ("https://en.wikipedia.org/wiki/100%25_Love%3F", "100%_Love?"),
        ("dbr:Bush", "Bush?"),
        ("dbr:No_such_page", "missing"),
        ("dbr:Bush|Manchester", "missing"),
        ("dbr:Bush#History", "foreign"),
        ("https://de.wikipedia.org/wiki/Bush", "foreign"),
        ("Q585", "foreign"),
    ];
    let base = world.base(Patience::Long).await;
    assert_eq!(base.look_up(&ids.map(|(id, _)| id)).await.unwrap(), ids.map(|(_, expected)| expected));
    assert_eq!(stand_in.heard().len(), 1);

    let long: Vec<String> = (0..50).map(|number| format!("dbr:{number}{}", "Ω".repeat(100))).collect();
    assert_eq!(base.look_up(&long).await.unwrap(), ["missing"; 50]);
    assert!(stand_in.heard()[1].head.starts_with("POST /en/api "));
}

#[tokio::test]
async fn dbpedia_gives_plain_short_text_and_only_real_links() {
    let stand_in = StandIn::start(dbpedia);
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let base = world.base(Patience::Long).await;
    assert_eq!(base.look_up(&["dbr:Oslo"]).await.unwrap(), ["foreign"]);
    let found = base.entities("Oslo", Matching::Search, "en").await.unwrap();
    assert_eq!(found.len(), 1);
    assert_eq!([&found[0].name, &found[0].kind], ["Oslo", "City"]);
    assert_eq!((found[0].popularity, found[0].description.len()), (7000, 300));
    assert_eq!(base.find("Christiania", Matching::Exact, "en").await.unwrap(), ["Oslo"]);
    assert_eq!(base.look_up(&["dbr:Oslo", "dbr:Rome"]).await.unwrap(), ["Oslo", "foreign"]);
    for nothing in ["Nowhere", " ", "?!", &"a passage ".repeat(30)] {
        assert!(base.search(nothing).await.unwrap().is_empty());
    }
    assert_eq!(stand_in.heard().len(), 3);
}

#[tokio::test]
async fn a_reconciliation_services_manifest_makes_links_of_its_ids() {
    let view = json!({ "url": "https://places.example/{{id}}/about" });
    let manifests = [
        (
            json!({ "versions": ["0.2"], "name": "P", "identifierSpace": "urn:place:", "view": view, "batchSize": 1 }),
            "urn:place:1",
        ),
        (
            json!({ "name": "P", "identifierSpace": "https://places.example/ids", "view": view }),
            "https://places.example/1/about",
        ),
        (
            json!({ "name": "P", "view": { "url": "javascript:go({{id}})" } }),
            "has no identifierSpace or view.url",
        ),
        (json!({ "docs": [] }), "not that of this kind of base"),
    ];
    let world = World::new().await;
    for (manifest, expected) in manifests {
        let stand_in = StandIn::start(reconciliation(manifest));
        world.add_remote_base(&world.admin, settings(Reconciliation, &stand_in)).await.unwrap();
        let trial = world.try_remote_base(&world.admin, "b", RemoteTrialQuery::default()).await.unwrap();
        let said = trial.fault.unwrap_or_else(|| trial.entities[0].link.clone());
        assert!(said.contains(expected), "{said}");
        world.remove_remote_base(&world.admin, "b").await.unwrap();
    }
}

#[tokio::test]
async fn a_reconciliation_service_gets_its_type_and_credentials() {
    let service = reconciliation(json!({ "name": "P", "identifierSpace": "urn:place:" }));
    let stand_in = StandIn::start(move |heard| match heard.head.contains("Bearer a-token") {
        true => service(heard),
        false => says(401, "Who is there?"),
    });
    let typed = RemoteBaseSettings { entity_type: "P".into(), ..settings(Reconciliation, &stand_in) };
    let world = World::using(typed.clone()).await;
    assert!(reason(world.pick("Oslo").await).contains("other credentials"));

    let credentials = Some(ServiceCredentials { secret: "a-token".into(), ..Default::default() });
    world.change_remote_base(&world.admin, "b", RemoteBaseSettings { credentials, ..typed }).await.unwrap();
    let base = world.base(Patience::Long).await;
    assert!(reason(base.search("Huge").await).contains("413"));
    assert_eq!(base.search("Oslo").await.unwrap(), ["urn:place:1", "urn:place:2"]);
    assert_eq!(base.entities("Oslo", Matching::Exact, "en").await.unwrap()[0].kind, "Place");
    assert!(base.search("Nowhere").await.unwrap().is_empty());
    assert_eq!(stand_in.heard().len(), 5);
    assert!(field(&stand_in.heard()[4], "queries").contains(r#""type":"P""#));
}

#[tokio::test]
async fn replies_that_are_no_answers_are_failures() {
    let stand_in = StandIn::start(|heard| match heard.head.clone() + &heard.body {
        asked if asked.contains("html") => says(200, "<html>Sign in to the network</html>"),
        asked if asked.contains("other") => says(200, json!({ "name": "P", "other": [] })),
        asked if asked.contains("moved") => says(301, ""),
        asked if asked.contains("error") => api_error("readapidenied"),
        _ => says(200, json!({ "name": "P", "identifierSpace": "urn:place:" })),
    });
    let world = World::new().await;
    for kind in RemoteBaseKind::ALL {
        world.add_remote_base(&world.admin, settings(kind, &stand_in)).await.unwrap();
        let error = if kind.is_mediawiki() { "readapidenied: As the code says." } else { "kind of base" };
        for (words, expected) in
            [("html", "not JSON"), ("other", "kind of base"), ("moved", "redirect"), ("error", error)]
        {
            let query = RemoteTrialQuery { words: Some(words.into()), language: None };
            let fault = world.try_remote_base(&world.admin, "b", query).await.unwrap().fault.unwrap();
            assert!(fault.contains(expected), "{kind:?}, {words}: {fault}");
        }
        world.remove_remote_base(&world.admin, "b").await.unwrap();
    }
}

#[tokio::test]
async fn a_compressed_reply_is_unpacked_up_to_a_limit() {
    let gzip = |bytes: &[u8]| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut packer, bytes).unwrap();
        packer.finish().unwrap()
    };
    let stand_in = StandIn::start(move |heard| {
        let body = match field(heard, "query").as_str() {
            _ if !heard.head.contains("accept-encoding: gzip") => return says(406, ""),
            "huge" => gzip(&[b' '; 1 << 16]).repeat(513),
            "broken" => b"not packed at all".to_vec(),
            _ => gzip(&dbpedia(heard)?.body),
        };
        Some(Said { status: 200, headers: "Content-Encoding: gzip\r\n".into(), body })
    });
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let base = world.base(Patience::Long).await;
    assert_eq!(base.search("Oslo").await.unwrap(), ["Oslo"]);
    assert!(reason(base.search("huge").await).contains("larger than 32 MiB"));
    assert!(reason(base.search("broken").await).contains("cannot be decompressed"));
}
