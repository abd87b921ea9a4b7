//! HIPE TSV: a token a line, under named columns of tags and links, and comments that describe each document.
//!
//! `read` walks the lines, and `draft` builds one document.

mod draft;
mod read;

use crate::reader::{Records, by_lines};
use crate::{Fault, ReadOptions, Source};

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |_| Ok(read::Reader::new(options)))
}

pub fn recognises(head: &str) -> bool {
    head.split(['\n', '\r'])
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .is_some_and(is_header)
}

fn is_header(line: &str) -> bool {
    let Some((first, rest)) = line.split_once('\t') else { return false };
    let names_tags = |name: &str| name.trim().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("NE-"));
    first.trim().eq_ignore_ascii_case("TOKEN") && rest.split('\t').any(names_tags)
}
