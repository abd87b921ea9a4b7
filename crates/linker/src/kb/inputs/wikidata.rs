//! Wikidata's entities as JSON: in one array, one to a line, or as the site gives them one at a time.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead};
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use goldlens_model::counted;

use super::packed::Packed;
use super::{File, Intake, unreadable};
use crate::kb::building::{About, Builder, Fact, Standing, Tie};
use crate::kb::{ids, invalid};

const ENTITY_BYTES: usize = 64 << 20;
const DISAMBIGUATION_PAGES: [u64; 2] = [4_167_410, 22_808_320];
/// Categories, templates and modules, which no text mentions.
const INTERNAL_PAGES: [u64; 3] = [4_167_836, 11_266_439, 15_184_295];
/// Sites whose names end in `wiki`, and that are no Wikipedia.
const OTHER_SITES: &str =
    "commons species meta mediawiki wikidata sources outreach wikimania wikifunctions foundation";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item<'a> {
    id: String,
    #[serde(borrow)]
    labels: Values<Words<'a>>,
    #[serde(borrow)]
    descriptions: Values<Words<'a>>,
    #[serde(borrow)]
    aliases: Values<Vec<Words<'a>>>,
    #[serde(borrow)]
    sitelinks: Values<Sitelink<'a>>,
    #[serde(borrow)]
    claims: Values<Vec<Claim<'a>>>,
    redirects: Option<Redirect>,
    /// Around the items that the site gives.
    #[serde(borrow)]
    entities: Values<Item<'a>>,
}

#[derive(Deserialize)]
struct Words<'a> {
    #[serde(borrow)]
    language: Cow<'a, str>,
    #[serde(borrow)]
    value: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Sitelink<'a> {
    #[serde(borrow)]
    site: Cow<'a, str>,
    #[serde(borrow)]
    title: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Redirect {
    from: String,
}

#[derive(Deserialize)]
struct Claim<'a> {
    #[serde(borrow)]
    mainsnak: Snak<'a>,
    #[serde(borrow, default)]
    rank: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Snak<'a> {
    #[serde(borrow)]
    property: Cow<'a, str>,
    datavalue: Option<DataValue>,
}

#[derive(Deserialize)]
struct DataValue {
    value: serde_json::Value,
}

/// An object's values. Older dumps write an empty object as `[]`.
struct Values<T>(Vec<T>);

impl<T> Default for Values<T> {
    fn default() -> Self {
        Values(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Values<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = Vec<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry::<IgnoredAny, T>().transpose())
                    .map(|it| Ok(it?.1))
                    .collect()
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
                std::iter::from_fn(|| list.next_element().transpose()).collect()
            }
        }
        deserializer.deserialize_any(Either(PhantomData)).map(Values)
    }
}

