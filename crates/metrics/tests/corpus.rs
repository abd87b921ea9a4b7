//! Published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

#[path = "corpus/consistency.rs"]
mod consistency;
#[path = "corpus/scorers.rs"]
mod scorers;

use std::fs::File;
use std::path::Path;

use goldlens_formats::{Format, ReadOptions, read};
use goldlens_metrics::agreement::{Agreement, Study, align};
use goldlens_model::{Document, Range, Style};

const WNUT_17: [&str; 3] = ["emerging.test.annotated", "submissions/arcada", "submissions/mic-cis.txt"];
const LABELS: [&str; 6] = ["corporation", "creative-work", "group", "location", "person", "product"];

/// `None` when there is no folder to read from.
fn measure(names: &[&str]) -> Option<Agreement> {
    let folder = Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join("ner-wnut17");
    let options = ReadOptions {
        format: Some(Format::Iob2),
        layer: "entities".into(),
        annotations: true,
        ..Default::default()
    };
    let load = |name: &&str| -> Vec<Document> {
        let records = read(name, File::open(folder.join(name)).expect(name), &options).unwrap();
        records.map(|record| record.unwrap().document).collect()
    };
    let files: Vec<_> = names.iter().map(load).collect();
    let mut study = Study::new(Style::Min, LABELS.map(String::from).into());
    for (position, key) in files[0].iter().enumerate() {
        let aligned = files.iter().map(|file| {
            let mut layer = file[position].layers["entities"].clone();
            align(key, &file[position], &mut layer).unwrap();
            layer
        });
        let layers: Vec<_> = aligned.collect();
        study.add(Range::of(&key.text), &key.tokens, &layers.iter().map(Some).collect::<Vec<_>>());
    }
    Some(study.finish(&names.iter().map(|name| name.to_string()).collect::<Vec<_>>()))
}

fn rounded(value: Option<f64>) -> String {
    format!("{:.4}", value.unwrap())
}

/// The values are those of scikit-learn, krippendorff 0.9.0 and seqeval 1.2.2.
#[test]
fn wnut_17_has_the_reference_values() {
    let Some(two) = measure(&WNUT_17[..2]) else { return };
    let figures = [two.cohen_kappa, two.measures.nominal_alpha, two.measures.exact_f1];
    assert_eq!(figures.map(|figure| rounded(figure.value)), ["0.4936", "0.4924", "0.3998"]);

    let three = measure(&WNUT_17).unwrap();
    assert_eq!(rounded(three.measures.nominal_alpha.value), "0.4890");
    assert_eq!(rounded(three.pairs[0].cohen_kappa.value), "0.4936");
    assert_eq!(rounded(three.pairs[1].exact_f1.value), "0.3706");
}
