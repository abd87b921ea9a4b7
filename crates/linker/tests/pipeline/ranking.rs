//! What decides between entities of one name.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use goldlens_linker::{Embedder, Part, Source};
use goldlens_model::Link;

use crate::{builder, id, linker, links, marked, needs, opened};

/// "Mercury" is linked most often to the planet.
fn mercuries() -> Arc<dyn Source> {
    let mut base = builder(&[
        ("Mercury (planet)", "planet", "orbits the sun", 9, &[]),
        ("Mercury (element)", "substance", "toxic liquid metal", 9, &[]),
        ("Freddie Mercury", "human", "", 9, &["Queen"]),
        ("Queen", "band", "", 9, &[]),
        ("Cadmium", "substance", "toxic metal", 9, &[]),
        ("Mercury", "disambiguation", "", 99, &[]),
    ]);
    for (title, uses) in [("Mercury (planet)", 4), ("Mercury (element)", 2), ("Freddie Mercury", 2)] {
        base.add_name(&id(title), "Mercury", uses, None).unwrap();
    }
    opened(base)
}

#[test]
fn each_part_of_the_ranking_can_decide() {
    let base = mercuries();
    needs(&base, &[Part::Prior], "See [Mercury].", "Mercury (planet)");
    needs(&base, &[Part::Type], "See [Mercury|PER].", "Freddie Mercury");
    needs(&base, &[Part::Topics], "A toxic metal, [Mercury].", "Mercury (element)");
    needs(&base, &[Part::Keyphrases], "[Cadmium] and [Mercury].", "Mercury (element)");
    // Related entities are keyphrases too.
    needs(&base, &[Part::Topics, Part::Cohesion], "[Queen] and [Mercury].", "Freddie Mercury");
    assert_eq!(
        links(&linker(&base, &[Part::Topics]), "[Queen] and [Mercury]."),
        ["Queen", "Freddie Mercury"]
    );
}

#[test]
fn embeddings_settle_doubts_and_may_fail() {
    let (base, embedded) = (mercuries(), Arc::new(AtomicUsize::new(0)));
    let count = embedded.clone();
    let embedder = Embedder::new(move |texts| {
        count.fetch_add(texts.len(), Ordering::Relaxed);
        let is_chemistry = |text: &str| text.contains("thermometer") || text.contains("liquid");
        Ok(texts
            .iter()
            .map(|text| if is_chemistry(text) { vec![1.0, 0.0] } else { vec![0.0, 1.0] })
            .collect())
    });
    let (text, with) =
        ("A thermometer holds [Mercury].", |off| linker(&base, off).with_embedder(Some(embedder.clone())));
    assert_eq!(links(&with(&[Part::Embeddings]), text), ["Mercury (planet)"]);
    let linker = with(&[]);
    assert_eq!(links(&linker, "Only [Cadmium]."), ["Cadmium"]);
    assert_eq!(embedded.load(Ordering::Relaxed), 0);
    assert_eq!(links(&linker, text), ["Mercury (element)"]);
    embedded.store(0, Ordering::Relaxed);
    links(&linker, text);
    assert_eq!(embedded.load(Ordering::Relaxed), 1, "the entities' vectors are kept");

    let (document, spans) = marked(text);
    let outcome =
        linker.with_embedder(Some(Embedder::new(|_| Err("no memory".into())))).rank(&document, &spans, 1);
    assert_eq!(
        (&*outcome.value[0][0].entity.name, outcome.embedding_failure.as_deref()),
        ("Mercury (planet)", Some("no memory"))
    );
}

#[test]
fn the_picker_ranks_searches_and_resolves() {
    let linker = linker(&mercuries(), &[]);
    let (document, mut spans) = marked("[They] had [Mercury].");
    spans[0].link = Link::parse(&id("Queen")).ok();
    spans[1].link = Link::parse(&id("Mercury (element)")).ok();
    let pick = |typed| -> Vec<String> {
        linker
            .pick(&document, &spans, 1, typed, 9)
            .value
            .iter()
            .map(|found| found.entity.name.clone())
            .collect()
    };
    assert_eq!(pick(""), ["Freddie Mercury", "Mercury (planet)", "Mercury (element)"]);
    for typed in ["cadm", "Cadmiun", "CÁDMIUM", "https://en.wikipedia.org/wiki/Cadmium", "dbr:Cadmium"] {
        assert_eq!(pick(typed), ["Cadmium"], "{typed}");
    }
    assert!(pick("dbr:Mercury").is_empty() && pick("dbr:Zinc").is_empty());
}
