//! The linker as a run, as suggestions and as a web service.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use goldlens_linker::Part;
use goldlens_workbench::*;

use crate::knowledge::add_table;
use crate::notation::*;
use crate::services::stand_in::{StandIn, says};
use crate::world::*;

const CITIES: &str = "id,label,type\nurn:kb:Oslo,Oslo,city\nurn:kb:Rome,Rome,city\n";
const LINKED: &str = "Oslo|LOC|urn:kb:Oslo; Rome|LOC|urn:kb:Rome";

fn on(mentions: &str) -> LinkerOrder {
    LinkerOrder { run: Some("r".into()), mentions: mentions.parse().unwrap(), ..LinkerOrder::default() }
}

fn importing(kind: ImportAs) -> ImportOptions {
    ImportOptions { kind, ..ImportOptions::default() }
}

async fn ended(world: &World, job: Result<Job>) -> Job {
    world.await_job(&world.admin, job.unwrap().id, Duration::from_secs(60)).await.unwrap()
}

async fn link(world: &World, order: LinkerOrder) -> Job {
    ended(world, world.start_linker(&world.admin, &world.entities, order).await).await
}

fn report(job: &Job) -> &LinkerReport {
    let Some(JobResult::Linker(report)) = &job.result else { panic!("{job:?}") };
    report
}

/// For each document of the run, its mentions, or why it failed.
async fn answers(world: &World, run: &str) -> Vec<String> {
    let (mut reader, mut answers) =
        (world.read_run(&world.admin, &world.entities, run).await.unwrap(), Vec::new());
    while let Some(documents) = reader.next().await.unwrap() {
        answers.extend(
            documents.into_iter().map(|one| one.failure.unwrap_or_else(|| entity_marks(&one.document))),
        );
    }
    answers
}

/// What a new annotator is offered, by the unit's text.
async fn offered(world: &World, name: &str) -> BTreeMap<String, String> {
    let (person, mut offered) = (world.member(name, Roles::ANNOTATOR).await, BTreeMap::new());
    while let Some(task) = world.ask(&person, ANNOTATING).await {
        offered.insert(task.text.clone(), marks(&task.text, &task.suggestions.clone().unwrap_or_default()));
        world.send(&person, &task, "").await;
    }
    offered
}

fn request(text: &str, spans: &[(usize, usize)]) -> Vec<u8> {
    let context = format!("<http://example.org/request_1#char=0,{}>", text.chars().count());
    let mention = |(start, end): &(usize, usize)| {
        format!(
            "<http://example.org/request_1#char={start},{end}> a nif:Phrase ; nif:beginIndex {start} ; \
             nif:endIndex {end} ; nif:referenceContext {context} .\n"
        )
    };
    let prefix = "@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .";
    let mentions: String = spans.iter().map(mention).collect();
    format!("{prefix}\n{context} a nif:Context ; nif:isString {text:?} .\n{mentions}").into()
}

#[tokio::test]
async fn a_document_is_linked_with_the_others_gold_and_never_its_own() {
    let world = World::new().await;
    world
        .add_gold(&[
            gold_document("a", "Oslo beat Rome.", LINKED),
            gold_document("b", "Oslo lost.", "Oslo|LOC|urn:kb:Oslo"),
        ])
        .await;
    world.add(&[document("c", "Rome fell.")]).await;
    assert_eq!(report(&link(&world, on("gold")).await).answered, 2);
    let linked = answers(&world, "r").await;
    assert!(linked[0].starts_with("Oslo|LOC|urn:kb:Oslo; Rome|LOC|NIL"), "{linked:?}");
    assert_eq!(linked[1], "Oslo|LOC|urn:kb:Oslo");

    // Nor can the gold's mentions reach annotators by way of a second run.
    report(&link(&world, LinkerOrder { run: Some("again".into()), ..on("run:r") }).await);
    assert_eq!(answers(&world, "again").await, linked);
    for run in ["r", "again"] {
        let offering = world.suggest_run(&world.admin, &world.entities, run, BTreeMap::new()).await;
        assert_refused(offering, "Conflict", "gold");
    }
}

#[tokio::test]
async fn a_run_finds_mentions_in_the_layers_labels_and_records_how_it_was_made() {
    let labels = ["person", "place"].map(String::from).into();
    let world = World::with_project(NewProject { labels, ..NewProject::default() }).await;
    world.add(&documents("d", 300)).await;
    add_table(&world, "cities", CITIES).await;
    let all = LinkerOrder { all: true, ..LinkerOrder::default() };
    report(&link(&world, all.clone()).await);
    let job = link(&world, LinkerOrder { off: Some([Part::Cohesion].into()), ..all }).await;
    assert_eq!((job.done, report(&job).run.as_deref()), (300, Some("linker-no-cohesion")));
    assert_eq!(answers(&world, "linker").await, vec![LINKED.replace("LOC", "place"); 300]);

    let made = world.linker_runs(&world.judge().await, &world.entities).await.unwrap();
    assert_eq!((made.len(), made[1].order.parts_off()), (2, vec!["cohesion"]));
    assert_eq!(made[1].sources, ["cities"]);
    assert_eq!(made[1].run.source, "the linker, finding its own mentions, without cohesion");
}

