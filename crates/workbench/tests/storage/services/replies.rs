use goldlens_lenses::Lens;
use goldlens_workbench::RunGranularity::{Document, Sentence};
use goldlens_workbench::ServiceProtocol::{LabelStudio, Nif, Spotlight};
use goldlens_workbench::*;
use serde_json::json;

use super::stand_in::{Heard, Said, StandIn, says};
use super::{by, settings, systems};
use crate::notation::{document, gold_document};
use crate::world::*;

type Script = fn(&Heard) -> Option<Said>;

const TEXT: &str = "🎉🎉 \"Oslo\" & co won. It rained.\r\nThen 𝒜 met Kim.";
const LINKED: &str = "Oslo|LOC|urn:kb:Oslo; Kim|PER|urn:kb:Kim";

#[tokio::test]
async fn every_protocol_gives_the_same_mentions_by_sentence_and_by_document() {
    let world = World::new().await;
    world.add_gold(&[gold_document("a", TEXT, OSLO), gold_document("b", "Nothing here.", "")]).await;
    world.add(&[document("c", "Oslo has no gold.")]).await;
    let in_utf16: Script = |heard| systems::nif_counting(heard, |before| before.encode_utf16().count());
    for (protocol, script, expected, openings) in [
        (Spotlight, systems::spotlight as Script, LINKED, 0),
        (Nif, systems::nif, LINKED, 0),
        (Nif, in_utf16, LINKED, 0),
        (LabelStudio, systems::label_studio, "Oslo|LOC; Kim|PER", 1),
    ] {
        let stand_in = StandIn::start(script);
        let parameters = [("confidence".into(), "0.35".into())].into();
        world.register(ServiceSettings { parameters, ..settings(protocol, &stand_in) }).await;
        for (granularity, calls) in [(Sentence, 4), (Document, 2)] {
            let before = stand_in.heard().len();
            let job = world.call(by(granularity)).await;
            assert_eq!((job.state, job.done, job.total), (JobState::Done, 2, 2), "{job:?}");
            assert_eq!(world.answers().await, [expected, ""], "{protocol:?} {granularity:?}");
            assert_eq!(stand_in.heard().len() - before, calls + openings);
        }
        let Heard { head, body, .. } = &stand_in.heard()[0];
        let wanted = match protocol {
            Spotlight => ["accept: application/json", "&confidence=0.35"],
            Nif => ["content-type: text/turtle;charset=UTF-8", "/private/path?confidence=0.35 "],
            LabelStudio => [r#"<Label value=\"EVENT\"/>"#, r#""extra_params":"{\"confidence\":0.35}""#],
            ServiceProtocol::Transformer => unreachable!("it is sent nothing"),
        };
        assert!(wanted.iter().all(|words| head.contains(words) || body.contains(words)), "{head}{body}");
        world.remove_service(&world.admin, "s").await.unwrap();
    }
}

#[tokio::test]
async fn for_linking_alone_the_spans_go_out_without_their_answers() {
    let (world, stand_in) = (World::new().await, StandIn::start(systems::nif));
    let gold = gold_document("a", "It rained. 🎉 Kim left Oslo for Rome.", "Oslo|LOC|urn:gold:1; Rome|LOC");
    world.add(&[document("before", "Oslo has no gold.")]).await;
    world.add_gold(&[gold]).await;
    world.register(settings(Nif, &stand_in)).await;

    world.call(ServiceCall { gold_spans: Some(Lens::Min), all: true, ..by(Sentence) }).await;

    assert_eq!(world.answers().await, ["Oslo|LOC|urn:kb:Oslo"]);
    let [Heard { body, .. }] = &stand_in.heard()[..] else { panic!("only one sentence has spans") };
    assert_eq!(body.matches("nif:anchorOf").count(), 2);
    assert!(!body.contains("urn:gold:1") && !body.contains("LOC"), "{body}");
    world.change_service(&world.admin, "s", settings(Spotlight, &stand_in)).await.unwrap();
    let call = ServiceCall { gold_spans: Some(Lens::Min), ..by(Sentence) };
    assert_refused(world.call_service(&world.admin, &world.entities, call).await, "Invalid", "Only a NIF");
}

fn changed(said: Option<Said>, from: &str, to: &str) -> Option<Said> {
    says(200, String::from_utf8_lossy(&said?.body).replace(from, to))
}

#[tokio::test]
async fn a_reply_that_is_no_answer_is_a_fault_that_says_why() {
    let world = World::new().await;
    let traceback: Script = |_| {
        let result = json!({ "traceback": "Traceback (most recent call last):\n  File \"model.py\"\nKeyError: 'text'\n" });
        says(500, json!({ "status": 500, "detail": "KeyError", "request": {}, "result": result }))
    };
    let cases: [(_, Script, _); 20] = [
        (
            Spotlight,
            |_| says(400, "No text was given\n\tat Annotate"),
            "400 Bad Request: \"No text was given\".",
        ),
        (Spotlight, |_| says(429, "<html>Slow down</html>"), "429 Too Many Requests."),
        (Spotlight, |_| says(200, "<html>Hello</html>"), "not JSON"),
        (Spotlight, |_| says(200, "{}"), "no @text"),
        (Spotlight, |heard| changed(systems::spotlight(heard), "capital", "city"), "from character 13 on"),
        (Spotlight, |heard| changed(systems::spotlight(heard), "\"0\"", "\"1\""), "\"Oslo\" is not at \"1\""),
        (Spotlight, |heard| changed(systems::spotlight(heard), "urn:kb", "javascript"), "not a link"),
        (Spotlight, |_| says(200, " ".repeat(33 << 20)), "larger than 32 MiB"),
        (Spotlight, |_| None, "did not answer within"),
        (Nif, |_| says(200, ""), "not a NIF document"),
        (Nif, |_| says(200, "<urn:a> <urn:b> <urn:c> ."), "not a NIF document"),
        (Nif, |_| says(200, "<html><body>Hello</body></html>"), "not a NIF document"),
        (Nif, |heard| changed(systems::nif(heard), "capital", "CAPITAL"), "another text"),
        (Nif, |heard| systems::nif_counting(heard, |_| 5), "\"Oslo\" is at 0, not 5"),
        (LabelStudio, traceback, "500 Internal Server Error: \"KeyError: 'text'\"."),
        (LabelStudio, |_| says(401, "Unauthorized"), "wants other credentials"),
        (LabelStudio, |_| says(200, "{}"), "no list of results"),
        (
            LabelStudio,
            |_| says(200, r#"{"results":[{"result":[]},{"result":[]}]}"#),
            "2 results for one task",
        ),
        (LabelStudio, |_| says(200, r#"{"results":[{"result":[{"type":"choices"}]}]}"#), "marks no part"),
        (
            LabelStudio,
            |heard| changed(systems::label_studio(heard), "Oslo", "Bern"),
            "\"Bern\" is not in the text",
        ),
    ];
    let mut wrong = Vec::new();
    for (protocol, script, words) in cases {
        let (stand_in, timeout_seconds) =
            (StandIn::start(script), if words.contains("within") { 1 } else { 60 });
        world.register(ServiceSettings { timeout_seconds, ..settings(protocol, &stand_in) }).await;
        let fault = world.trial().await.fault;
        wrong.extend((!fault.as_ref().is_some_and(|fault| fault.contains(words))).then_some((words, fault)));
        world.remove_service(&world.admin, "s").await.unwrap();
    }
    assert_eq!(wrong, []);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_https_needs_tls() {
    let (world, elsewhere) = (World::new().await, StandIn::start(systems::spotlight));
    let headers = format!("Location: {}\r\n", elsewhere.url);
    let moved =
        StandIn::start(move |_| Some(Said { status: 302, headers: headers.clone(), body: Vec::new() }));
    world.register(settings(Spotlight, &moved)).await;
    let trial = world.trial().await;
    assert!(
        trial.fault.unwrap().contains("does not follow") && trial.reply.unwrap().contains(&elsewhere.url)
    );

    let secure = ServiceSettings::new("s", Spotlight, &elsewhere.url.replace("http", "https"));
    world.change_service(&world.admin, "s", secure).await.unwrap();
    let trial = world.trial().await;
    assert!(trial.fault.as_ref().unwrap().starts_with("No secure connection"), "{trial:?}");
    assert!(trial.reply.unwrap().contains("corrupt message"));
    assert_eq!(elsewhere.heard().len(), 0);
}
