//! Validating a delivery: the stages on files, and the job in a project.

mod integration;
mod learning;
mod project;
mod stages;

use goldlens_metrics::validation::{IssueStage, Report};
use goldlens_workbench::{ImportFile, ValidationFiles, ValidationOptions, validate_files};

/// Each file is its name and content. Those named `gold…`, `silver…` and `raw…` are not part of the delivery.
fn try_validate(files: &[(&str, &str)], options: &ValidationOptions) -> goldlens_workbench::Result<Report> {
    let mut given = ValidationFiles::default();
    for (name, content) in files {
        let part = match name {
            _ if name.starts_with("gold") => &mut given.gold,
            _ if name.starts_with("silver") => &mut given.silver,
            _ if name.starts_with("raw") => &mut given.texts,
            _ => &mut given.delivery,
        };
        part.push(ImportFile::InMemory { name: name.to_string(), bytes: content.as_bytes().into() });
    }
    validate_files(given, &[], options, &mut |_, _| Ok(()))
}

fn validate(files: &[(&str, &str)]) -> Report {
    try_validate(files, &ValidationOptions::default()).unwrap()
}

fn found(stage: &IssueStage) -> Vec<String> {
    stage.issues.iter().map(|issue| format!("{} at {}", issue.kind, issue.place)).collect()
}

/// Four sentences that differ from those of any other number.
fn sentences(document: usize) -> Vec<String> {
    let shapes =
        ["Oslo beat Rome in match #", "Yes", "Crowd # sang in Bern all night", "Nobody left stadium # early"];
    shapes.iter().map(|shape| format!("{} .", shape.replace('#', &document.to_string()))).collect()
}

/// Documents `d1` and so on, in which every word hangs from the first.
fn conllu(documents: usize) -> String {
    let mut file = String::new();
    for document in 1..=documents {
        file += &format!("# newdoc id = d{document}\n");
        for (number, sentence) in (1..).zip(sentences(document)) {
            file += &format!("# sent_id = d{document}-{number}\n# text = {sentence}\n");
            for (position, word) in (1..).zip(sentence.split(' ')) {
                let arc = if position == 1 { "0\troot" } else { "1\tdep" };
                file += &format!("{position}\t{word}\t{word}\tNOUN\t_\t_\t{arc}\t_\t_\n");
            }
            file += "\n";
        }
    }
    file
}

/// The same texts, with the cities marked.
fn iob(documents: usize, has_ids: bool) -> String {
    let mut file = String::new();
    for document in 1..=documents {
        file += &if has_ids { format!("# newdoc id = d{document}\n") } else { String::new() };
        for sentence in sentences(document) {
            let tag = |word| if ["Oslo", "Rome", "Bern"].contains(&word) { "B-LOC" } else { "O" };
            file.extend(sentence.split(' ').map(|word| format!("{word}\t{}\n", tag(word))));
            file += "\n";
        }
    }
    file
}

/// Without the sentences that hold these words.
fn without(file: &str, words: &str) -> String {
    assert!(file.contains(words));
    file.split_inclusive("\n\n").filter(|sentence| !sentence.contains(words)).collect()
}