#[tokio::test]
async fn suggested_mentions_are_linked_and_an_unknown_name_has_one_cluster() {
    let world = World::new().await;
    let suggested = [
        gold_document("a", "Zorbek Quill won.", "Zorbek Quill|PER|urn:kb:Wrong"),
        gold_document("b", "Vanta Holm lost.", "Vanta Holm|PER"),
        gold_document("c", "Ask Zorbek Quill.", "Zorbek Quill|PER"),
    ];
    world.try_add(&suggested, importing(ImportAs::Suggestions)).await.unwrap();
    world.add(&[document("d", "Nothing is suggested.")]).await;
    report(&link(&world, LinkerOrder { all: true, ..on("suggestions") }).await);
    let linked = answers(&world, "r").await;
    assert!(linked.len() == 3 && linked[0].contains("|NIL:") && linked[0] == linked[2], "{linked:?}");
    assert_ne!(linked[0].rsplit('|').next(), linked[1].rsplit('|').next());
}

#[tokio::test]
async fn suggestions_keep_imported_mentions_and_give_no_test_away() {
    let world = World::new().await;
    let change = LayerChange { withheld_percent: Some(0), test_percent: Some(50), ..LayerChange::default() };
    world.change(change).await;
    world.add(&(0..12).map(|n| document(&format!("d{n}"), "Oslo beat Rome.")).collect::<Vec<_>>()).await;
    let failed = link(&world, LinkerOrder::suggesting()).await;
    assert!(failed.message.as_deref().unwrap_or_default().contains("Add a knowledge base"), "{failed:?}");

    let imported = gold_document("s", "Kim left Oslo for Rome.", "Kim|PER; Oslo|ORG|urn:kb:Club; Rome|LOC");
    world.try_add(&[imported], importing(ImportAs::Suggestions)).await.unwrap();
    let test = gold_document("t", "Oslo met Zork.", "Oslo|ORG|urn:kb:Secret; Zork|PER|urn:kb:Zork");
    world.try_add(&[test], importing(ImportAs::Tests)).await.unwrap();
    world.add_gold(&[gold_document("g", "Rome is old.", "Rome|LOC|urn:kb:Rome")]).await;
    report(&link(&world, LinkerOrder::suggesting()).await);
    // The second time builds on the imported suggestions again, and not on the linker's own.
    add_table(&world, "cities", CITIES).await;
    assert_eq!(report(&link(&world, LinkerOrder::suggesting()).await).suggested_units, Some(14));

    let expected = [
        ("Oslo beat Rome.", LINKED),
        ("Kim left Oslo for Rome.", "Kim|PER; Oslo|ORG|urn:kb:Club; Rome|LOC|urn:kb:Rome"),
        ("Oslo met Zork.", "Oslo|LOC|urn:kb:Oslo"),
    ];
    assert_eq!(
        offered(&world, "first").await,
        expected.map(|(text, marks)| (text.into(), marks.into())).into()
    );
    assert_eq!(world.runs(&world.admin, &world.entities).await.unwrap(), []);
}

