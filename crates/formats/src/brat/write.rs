//! Writes a text and its annotations for each document, and at the end the configuration that they need.

use std::collections::HashMap;
use std::io::{self, Write};

use goldlens_model::{Annotation, Document, Feature, IndexedText, Offset, Range, Span};

use super::configuration::Configuration;
use super::names::{escaped, reference_to};
use super::words::{join_lines, stretches};
use super::{CHAIN, NOTE, SET, is_line_break};
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

#[derive(Default)]
pub struct Standoff {
    configuration: Configuration,
}

impl Encoder for Standoff {
    fn holds(&self) -> Holds {
        Holds {
            links: true,
            other_links: true,
            arcs: true,
            chains: true,
            features: true,
            fragments: true,
            ..Holds::MENTIONS
        }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let stem = out.stem_for(&document.id);
        let starts_with_mark = document.text.starts_with('\u{feff}');
        out.losses.add(
            "cannot tell a text's first character from a byte order mark",
            usize::from(starts_with_mark),
        );
        out.file(format!("{stem}.txt"), document.text.clone().into_bytes());
        if let Some(layer) = document.layers.values().next() {
            let file =
                self.annotations(&IndexedText::new(&document.text), &layer.annotation, &mut out.losses)?;
            out.file(format!("{stem}.ann"), file);
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Output) -> io::Result<()> {
        self.configuration.write(out);
        Ok(())
    }
}

impl Standoff {
    fn annotations(
        &mut self,
        text: &IndexedText,
        annotation: &Annotation,
        losses: &mut Losses,
    ) -> io::Result<Vec<u8>> {
        let (mut file, mut numbers, mut last) = (Vec::new(), HashMap::new(), 0);
        for (span, number) in annotation.spans.iter().zip(1..) {
            numbers.extend(span.id.as_deref().map(|id| (id, number)));
            let ranges = on_single_lines(text, span, losses);
            let offsets: Vec<String> =
                ranges.iter().map(|range| format!("{} {}", range.start, range.end)).collect();
            let words: Vec<&str> = ranges.iter().filter_map(|range| text.slice(*range)).collect();
            let label = self.configuration.entity(&span.label);
            writeln!(file, "T{number}\t{label} {}\t{}", offsets.join(";"), words.join(" "))?;
            for link in span.link.iter().chain(&span.other_links) {
                let reference = reference_to(link);
                self.configuration.reference(&reference);
                last += 1;
                writeln!(file, "N{last}\tReference T{number} {reference}\t{}", link.short_name())?;
            }
            for (name, feature) in &span.features {
                let Feature::Text(value) = feature else {
                    losses.add("cannot hold a feature that is a list of segments", 1);
                    continue;
                };
                last += 1;
                if name == NOTE.0
                    && !value.is_empty()
                    && value.trim() == value
                    && !value.contains(is_line_break)
                {
                    writeln!(file, "#{last}\t{} T{number}\t{value}", NOTE.1)?;
                    continue;
                }
                self.configuration.attribute(name, value);
                let value = if value == SET { String::new() } else { format!(" {}", escaped(value)) };
                writeln!(file, "A{last}\t{} T{number}{value}", escaped(name))?;
            }
        }
        for (arc, number) in annotation.arcs.iter().zip(1..) {
            match numbers.get(arc.from.as_str()).zip(numbers.get(arc.to.as_str())) {
                Some((from, to)) => writeln!(
                    file,
                    "R{number}\t{} Arg1:T{from} Arg2:T{to}",
                    self.configuration.relation(&arc.label)
                )?,
                None => losses.add("cannot hold an arc with an end that is no span", 1),
            }
        }
        for chain in &annotation.chains {
            let members = chain.spans.iter().filter_map(|id| numbers.get(id.as_str()));
            let members: String = members.map(|number| format!(" T{number}")).collect();
            if !members.is_empty() {
                self.configuration.has_chains = true;
                writeln!(file, "*\t{CHAIN}{members}")?;
            }
        }
        Ok(file)
    }
}

/// The span's fragments as brat wants them, with none running over a line break.
fn on_single_lines(text: &IndexedText, span: &Span, losses: &mut Losses) -> Vec<Range> {
    let mut ranges = Vec::new();
    for stretch in stretches(span) {
        let mut start = stretch.start;
        for words in text.slice(stretch).unwrap_or_default().split(is_line_break) {
            let range = Range::of(words).shifted(start);
            ranges.extend(Some(range).filter(|range| !range.is_empty()));
            start = range.end + Offset(1);
        }
    }
    if ranges.is_empty() {
        ranges.push((span.start, span.start).into());
    }
    if ranges != [span.range()] {
        let mut read =
            Span { fragments: ranges.clone(), ..Span::new(ranges[0].union(ranges[ranges.len() - 1]), "") };
        join_lines(text, &mut read);
        let is_changed = !stretches(&read).eq(stretches(span));
        losses.add(
            "cannot hold a line break at the edge of a mention or of its fragments",
            usize::from(is_changed),
        );
    }
    ranges
}