pub fn recognises(head: &str) -> bool {
    let tight: String = head.split_whitespace().collect();
    let has = |parts: &[&str]| parts.iter().any(|part| tight.contains(part));
    head.starts_with(['[', '{'])
        && (has(&[r#""type":"item""#, r#""type":"property""#, r#""mainsnak":"#])
            || has(&[r#""labels":{"#]) && has(&[r#"{"language":"#]))
}

pub fn read(file: &File, packed: Packed, intake: &mut Intake) -> io::Result<String> {
    let position = packed.position.clone();
    let mut objects = Objects { input: packed.utf8(), line: 1, is_in_array: false };
    let (mut bytes, mut items) = (Vec::new(), 0);
    let place = |line: u64| format!("{} line {line}", file.name);
    while let Some(line) =
        objects.next(&mut bytes).map_err(|error| unreadable(&place(objects.line), error))?
    {
        if bytes.len() > ENTITY_BYTES {
            return Err(invalid(format!(
                "{}: an entity is over {} MiB long",
                place(line),
                ENTITY_BYTES >> 20
            )));
        }
        match serde_json::from_slice::<Item>(&bytes) {
            Ok(item) if item.id.is_empty() && item.entities.0.is_empty() => {
                intake.bad(format!("{}: the entity has no id", place(line)))?;
            }
            Ok(item) => {
                for item in item.entities.0.iter().chain([&item]) {
                    items += u64::from(item.add(intake.builder)?);
                }
            }
            Err(error) => {
                let message = error.to_string();
                let message = message.split(" at line ").next().unwrap_or_default();
                let line = line + error.line().saturating_sub(1) as u64;
                intake
                    .bad(format!("{}: the entity is not as Wikidata writes them ({message})", place(line)))?;
            }
        }
        intake.reached(file, position.share())?;
    }
    if objects.is_in_array {
        intake.builder.note(format!(
            "{}: the list of entities is not closed, so the file may be cut short.",
            file.name
        ));
    }
    Ok(format!("a Wikidata dump of {}", counted(items, "item")))
}

/// Cuts a stream into its outermost objects.
struct Objects<R> {
    input: R,
    line: u64,
    is_in_array: bool,
}

impl<R: BufRead> Objects<R> {
    /// Gives the line on which it starts. What is not whole ends with its line, so the next can still be read.
    fn next(&mut self, object: &mut Vec<u8>) -> io::Result<Option<u64>> {
        object.clear();
        let (mut start, mut depth, mut is_quoted, mut is_escaped) = (None, 0usize, false, false);
        // An object that opens with a line of its own is spread over many.
        let mut is_spread = false;
        loop {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() || object.len() > ENTITY_BYTES {
                return Ok(start);
            }
            let (mut from, mut end) = (0, None);
            for (at, &byte) in chunk.iter().enumerate() {
                self.line += u64::from(byte == b'\n');
                match byte {
                    b'[' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n' if start.is_none() => {
                        self.is_in_array = byte == b'[' || self.is_in_array && byte != b']';
                        from = at + 1;
                        continue;
                    }
                    b'\n' => {
                        is_spread =
                            is_spread || [&object[..], &chunk[from..at]].concat().trim_ascii() == b"{";
                        end = (!is_spread).then_some(at);
                    }
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = is_quoted,
                    b'"' => is_quoted = !is_quoted,
                    b'{' if !is_quoted => depth += 1,
                    b'}' if !is_quoted => {
                        depth = depth.saturating_sub(1);
                        end = (depth == 0).then_some(at + 1);
                    }
                    _ => {}
                }
                start = start.or(Some(self.line));
                if let Some(end) = end {
                    object.extend_from_slice(&chunk[from..end]);
                    self.input.consume(at + 1);
                    return Ok(start);
                }
            }
            object.extend_from_slice(&chunk[from..]);
            let length = chunk.len();
            self.input.consume(length);
        }
    }
}

impl Claim<'_> {
    fn item(&self) -> Option<u64> {
        let value = &self.mainsnak.datavalue.as_ref().filter(|_| self.rank != "deprecated")?.value;
        match value.get("id") {
            Some(id) => id.as_str()?.strip_prefix('Q')?.parse().ok(),
            None => value.get("numeric-id")?.as_u64().filter(|_| value["entity-type"] == "item"),
        }
    }
}

impl Item<'_> {
    /// False for a property, a lexeme or one of Wikimedia's own pages.
    fn add(&self, builder: &mut Builder) -> io::Result<bool> {
        let Ok(id) = ids::resolve(&self.id) else { return Ok(false) };
        let claims = || self.claims.0.iter().flatten().filter_map(|claim| Some((claim, claim.item()?)));
        let kinds = || claims().filter(|(claim, _)| claim.mainsnak.property == "P31");
        if kinds().any(|(_, kind)| INTERNAL_PAGES.contains(&kind)) {
            return Ok(false);
        }
        builder.about(&id, Standing::Wikidata)?;
        self.labels.0.iter().try_for_each(|it| builder.label(&it.value, Some(&it.language)))?;
        self.descriptions.0.iter().try_for_each(|it| builder.description(&it.value, Some(&it.language)))?;
        self.aliases.0.iter().flatten().try_for_each(|it| builder.name(&it.value, 0, Some(&it.language)))?;
        builder.popularity(self.sitelinks.0.len() as u32)?;
        for Sitelink { site, title } in &self.sitelinks.0 {
            let language =
                site.strip_suffix("wiki").filter(|site| !OTHER_SITES.split(' ').any(|other| other == *site));
            let Some(language) = language.filter(|it| *it == "en" || builder.keeps(it)) else { continue };
            if let Ok(article) = ids::of_title(&language.replace('_', "-"), &title.replace('%', "%25")) {
                builder.tie(Tie::SameInDump, &article)?;
            }
        }
        if let Some(old) = self.redirects.as_ref().and_then(|redirect| ids::resolve(&redirect.from).ok()) {
            builder.tie(Tie::Redirect, &old)?;
        }
        let id_of = |item: u64| format!("{}Q{item}", ids::WIKIDATA);
        for (position, (claim, kind)) in kinds().enumerate() {
            let position = if claim.rank == "preferred" { 0 } else { position as u32 + 1 };
            match DISAMBIGUATION_PAGES.contains(&kind) {
                true => builder.fact(Fact::new(About::Disambiguation, "", 0))?,
                false => builder.fact(Fact::new(About::KindOf, &id_of(kind), position))?,
            }
        }
        claims().try_for_each(|(_, item)| builder.fact(Fact::new(About::Related, &id_of(item), 0)))?;
        Ok(true)
    }
}
