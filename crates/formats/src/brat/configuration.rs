//! The three files that declare to brat every type that the annotations use.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{address_of, escaped};
use super::{CHAIN, SET};
use crate::output::Output;

#[derive(Default)]
pub struct Configuration {
    /// From each label to its spelling in the files.
    entities: BTreeMap<String, String>,
    relations: BTreeMap<String, String>,
    attributes: BTreeMap<String, BTreeSet<String>>,
    resources: BTreeSet<String>,
    pub has_chains: bool,
}

impl Configuration {
    pub fn entity(&mut self, label: &str) -> &str {
        declare(&mut self.entities, label)
    }

    pub fn relation(&mut self, label: &str) -> &str {
        declare(&mut self.relations, label)
    }

    pub fn attribute(&mut self, name: &str, value: &str) {
        self.attributes.entry(escaped(name)).or_default().insert(escaped(value));
    }

    pub fn reference(&mut self, reference: &str) {
        self.resources.extend(reference.split(':').next().map(String::from));
    }

    pub fn write(&self, out: &mut Output) {
        out.file("annotation.conf".into(), self.annotation().into_bytes());
        out.file("tools.conf".into(), self.tools().into_bytes());
        out.file("visual.conf".into(), self.visual().into_bytes());
    }

    fn annotation(&self) -> String {
        const ENDS: &str = "Arg1:<ENTITY>, Arg2:<ENTITY>";
        let mut file = String::from("[entities]\n");
        file.extend(self.entities.values().map(|name| format!("{name}\n")));
        file += &format!("\n[relations]\n<OVERLAP>\t{ENDS}, <OVL-TYPE>:<ANY>\n");
        file.extend(self.relations.values().map(|name| format!("{name}\t{ENDS}\n")));
        file.extend(self.has_chains.then(|| format!("{CHAIN}\t{ENDS}, <REL-TYPE>:symmetric-transitive\n")));
        file += "\n[events]\n\n[attributes]\n";
        for (name, values) in &self.attributes {
            let values: Vec<&str> = values.iter().map(String::as_str).collect();
            let values =
                if values == [SET] { String::new() } else { format!(", Value:{}", values.join("|")) };
            file += &format!("{name}\tArg:<ENTITY>{values}\n");
        }
        file
    }

    fn tools(&self) -> String {
        // brat's own sentence splitter would draw a line break through some spans.
        let mut file = String::from(
            "[options]\nTokens\ttokenizer:whitespace\nSentences\tsplitter:newline\n\n[normalization]\n",
        );
        for resource in &self.resources {
            let address = address_of(resource);
            file += &format!("{resource}\t<URL>:{address}, <URLBASE>:{address}%s\n");
        }
        file
    }

    /// Shows each escaped label as it is really spelt.
    fn visual(&self) -> String {
        let mut file = String::from("[labels]\n");
        for (label, name) in self.entities.iter().chain(&self.relations) {
            let shown = label.replace(|letter: char| letter == '|' || letter.is_control(), " ");
            if label != name && !shown.trim().is_empty() {
                file += &format!("{name} | {shown}\n");
            }
        }
        file + "\n[drawing]\n"
    }
}

fn declare<'a>(names: &'a mut BTreeMap<String, String>, label: &str) -> &'a str {
    if !names.contains_key(label) {
        names.insert(label.into(), escaped(label));
    }
    &names[label]
}
