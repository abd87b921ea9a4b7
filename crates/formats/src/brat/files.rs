//! Which files belong together.

use std::collections::HashSet;

use crate::source::Content;
use crate::{Format, Source};

pub fn is_configuration(source: &Source) -> bool {
    matches!(source.file_name(), "annotation.conf" | "visual.conf" | "tools.conf" | "kb_shortcuts.conf")
}

/// Adds the text that lies beside each `.ann` file, unless it or some other kind of file was named.
pub fn with_texts(mut sources: Vec<Source>) -> Vec<Source> {
    let format = |source: &Source| Format::of_file(source.file_name());
    if !sources.iter().all(|source| matches!(format(source), Some(Format::Brat | Format::Text))) {
        return sources;
    }
    let texts = sources.iter().filter(|source| format(source) == Some(Format::Text));
    let named: HashSet<&str> = texts.map(Source::stem).collect();
    let beside = |source: &Source| {
        let Content::Path(path) = &source.content else { return None };
        let is_alone = format(source) == Some(Format::Brat) && !named.contains(source.stem());
        let text = path.with_extension("txt");
        (is_alone && path.extension()?.eq_ignore_ascii_case("ann") && text.is_file())
            .then(|| Source::on_disk(format!("{}{}.txt", source.folder(), source.stem()), text))
    };
    let found: Vec<Source> = sources.iter().filter_map(beside).collect();
    sources.extend(found);
    sources
}

/// A `.txt` beside an `.ann` is a plain text, even if it looks like columns.
pub fn claim_texts(files: &mut [(Source, Option<Format>)]) {
    let place = |source: &Source| format!("{}{}", source.folder(), source.stem());
    let annotations = files.iter().filter(|(_, format)| *format == Some(Format::Brat));
    let annotated: HashSet<String> = annotations.map(|(source, _)| place(source)).collect();
    for (source, format) in files {
        if source.name.ends_with(".txt") && annotated.contains(&place(source)) {
            *format = Some(Format::Text);
        }
    }
}
