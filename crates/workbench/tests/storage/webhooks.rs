//! Webhooks, against receivers on 127.0.0.1.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use goldlens_workbench::*;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::concurrency::{break_off, until_broken_off};
use crate::notation::{file, gold_document, jsonl};
use crate::services::stand_in::{Heard, Said, StandIn, says};
use crate::world::{OSLO, PROJECT, World, as_gold, assert_refused};

const HOUR: Duration = Duration::from_secs(3600);

fn to(url: &str) -> NewWebhook {
    NewWebhook { project: PROJECT.into(), url: url.into(), events: None }
}

fn header<'a>(heard: &'a Heard, name: &str) -> &'a str {
    heard.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
}

fn bodies(receiver: &StandIn) -> Vec<Value> {
    receiver.heard().iter().map(|heard| serde_json::from_str(&heard.body).unwrap()).collect()
}

fn types(receiver: &StandIn) -> Vec<String> {
    bodies(receiver).iter().map(|body| body["type"].as_str().unwrap().into()).collect()
}

fn is_signed(heard: &Heard, secret: &str) -> bool {
    let key = STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    let signed = [header(heard, "webhook-id"), header(heard, "webhook-timestamp"), &heard.body].join(".");
    let mac = Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed).finalize();
    header(heard, "webhook-signature") == format!("v1,{}", STANDARD.encode(mac.into_bytes()))
}

impl World {
    async fn hook(&self, receiver: &StandIn) -> WebhookWithSecret {
        self.add_webhook(&self.admin, to(&receiver.url)).await.unwrap()
    }

    /// A manager decides the unit, or corrects its gold.
    async fn decide_unit(&self, unit: i64, marks: &str) {
        let task = self.take_unit(&self.admin, &self.entities, unit).await.unwrap();
        assert!(self.send(&self.admin, &task, marks).await.counted);
    }

    async fn make_release(&self, name: &str) {
        let new = NewRelease { name: name.into(), ..NewRelease::default() };
        self.create_release(&self.admin, PROJECT, new, |_, _| {}).await.unwrap();
    }

    /// Three people take every unit to gold.
    async fn finish_units(&self, count: usize) {
        let people: [Actor; 3] = self.annotators().await;
        for person in &people {
            for _ in 0..count {
                self.work(person, OSLO).await;
            }
        }
    }
}

#[tokio::test]
async fn events_arrive_signed_and_in_order_without_annotations_or_names() {
    let (world, receiver) = (World::with_units(1).await, StandIn::start(|_| says(204, "")));
    let only_releases =
        StandIn::start(|_| Some(Said { status: 200, headers: String::new(), body: vec![0xff] }));
    let secret = world.hook(&receiver).await.secret;
    let events = Some(vec![WebhookEvent::ReleaseMade]);
    world.add_webhook(&world.admin, NewWebhook { events, ..to(&only_releases.url) }).await.unwrap();
    let other = NewProject { name: "other".into(), ..NewProject::default() };
    world.create_project(&world.admin, other).await.unwrap();
    let elsewhere = NewWebhook { project: "other".into(), ..to(&only_releases.url) };
    world.add_webhook(&world.admin, elsewhere).await.unwrap();

    world.finish_units(1).await;
    world.make_release("v1").await;
    world.decide_unit(1, "Rome|LOC").await;
    world.add_gold(&["a", "b", "c"].map(|id| gold_document(id, "Oslo won.", OSLO))).await;
    let tests = ImportOptions { kind: ImportAs::Tests, ..ImportOptions::default() };
    world.try_add(&[gold_document("hidden", "Oslo beat Rome.", OSLO)], tests).await.unwrap();
    world.decide_unit(5, "Rome|LOC").await;
    for _ in 0..2 {
        world.send_due_webhooks().await.unwrap();
    }

    assert_eq!(types(&receiver), ["unit.gold", "release.made", "unit.gold", "gold.imported"]);
    let data: Vec<Value> = bodies(&receiver).iter().map(|body| body["data"].clone()).collect();
    let unit = json!({
        "project": "corpus", "layer": "entities", "document": "d0", "unit": 1, "decision": "confirmed",
        "path": "/api/v1/projects/corpus/layers/entities/units/1",
    });
    assert_eq!(data[0], unit);
    assert_eq!(
        data[1],
        json!({ "project": "corpus", "release": "v1", "path": "/api/v1/projects/corpus/releases/v1" })
    );
    assert_eq!((&data[2]["decision"], &data[3]["units"]), (&json!("corrected"), &json!(3)));
    assert!(receiver.heard().iter().all(|heard| is_signed(heard, &secret)));
    assert_eq!(types(&only_releases), ["release.made"]);
    assert!(world.webhooks(&world.admin).await.unwrap().iter().all(|webhook| webhook.waiting == 0));

    let late = StandIn::start(|_| says(200, ""));
    world.hook(&late).await;
    world.send_due_webhooks().await.unwrap();
    assert_eq!(late.heard().len(), 0, "a new webhook hears nothing of the past");
}

