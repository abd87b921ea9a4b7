//! Tells a file's format from its name and, since many formats share an extension, from how it starts.

use crate::input::Input;
use crate::{Fault, Format, ReadOptions, Source, hipe, iob, json, neleval, tac, webanno};

type Test = (Format, fn(&str) -> bool);

const IN_COLUMNS: [Test; 4] = [
    (Format::Webanno, webanno::recognises),
    (Format::Hipe, hipe::recognises),
    (Format::Tac, tac::recognises),
    (Format::Neleval, neleval::recognises),
];
/// What lies in a corpus's folder, and is not of the corpus.
const ABOUT: [&str; 6] = ["readme", "license", "licence", "changelog", "copying", "sha256sums"];

/// `None` for a file in a folder or an archive that is to be passed over.
pub fn recognise(source: &Source, options: &ReadOptions) -> Result<Option<Format>, Fault> {
    let by_name = Format::of_file(source.file_name());
    if (source.is_found && is_about_the_corpus(source.stem())) || crate::brat::is_configuration(source) {
        return Ok(None);
    }
    match options.format {
        // The texts lie beside such annotations, in formats of their own.
        Some(format) if format.is_standoff() && (source.is_found || by_name == Some(Format::Text)) => {}
        Some(format) => return Ok(Some(format)),
        // Exports keep their texts there, and a text may look like anything.
        None if source.is_found && by_name == Some(Format::Text) && source.folder().ends_with("/source/") => {
            return Ok(by_name);
        }
        None => {}
    }
    let head = source.head(options.encoding.as_deref())?;
    if let Err(refusal) = neleval::refuse_aida(&head) {
        return if source.is_found { Ok(None) } else { Err(refusal) };
    }
    // These come under many names, such as .conll, .v4_gold_conll, .key and .key.txt.
    if crate::conll2012::recognises(&head) {
        return Ok(Some(Format::Conll2012));
    } else if let Some(format) = crate::conllu::recognise(&head) {
        return Ok(Some(format));
    } else if let Some(format) = crate::wsd::recognise(source, &head) {
        return Ok(Some(format));
    }
    let passing = |tests: &[Test]| tests.iter().find(|(_, test)| test(&head)).map(|(format, _)| *format);
    let is_iob = || iob::is_recognised(&mut Input::new(source.seekable()?, options.encoding.as_deref())?);
    let opening = head.trim_start();
    let format = match by_name {
        Some(Format::Jsonl) => json::recognise(source, options),
        Some(Format::Text | Format::Tsv) => {
            passing(&IN_COLUMNS).or((is_iob() == Ok(true)).then_some(Format::Iob2)).or(by_name)
        }
        Some(Format::Tac) => by_name.filter(|_| tac::recognises(&head)),
        Some(format) => Some(format),
        None if source.file_name().ends_with(".conf") => None,
        None if json::is_opening(opening) => json::recognise(source, options),
        None if opening.starts_with("@prefix") => Some(Format::Nif),
        None => passing(&IN_COLUMNS).or((is_iob() == Ok(true)).then_some(Format::Iob2)),
    };
    if format.is_none() && !source.is_found {
        let formats = Format::list(&Format::ALL);
        return Err(Fault::fatal(
            None,
            format!("the extension names no known format; give --from with one of {formats}"),
        ));
    }
    Ok(format)
}

pub fn is_about_the_corpus(stem: &str) -> bool {
    stem.split(['-', '.'])
        .next()
        .is_some_and(|first| ABOUT.iter().any(|about| first.eq_ignore_ascii_case(about)))
}
