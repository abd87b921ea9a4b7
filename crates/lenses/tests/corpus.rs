//! Compares the lenses proposed from MIN alone with those published with In Media Res (Braşoveanu,
//! Weichselbraun and Nixon 2020). `GOLDLENS_CORPORA` names the folder that holds `in-media-res`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use goldlens_lenses::{FileLenses, Lens};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Range, Span};

/// A document's id, and the surface of a mention in it.
type Surfaces = BTreeSet<(String, String)>;

#[test]
fn general_partition_gets_nine_tenths_of_its_published_parts() {
    for (lens, published) in [(Lens::Max, 45), (Lens::Omax, 24)] {
        // Each of these two documents has a split mention that is spelt otherwise than in its text.
        let Some((found, wanted)) = compare("general", lens, &["50", "100"]) else { return };
        assert_eq!(wanted, published, "mentions that the published {lens} adds");
        assert!(found * 10 >= wanted * 9, "{lens} proposes only {found} of {wanted}");
    }
}

#[test]
fn report_held_out_partitions() {
    for partition in ["climate", "politics"] {
        for lens in [Lens::Max, Lens::Omax] {
            let Some((_, wanted)) = compare(partition, lens, &[]) else { return };
            assert!(wanted > 0, "the published {lens} of {partition} adds nothing to compare with");
        }
    }
}

/// How many of the surfaces that the published lens adds to MIN are proposed, and how many there are.
fn compare(partition: &str, lens: Lens, left_out: &[&str]) -> Option<(usize, usize)> {
    let min = read(partition, Lens::Min)?;
    let in_min = surfaces(&min);
    let added = |documents: &[Document]| -> Surfaces {
        let all = surfaces(documents);
        all.difference(&in_min).filter(|(id, _)| !left_out.contains(&id.as_str())).cloned().collect()
    };
    let mut lenses = FileLenses::default();
    min.iter().for_each(|document| lenses.learn(document));
    let mut viewed = min.clone();
    let proposals: usize = viewed.iter_mut().map(|document| lenses.apply(lens, document)).sum();
    let (wanted, proposed) = (added(&read(partition, lens)?), added(&viewed));
    let found = wanted.intersection(&proposed).count();
    let extra = proposed.len() - found;
    println!("{partition} {lens}: {found} of {} proposed, {extra} extra, {proposals} splits", wanted.len());
    wanted.difference(&proposed).for_each(|(id, surface)| println!("  missed in {id}: {surface}"));
    proposed.difference(&wanted).for_each(|(id, surface)| println!("  extra in {id}: {surface}"));
    Some((found, wanted.len()))
}

/// A document for each row, with the surface as its text, because many published offsets are wrong.
fn read(partition: &str, lens: Lens) -> Option<Vec<Document>> {
    let corpora = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?);
    let path = corpora.join(format!("in-media-res/lenses/{partition} - {lens}.tsv"));
    let table = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let rows = table.lines().skip(1).map(|line| line.split('\t').map(str::trim).collect::<Vec<_>>());
    let document = |row: Vec<&str>| {
        let [id, surface, label, _start, link] =
            std::array::from_fn(|at| row.get(at).copied().unwrap_or_default());
        let span = Span::new(Range::of(surface), label).linked(Link::parse(link).ok());
        let layer = DocumentLayer { annotation: Annotation::of_spans(vec![span]), covered: None };
        let layers = [("entities".into(), layer)].into();
        Document {
            id: id.into(),
            text: surface.into(),
            language: Some("en".into()),
            layers,
            ..Document::default()
        }
    };
    Some(rows.map(document).filter(|document| !document.text.is_empty()).collect())
}

fn surfaces(documents: &[Document]) -> Surfaces {
    let mut surfaces = Surfaces::new();
    for document in documents {
        let text = IndexedText::new(&document.text);
        for span in &document.layers["entities"].annotation.spans {
            surfaces.insert((document.id.clone(), text.slice(span.range()).expect("a valid span").into()));
        }
    }
    surfaces
}