#[tokio::test]
async fn a_failing_receiver_is_tried_again_with_the_same_id_and_loses_nothing() {
    let (world, status) = (World::with_units(3).await, Arc::new(AtomicU16::new(500)));
    let answer = status.clone();
    let receiver = StandIn::start(move |_| says(answer.load(Relaxed), ""));
    let id = world.hook(&receiver).await.webhook.id;
    world.finish_units(3).await;
    for (wait, attempts) in [(0, 1), (0, 1), (6, 2)] {
        world.clock().advance(Duration::from_secs(wait));
        world.send_due_webhooks().await.unwrap();
        assert_eq!(receiver.heard().len(), attempts);
    }
    let heard = receiver.heard();
    assert_eq!(header(&heard[0], "webhook-id"), header(&heard[1], "webhook-id"));
    assert_ne!(header(&heard[0], "webhook-timestamp"), header(&heard[1], "webhook-timestamp"));

    world.database.texts("UPDATE webhook SET failures = 179 RETURNING url").await;
    for _ in 0..2 {
        world.clock().advance(2 * HOUR);
        world.send_due_webhooks().await.unwrap();
    }
    let webhook = world.webhook(&world.admin, id).await.unwrap();
    assert_eq!((webhook.paused, webhook.waiting, receiver.heard().len()), (true, 3, 3));

    let messages = world.webhook_messages(&world.admin, id).await.unwrap();
    assert_eq!((messages[0].attempts, messages[1].attempts), (3, 0));
    assert_refused(world.skip_webhook_message(&world.admin, id, &messages[1].id).await, "Conflict", "first");
    world.skip_webhook_message(&world.admin, id, &messages[0].id).await.unwrap();
    status.store(200, Relaxed);
    let secret = world.renew_webhook_secret(&world.admin, id).await.unwrap().secret;
    let resume = WebhookChange { paused: Some(false), ..WebhookChange::default() };
    world.change_webhook(&world.admin, id, resume).await.unwrap();

    // Two other servers take over at the same moment.
    let location = world.database.location();
    let servers = [Workbench::open(&location).await.unwrap(), Workbench::open(&location).await.unwrap()];
    tokio::try_join!(servers[0].send_due_webhooks(), servers[1].send_due_webhooks()).unwrap();
    let heard = receiver.heard().split_off(3);
    let ids: Vec<_> = heard.iter().map(|heard| header(heard, "webhook-id")).collect();
    assert_eq!(ids, [&messages[1].id, &messages[2].id]);
    assert!(is_signed(&heard[0], &secret));
    world.remove_webhook(&world.admin, id).await.unwrap();
    assert_eq!(world.database.count("webhook_message").await, 0);
}

#[tokio::test]
async fn an_import_that_is_cleared_away_is_not_announced_and_hides_no_later_decision() {
    let (world, receiver) = (World::with_units(1).await, StandIn::start(|_| says(200, "")));
    world.hook(&receiver).await;
    let gold = file("gold.jsonl", &jsonl(&["a", "b"].map(|id| gold_document(id, "Oslo won.", OSLO))));
    let progress = |report: &ImportReport| {
        if report.gold_units > 0 {
            break_off();
        }
    };
    until_broken_off(world.import(&world.admin, PROJECT, vec![gold], as_gold(), progress)).await;
    world.send_due_webhooks().await.unwrap();
    assert_eq!(world.database.count("webhook WHERE followed = 2").await, 1);
    world.clock().advance(HOUR);
    world.tend().await.unwrap();
    assert_eq!(world.database.count("decision").await, 0);

    world.finish_units(1).await;
    world.send_due_webhooks().await.unwrap();
    assert_eq!(types(&receiver), ["unit.gold"]);
}

#[tokio::test]
async fn a_silent_receiver_holds_up_no_other_and_is_handed_back_at_a_stop() {
    let world = World::with_units(1).await;
    // It answers only once the test is over, so that no thread is left waiting.
    let gate = Arc::new(tokio::sync::Mutex::new(()));
    let _closed = gate.clone().lock_owned().await;
    let silent = StandIn::start(move |_| {
        drop(gate.blocking_lock());
        says(200, "")
    });
    let prompt = StandIn::start(|_| says(200, ""));
    world.hook(&silent).await;
    world.hook(&prompt).await;
    world.finish_units(1).await;
    world.tend().await.unwrap();
    let both_called = async {
        while silent.heard().is_empty() || prompt.heard().is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(14), both_called).await.unwrap();
    world.hand_work_back().await;
    assert_eq!(world.database.count("webhook WHERE held_until = 0 AND failures = 0").await, 2);
    let webhooks = world.webhooks(&world.admin).await.unwrap();
    assert_eq!((webhooks[0].waiting, webhooks[1].waiting), (1, 0));
}

#[tokio::test]
async fn only_an_administrator_sets_one_up_and_no_redirect_is_followed() {
    let (world, target) = (World::new().await, StandIn::start(|_| says(200, "")));
    let headers = format!("Location: {}\r\n", target.url);
    let moved =
        StandIn::start(move |_| Some(Said { status: 307, headers: headers.clone(), body: Vec::new() }));
    let id = world.hook(&moved).await.webhook.id;
    let test = world.test_webhook(&world.admin, id).await.unwrap();
    assert!(test.outcome.unwrap().contains("redirect"));
    assert_eq!((test.state, target.heard().len()), (WebhookMessageState::Failed, 0));
    assert_eq!(world.webhook_messages(&world.admin, id).await.unwrap()[0].id, test.id);

    let manager = world.member("manager", Roles { manager: true, ..Roles::default() }).await;
    assert_refused(world.add_webhook(&manager, to(&target.url)).await, "Forbidden", "administrator");
    assert_refused(world.test_webhook(&manager, id).await, "Forbidden", "administrator");
    assert_refused(world.renew_webhook_secret(&manager, id).await, "Forbidden", "administrator");
    assert_refused(world.webhooks(&manager).await, "Forbidden", "administrator");
    assert_refused(world.add_webhook(&world.admin, to(&moved.url)).await, "Conflict", "already has");
    let with_user = target.url.replace("//", "//user:password@");
    for (url, words) in [("receiver", "http://"), (with_user.as_str(), "password")] {
        assert_refused(world.add_webhook(&world.admin, to(url)).await, "Invalid", words);
    }
    let silent = NewWebhook { events: Some(Vec::new()), ..to(&target.url) };
    assert_refused(world.add_webhook(&world.admin, silent).await, "Invalid", "event");
}
