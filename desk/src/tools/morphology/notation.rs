//! A token's analysis as one line: `하/VV+았/EP+다/EF`, with a space between the words of a multiword token.

use std::ops::Range;

use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Segment, Span, tag_sets};

use super::hangul::{is_syllable, keys_of};

pub type Words = Vec<Vec<Segment>>;

pub struct Notation<'a> {
    pub tags: &'a [String],
    /// The token as it is written.
    pub surface: &'a str,
}

pub struct Reading {
    pub words: Result<Words, String>,
    /// The bytes that a completion replaces: the first tag that is not known, or else the last.
    pub tag: Option<Range<usize>>,
}

impl<'a> Notation<'a> {
    /// The tag that was meant, in any letter case and under a Korean input method.
    pub fn tag(&self, typed: &str) -> Option<&'a String> {
        let keys = keys_of(typed);
        let exact = self.tags.iter().find(|tag| *tag == typed);
        exact.or_else(|| self.tags.iter().find(|tag| tag.eq_ignore_ascii_case(&keys)))
    }

    /// The tag itself, then those that start so, then those whose meaning does. One supplied set goes first.
    pub fn completions(&self, typed: &str, prefers_universal: bool) -> Vec<&'a String> {
        let (keys, mut found) = (keys_of(typed), Vec::from_iter(self.tag(typed)));
        let starts = |name: &str| name.starts_with(typed) || name.to_ascii_uppercase().starts_with(&keys);
        for is_preferred in [true, false] {
            for by_meaning in [false, true] {
                for tag in self.tags {
                    let fits = match by_meaning {
                        true => {
                            keys.len() > 2 && tag_sets::describe(tag).unwrap_or("").split(' ').any(starts)
                        }
                        false => starts(tag),
                    };
                    if fits
                        && (is_universal(tag) == prefers_universal) == is_preferred
                        && !found.contains(&tag)
                    {
                        found.push(tag);
                    }
                }
            }
        }
        found
    }

    pub fn read(&self, line: &str) -> Reading {
        let (mut words, mut rest) = (vec![Vec::new()], line.trim_start());
        loop {
            let (form, tag_on) = self.form(rest);
            let is_bare = tag_on.is_none();
            let (form, tag_on) = tag_on.map_or((String::new(), rest), |tag_on| (form, tag_on));
            let (typed, start) = (run(tag_on), line.len() - tag_on.len());
            // Syllables with no slash before them are a form, even if their keys spell a tag.
            let is_form = is_bare && typed.chars().all(is_syllable);
            let at = (!is_form).then_some(start..start + typed.len());
            let Some(tag) = self.tag(typed).filter(|tag| !is_form || *tag == typed) else {
                let fault = match typed {
                    "" if is_bare => "A segment is missing. Type form/TAG, and join segments with +.".into(),
                    "" => "A tag must follow the slash.".into(),
                    _ if is_bare => format!("\"{typed}\" has no tag. Add a slash and its tag."),
                    _ => format!("\"{typed}\" is not a tag of this layer. Choose one from the list."),
                };
                return Reading { words: Err(fault), tag: at };
            };
            if let Some(word) = words.last_mut() {
                word.push(Segment { form, tag: tag.clone() });
            }
            let after = &tag_on[typed.len()..];
            rest = after.trim_start();
            match rest.strip_prefix('+') {
                _ if rest.is_empty() => return Reading { words: self.with_own_form(words), tag: at },
                Some(next) if rest.len() == after.len() || !next.starts_with('/') => rest = next.trim_start(),
                _ => words.push(Vec::new()),
            }
        }
    }

    /// The form that `text` starts with, and what follows its slash, if it has one.
    fn form<'t>(&self, text: &'t str) -> (String, Option<&'t str>) {
        let (mut form, mut letters) = (String::new(), text.chars());
        while let Some(mut letter) = letters.next() {
            let after = letters.as_str();
            let is_tag = |text| self.tag(run(text)).is_some();
            // A sign is part of a form only where the token has it there, so that a slip is never swallowed.
            let is_literal = || {
                form.is_empty() && after.starts_with('/')
                    || self.surface.to_lowercase().contains(&format!("{form}{letter}").to_lowercase())
            };
            match letter {
                '\\' if after.starts_with(is_sign) && !after.strip_prefix('/').is_some_and(is_tag) => {
                    letter = letters.next().unwrap_or(letter)
                }
                '/' if is_tag(after) || !is_literal() => return (form, Some(after)),
                _ if is_separator(letter) && !is_literal() => break,
                _ => {}
            }
            form.push(letter);
        }
        (form, None)
    }

    /// A bare tag takes what the other segments leave of the token.
    fn with_own_form(&self, mut words: Words) -> Result<Words, String> {
        let (mut left, mut after, mut bare) = (Some(self.surface), String::new(), None);
        for segment in words.iter_mut().flatten() {
            match (&bare, segment.form.is_empty()) {
                (None, true) => bare = Some(segment),
                (None, false) => left = left.and_then(|left| left.strip_prefix(segment.form.as_str())),
                (Some(_), true) => return Err("Only one tag can go without its form. Type form/TAG.".into()),
                (Some(_), false) => after += &segment.form,
            }
        }
        if let Some(bare) = bare {
            let left =
                left.and_then(|left| left.strip_suffix(after.as_str())).filter(|left| !left.is_empty());
            let fault = || format!("{} needs its form: the rest is not spelt as in the word.", bare.tag);
            bare.form = left.ok_or_else(fault)?.into();
        }
        Ok(words)
    }

    /// A line that reads as these spans' segments.
    pub fn write(&self, spans: &[Span]) -> String {
        let plain = line(spans, false);
        let is_clear = self.read(&plain).words.is_ok_and(|words| says(spans, &words));
        if is_clear { plain } else { line(spans, true) }
    }
}

pub fn says(spans: &[Span], words: &Words) -> bool {
    spans.len() == words.len() && spans.iter().zip(words).all(|(span, word)| span.segments(MORPHEMES) == word)
}

pub fn line(spans: &[Span], escapes: bool) -> String {
    let mut line = String::new();
    for span in spans {
        for (position, segment) in span.segments(MORPHEMES).iter().enumerate() {
            if !line.is_empty() {
                line.push(if position == 0 { ' ' } else { '+' });
            }
            for letter in segment.form.chars() {
                line += if escapes && is_sign(letter) { "\\" } else { "" };
                line.push(letter);
            }
            line = line + "/" + &segment.tag;
        }
    }
    line
}

pub fn is_universal(tag: &str) -> bool {
    tag_sets::has(tag_sets::UNIVERSAL, tag)
}

fn run(text: &str) -> &str {
    text.split(is_separator).next().unwrap_or_default()
}

fn is_separator(letter: char) -> bool {
    letter == '+' || letter.is_whitespace()
}

fn is_sign(letter: char) -> bool {
    is_separator(letter) || matches!(letter, '/' | '\\')
}