#[tokio::test]
async fn a_remote_base_that_is_down_fails_only_the_documents_that_need_it() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let flag = is_mended.clone();
    let stand_in =
        StandIn::start(
            move |_| if flag.load(SeqCst) { says(200, r#"{"docs":[]}"#) } else { says(400, "No") },
        );
    let world = World::new().await;
    let settings = RemoteBaseSettings::new("lookup", RemoteBaseKind::Dbpedia, &stand_in.url);
    world.add_remote_base(&world.admin, settings).await.unwrap();
    world.use_remote_base(&world.admin, PROJECT, "lookup", true).await.unwrap();
    world.add_gold(&[gold_document("a", "It rains.", ""), gold_document("b", "Ask Zork.", "Zork|PER")]).await;

    let job = link(&world, on("gold")).await;
    assert_eq!((report(&job).answered, report(&job).failed), (1, 1));
    assert!(answers(&world, "r").await[1].starts_with("lookup did not answer"));
    is_mended.store(true, SeqCst);
    let job = ended(&world, world.resume_call(&world.admin, &world.entities, "r").await).await;
    assert_eq!((report(&job).answered, report(&job).failed), (2, 0));
}

#[tokio::test]
async fn a_cancelled_run_goes_on_with_its_clusters() {
    let is_slow = Arc::new(AtomicBool::new(true));
    let flag = is_slow.clone();
    let stand_in = StandIn::start(move |heard| {
        while flag.load(SeqCst) && heard.head.to_lowercase().contains("vanta") {
            std::thread::sleep(Duration::from_millis(10));
        }
        // Longer than a step, so that the first document is stored by itself.
        std::thread::sleep(Duration::from_millis(300));
        says(200, r#"{"docs":[]}"#)
    });
    let world = World::new().await;
    let settings = RemoteBaseSettings::new("lookup", RemoteBaseKind::Dbpedia, &stand_in.url);
    world.add_remote_base(&world.admin, settings).await.unwrap();
    world.use_remote_base(&world.admin, PROJECT, "lookup", true).await.unwrap();
    let about = |id, name: &str| gold_document(id, &format!("Ask {name}."), &format!("{name}|PER"));
    world.add_gold(&[about("a", "Zorbek Quill"), about("b", "Vanta Holm"), about("c", "Quill")]).await;

    let job = world.start_linker(&world.admin, &world.entities, on("gold")).await.unwrap();
    assert_eq!(world.start_linker(&world.admin, &world.entities, on("gold")).await.unwrap().id, job.id);
    while world.job(&world.admin, job.id).await.is_ok_and(|job| job.is_under_way() && job.done == 0) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let job = ended(&world, world.cancel_job(&world.admin, job.id).await).await;
    assert_eq!((job.state, job.done), (JobState::Cancelled, 1));
    is_slow.store(false, SeqCst);
    report(&ended(&world, world.resume_call(&world.admin, &world.entities, "r").await).await);
    report(&link(&world, LinkerOrder { run: Some("unbroken".into()), ..on("gold") }).await);
    assert_eq!(answers(&world, "r").await, answers(&world, "unbroken").await);
}

#[tokio::test]
async fn orders_that_cannot_be_met_are_refused() {
    let world = World::with_units(1).await;
    for (order, kind, words) in [
        (on("gold"), "Conflict", "has gold"),
        (on("run:none"), "NotFound", "no run"),
        (on("run:r"), "Invalid", "in use"),
        (LinkerOrder { all: true, ..on("suggestions") }, "Conflict", "imported suggestions"),
        (LinkerOrder { set: Some("none".into()), ..on("find") }, "NotFound", "none"),
        (LinkerOrder { nil_threshold: Some(f64::NAN), ..on("find") }, "Invalid", "0 to 1"),
        (LinkerOrder { suggest: true, ..on("gold") }, "Invalid", "unfinished units"),
    ] {
        assert_refused(world.start_linker(&world.admin, &world.entities, order).await, kind, words);
    }
    let ([annotator], judge) = (world.annotators().await, world.judge().await);
    assert_refused(world.start_linker(&judge, &world.entities, on("find")).await, "Forbidden", "");
    assert_refused(world.linker_runs(&annotator, &world.entities).await, "Forbidden", "");
    assert_refused(
        world.link_nif(&annotator, &world.entities, request("Oslo", &[]), None).await,
        "Forbidden",
        "",
    );
}

#[tokio::test]
async fn the_web_service_finds_and_links_or_only_links() {
    let world = World::new().await;
    add_table(&world, "cities", CITIES).await;
    let (judge, text) = (world.judge().await, "🎉 Oslo beat\r\nRome and Zork.");
    let ask = async |body| world.link_nif(&judge, &world.entities, body, None).await;

    let found = ask(request(text, &[])).await.unwrap();
    for words in ["request_1#char=2,6>", "request_1#char=13,17>", "taIdentRef <urn:kb:Rome>", "label:LOC>"] {
        assert!(found.contains(words), "{words} in {found}");
    }
    assert_eq!(
        (found.matches("itsrdf:taConfidence").count(), found.contains("goldlens:document")),
        (2, false)
    );
    let given = ask(request(text, &[(2, 6), (22, 26)])).await.unwrap();
    for words in ["<urn:kb:Oslo>", "/notInWiki/Zork>"] {
        assert!(given.contains(words) && !given.contains("kb:Rome"), "{words} in {given}");
    }

    assert_refused(ask(Vec::new()).await, "Invalid", "no documents");
    assert_refused(ask(b"Oslo beat Rome.".into()).await, "Invalid", "line 1");
    assert_refused(ask(b"# \xff".into()).await, "Invalid", "UTF-8");
    assert_refused(ask(request("Oslo", &[(2, 9)])).await, "Invalid", "line 3");
    assert_refused(ask(request(&"a ".repeat(500_001), &[])).await, "TooLarge", "1000000");
}

#[tokio::test]
async fn the_linker_never_replaces_another_systems_run() {
    let world = World::with_units(1).await;
    let options = ImportOptions { run: Some("r".into()), ..importing(ImportAs::Run) };
    world.try_add(&[gold_document("d0", "Oslo beat Rome.", "Rome|ORG")], options).await.unwrap();
    let order = LinkerOrder { all: true, ..on("find") };
    assert_refused(
        world.start_linker(&world.admin, &world.entities, order).await,
        "Conflict",
        "another system",
    );
    assert_eq!(answers(&world, "r").await, ["Rome|ORG"]);
}
