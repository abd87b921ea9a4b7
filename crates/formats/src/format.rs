//! The formats, and how files and commands name them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Format {
    Text,
    Jsonl,
    Csv,
    Tsv,
    Xlsx,
    Nif,
    Brat,
    Iob2,
    Iob1,
    Bioes,
    Webanno,
    LabelStudio,
    Doccano,
    Prodigy,
    Tac,
    Neleval,
    Conllu,
    Up,
    Conll2012,
    Wsd,
    Semeval2015,
    Hipe,
    Elevant,
    Html,
    Docx,
}

struct Names {
    name: &'static str,
    title: &'static str,
    /// The first is the one that is written. Where formats share one, it stands for the earliest in `ALL`.
    extensions: &'static [&'static str],
    media_type: &'static str,
}

const PLAIN: &str = "text/plain; charset=utf-8";
const TABS: &str = "text/tab-separated-values; charset=utf-8";
const JSON_LINES: &str = "application/x-ndjson";
const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const WORD: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

impl Format {
    pub const ALL: [Format; 25] = {
        use Format::*;
        [
            Text,
            Jsonl,
            Csv,
            Tsv,
            Xlsx,
            Nif,
            Brat,
            Iob2,
            Iob1,
            Bioes,
            Webanno,
            LabelStudio,
            Doccano,
            Prodigy,
            Tac,
            Neleval,
            Conllu,
            Up,
            Conll2012,
            Wsd,
            Semeval2015,
            Hipe,
            Elevant,
            Html,
            Docx,
        ]
    };
    pub const WRITABLE: [Format; 20] = {
        use Format::*;
        [
            Jsonl,
            Csv,
            Tsv,
            Xlsx,
            Nif,
            Brat,
            Iob2,
            Iob1,
            Bioes,
            Webanno,
            LabelStudio,
            Doccano,
            Prodigy,
            Tac,
            Neleval,
            Conllu,
            Up,
            Conll2012,
            Wsd,
            Semeval2015,
        ]
    };

    fn names(self) -> Names {
        let (name, title, extensions, media_type): (_, _, &[_], _) = match self {
            Format::Text => ("text", "Plain text", &["txt", "text", "md"], PLAIN),
            Format::Jsonl => ("jsonl", "JSONL", &["jsonl", "ndjson", "json"], JSON_LINES),
            Format::Csv => ("csv", "CSV", &["csv", "psv"], "text/csv; charset=utf-8"),
            Format::Tsv => ("tsv", "TSV", &["tsv", "tab"], TABS),
            Format::Xlsx => ("xlsx", "Excel", &["xlsx", "xlsm"], WORKBOOK),
            Format::Nif => ("nif", "NIF", &["ttl", "nif", "nt"], "text/turtle; charset=utf-8"),
            Format::Brat => ("brat", "brat", &["ann"], PLAIN),
            Format::Iob2 => ("iob2", "IOB2", &["iob2", "iob", "bio", "conll"], PLAIN),
            Format::Iob1 => ("iob1", "IOB1", &["iob1"], PLAIN),
            Format::Bioes => ("bioes", "BIOES", &["bioes", "iobes", "bilou", "biluo", "bmes"], PLAIN),
            Format::Webanno => ("webanno", "WebAnno TSV 3", &["tsv", "tsv3"], TABS),
            Format::LabelStudio => ("label-studio", "Label Studio", &["json"], "application/json"),
            Format::Doccano => ("doccano", "doccano", &["jsonl"], JSON_LINES),
            Format::Prodigy => ("prodigy", "Prodigy", &["jsonl"], JSON_LINES),
            Format::Tac => ("tac", "TAC-KBP", &["xml"], "application/xml"),
            Format::Neleval => ("neleval", "neleval", &["tsv"], TABS),
            Format::Conllu => ("conllu", "CoNLL-U", &["conllu", "conllup"], PLAIN),
            Format::Up => ("up", "Universal Propositions", &["conllu"], PLAIN),
            Format::Conll2012 => ("conll2012", "CoNLL-2012", &["conll"], PLAIN),
            Format::Wsd => ("wsd", "WSD XML", &["xml"], "application/xml"),
            Format::Semeval2015 => ("semeval2015", "SemEval-2015 Task 13", &["xml"], "application/xml"),
            Format::Hipe => ("hipe", "HIPE", &["tsv"], TABS),
            Format::Elevant => ("elevant", "ELEVANT", &["jsonl"], JSON_LINES),
            Format::Html => ("html", "HTML", &["html", "htm", "xhtml"], "text/html; charset=utf-8"),
            Format::Docx => ("docx", "Word", &["docx"], WORD),
        };
        Names { name, title, extensions, media_type }
    }

    pub fn name(self) -> &'static str {
        self.names().name
    }

    /// What people call it.
    pub fn title(self) -> &'static str {
        self.names().title
    }

    /// Of a download, which is an archive where the format has several files.
    pub fn extension(self) -> &'static str {
        if self.has_many_files() { "zip" } else { self.member_extension() }
    }

    pub fn member_extension(self) -> &'static str {
        self.names().extensions[0]
    }

    pub fn media_type(self) -> &'static str {
        if self.has_many_files() { "application/zip" } else { self.names().media_type }
    }

    pub fn holds_many_layers(self) -> bool {
        use Format::*;
        matches!(self, Jsonl | Conllu | Up | Conll2012 | Wsd | Semeval2015)
    }

    pub fn has_many_files(self) -> bool {
        matches!(self, Format::Brat | Format::Webanno | Format::Tac | Format::Wsd | Format::Semeval2015)
    }

    /// Whether its annotations lie apart from their texts.
    pub fn is_standoff(self) -> bool {
        matches!(self, Format::Brat | Format::Tac | Format::Neleval)
    }

    /// The format that the file's extension stands for.
    pub fn of_file(name: &str) -> Option<Format> {
        Format::of_extension(name.rsplit_once('.')?.1)
    }

    fn of_extension(extension: &str) -> Option<Format> {
        let extension = extension.to_ascii_lowercase();
        Format::ALL.into_iter().find(|format| format.names().extensions.contains(&extension.as_str()))
    }

    pub fn list(formats: &[Format]) -> String {
        formats.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Format {
    type Err = String;
    fn from_str(name: &str) -> Result<Format, String> {
        let bare = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let wanted = bare(name);
        let is_named =
            |format: &Format| [format.name(), format.title()].into_iter().any(|known| bare(known) == wanted);
        let named =
            Format::ALL.into_iter().find(is_named).or((wanted == "webannotsv").then_some(Format::Webanno));
        named.or_else(|| Format::of_extension(name)).ok_or_else(|| {
            format!("\"{name}\" is not a format; choose one of {}", Format::list(&Format::ALL))
        })
    }
}

impl TryFrom<String> for Format {
    type Error = String;
    fn try_from(name: String) -> Result<Format, String> {
        name.parse()
    }
}

impl From<Format> for &'static str {
    fn from(format: Format) -> &'static str {
        format.name()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
