//! The formats, and how files and commands name them.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Text,
    Jsonl,
    Csv,
    Tsv,
    Nif,
    Iob2,
}

struct Names {
    name: &'static str,
    /// The first is the one that is written.
    extensions: &'static [&'static str],
    media_type: &'static str,
}

impl Format {
    pub const ALL: [Format; 6] =
        [Format::Text, Format::Jsonl, Format::Csv, Format::Tsv, Format::Nif, Format::Iob2];
    pub const WRITABLE: [Format; 5] = [Format::Jsonl, Format::Csv, Format::Tsv, Format::Nif, Format::Iob2];

    fn names(self) -> Names {
        let (name, extensions, media_type): (_, &[_], _) = match self {
            Format::Text => ("text", &["txt", "text", "md"], "text/plain; charset=utf-8"),
            Format::Jsonl => ("jsonl", &["jsonl", "ndjson", "json"], "application/x-ndjson"),
            Format::Csv => ("csv", &["csv", "psv"], "text/csv; charset=utf-8"),
            Format::Tsv => ("tsv", &["tsv", "tab"], "text/tab-separated-values; charset=utf-8"),
            Format::Nif => ("nif", &["ttl", "nif", "nt"], "text/turtle; charset=utf-8"),
            Format::Iob2 => (
                "iob2",
                &["iob2", "iob", "iob1", "bio", "bioes", "iobes", "bilou", "biluo", "bmes", "conll"],
                "text/plain; charset=utf-8",
            ),
        };
        Names { name, extensions, media_type }
    }

    pub fn name(self) -> &'static str {
        self.names().name
    }

    pub fn extension(self) -> &'static str {
        self.names().extensions[0]
    }

    pub fn media_type(self) -> &'static str {
        self.names().media_type
    }

    pub fn holds_many_layers(self) -> bool {
        self == Format::Jsonl
    }

    /// The format that the file's extension stands for.
    pub fn of_file(name: &str) -> Option<Format> {
        Format::of_extension(name.rsplit_once('.')?.1)
    }

    fn of_extension(extension: &str) -> Option<Format> {
        let extension = extension.to_ascii_lowercase();
        Format::ALL.into_iter().find(|format| format.names().extensions.contains(&extension.as_str()))
    }

    pub(crate) fn list(formats: &[Format]) -> String {
        formats.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Format {
    type Err = String;
    fn from_str(name: &str) -> Result<Format, String> {
        let named = Format::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        named.or_else(|| Format::of_extension(name)).ok_or_else(|| {
            format!("\"{name}\" is not a format; choose one of {}", Format::list(&Format::ALL))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
