//! Several sources, remote ones, NIL clusters and chains.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use goldlens_linker::kb::NewEntity;
use goldlens_linker::{Hit, Linker, Lookup, NameQuery, NilClusters, Part, Settings, Source, Unavailable};
use goldlens_model::{Annotation, Chain, Link};

use crate::{builder, id, linker, links, links_with, marked, names_of, opened};

/// Without a base, it is down.
struct Remote {
    base: Option<Arc<dyn Source>>,
    asked: AtomicUsize,
}

impl Remote {
    fn base(&self) -> Result<&Arc<dyn Source>, Unavailable> {
        self.asked.fetch_add(1, Ordering::Relaxed);
        self.base.as_ref().ok_or(Unavailable::Failed("down".into()))
    }
}

impl Source for Remote {
    fn name(&self) -> &str {
        "remote"
    }

    fn find(&self, query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
        self.base()?.find(query)
    }

    fn look_up(&self, id: &str, language: Option<&str>) -> Result<Lookup, Unavailable> {
        self.base()?.look_up(id, language)
    }

    fn is_remote(&self) -> bool {
        true
    }
}

fn oslo() -> Arc<dyn Source> {
    opened(builder(&[("Oslo", "LOC", "", 1, &[])]))
}

#[test]
fn sources_are_merged_by_same_as_and_redirects() {
    let first = builder(&[("Oslo", "LOC", "", 1, &[]), ("Bombay", "LOC", "", 1, &[])]);
    let mut second = builder(&[("Mumbai", "LOC", "", 1, &[])]);
    second.add_redirect(&id("Bombay"), &id("Mumbai")).unwrap();
    second
        .add_entity(NewEntity {
            id: "Q585",
            label: "Oslo",
            description: "capital of Norway",
            ..NewEntity::default()
        })
        .unwrap();
    second.add_name("Q585", "Christiania", 1, None).unwrap();
    second.add_same_as("Q585", &id("Oslo")).unwrap();
    let linker = Linker::new(vec![opened(first), opened(second)], Settings::default());
    let (document, spans) = marked("[Christiania], [Oslo] and [Bombay]");
    let ranked = linker.rank(&document, &spans, 5).value;
    let found: Vec<_> =
        ranked.iter().flatten().map(|found| (found.entity.id.clone(), &*found.entity.description)).collect();
    assert_eq!(
        found,
        [(id("Oslo"), "capital of Norway"), (id("Oslo"), "capital of Norway"), (id("Mumbai"), "")]
    );
}

#[test]
fn a_remote_source_is_asked_little_and_its_silence_is_not_nil() {
    let with = |base| {
        let remote = Arc::new(Remote { base, asked: AtomicUsize::new(0) });
        (Linker::new(vec![oslo(), remote.clone()], Settings::default()), move || {
            remote.asked.swap(0, Ordering::Relaxed)
        })
    };
    let (linker, asked) = with(Some(opened(builder(&[("Bergen", "LOC", "", 1, &[])]))));
    assert_eq!((links(&linker, "[Oslo] and [it]"), asked()), (vec!["Oslo".into(), "NIL".into()], 0));
    assert_eq!((links(&linker, "[Bergen], [Bergen]"), asked()), (vec!["Bergen".into(); 2], 1));
    let (document, spans) = marked("[Oslo], [Bergen], [Upper Vik] and [Vik]");
    linker.pick(&document, &spans, 3, "", 9);
    assert_eq!(asked(), 3);

    let (linker, asked) = with(None);
    let mut annotation = Annotation::of_spans(spans);
    let outcome = linker.link(&document, &mut annotation, &mut NilClusters::default());
    assert_eq!(names_of(&annotation), ["Oslo", "unlinked", "unlinked", "unlinked"]);
    assert_eq!((outcome.unavailable, asked()), (vec![(1, Unavailable::Failed("down".into()))], 1));
}

#[test]
fn unknown_entities_are_clustered_across_documents() {
    let (base, mut clusters) = (oslo(), NilClusters::default());
    clusters.know(&Link::parse("NIL:7").unwrap(), "Vik Rowing Club", "organization");
    let mut links = |text| links_with(&linker(&base, &[]), text, &mut clusters);
    assert_eq!(links("[Smith] is [John Smith|PER]."), ["NIL:John_Smith"; 2]);
    assert_eq!(
        links("[Mr John Smith|person] runs [John Smith|ORG]."),
        ["NIL:John_Smith", "NIL:John_Smith_ORG"]
    );
    assert_eq!(
        links("[Ann Smith|PER] came, and [Smith|PER] left [a hat]."),
        ["NIL:Ann_Smith", "NIL:Ann_Smith", "NIL"]
    );
    assert_eq!(links("The [Vik Rowing Club|ORG] is the [VRC|ORG]."), ["NIL:7"; 2]);
    assert_eq!(crate::links(&linker(&base, &[Part::NilClusters]), "[John Smith|PER]"), ["NIL"]);
    let strict = Linker::new(vec![base.clone()], Settings { nil_threshold: 1.0, ..Settings::default() });
    assert_eq!(crate::links(&strict, "[Oslo]"), ["NIL:Oslo"]);
}

#[test]
fn a_chain_gets_one_link_and_given_links_stay() {
    let (document, mut spans) = marked("[It] is [Oslo], and not [Oslo].");
    spans[2].link = Link::parse("NIL:other").ok();
    let mut annotation = Annotation::of_spans(spans);
    annotation.rename_spans(|at, _| at.to_string());
    annotation.chains.push(Chain { spans: vec!["0".into(), "1".into()] });
    linker(&oslo(), &[]).link(&document, &mut annotation, &mut NilClusters::default());
    assert_eq!(names_of(&annotation), ["Oslo", "Oslo", "NIL:other"]);
    assert_eq!(
        annotation.spans.iter().map(|span| span.confidence.is_some()).collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn parts_have_the_names_that_json_gives_them() {
    for part in Part::ALL {
        assert_eq!(serde_json::to_value(part).unwrap(), part.name());
    }
}
