//! Lenses that a manager defines: they filter mentions, coarsen labels and respell links.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use goldlens_model::{Annotation, LabelId, Link, Schema, Span};
use serde::{Deserialize, Serialize};

use crate::Lens;

const WIKIDATA: &str = "http://www.wikidata.org/entity/";

/// Labels are given by id, so a rule follows renames and merges.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LensRule {
    /// What it starts from. Without one, the gold as it was decided.
    pub base: Option<Lens>,
    /// Without it, every label, those of the future too.
    pub keep: Option<BTreeSet<LabelId>>,
    pub rename: BTreeMap<LabelId, String>,
    pub drop_unlinked: bool,
    pub drop_nil: bool,
    pub links: LinkForm,
    /// Which Wikipedia or DBpedia. Without it an article keeps its own, and any other id gets the English one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_language: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkForm {
    #[default]
    AsGiven,
    Wikipedia,
    Dbpedia,
    Wikidata,
    Table,
}

/// From the resolved form of a link to the link that takes its place.
pub type LinkPairs = BTreeMap<String, Link>;

/// For a resolved link, all the ids that knowledge bases have for its entity, starting with the one that it leads to.
pub type OtherIds = Arc<dyn Fn(&str) -> Vec<String> + Send + Sync>;

/// A rule, read under one version of a schema.
pub struct LensMapping {
    rule: LensRule,
    /// Its table or, under another form, what the bases said when a release was made.
    pairs: LinkPairs,
    other_ids: Option<OtherIds>,
    schema: Schema,
    /// The schema with the new names. Labels that get the same one are merged.
    coarse: Schema,
    dropped: HashSet<String>,
}

impl LensRule {
    /// The rule in the ids of labels that are not merged. A label's own new name wins over one that it inherits.
    pub fn under(&self, schema: &Schema) -> LensRule {
        let today = |id: &LabelId| schema.label(*id).map(|label| label.id);
        let (own, inherited): (Vec<_>, Vec<_>) =
            self.rename.iter().partition(|(id, _)| today(id) == Some(**id));
        let rename =
            inherited.into_iter().chain(own).filter_map(|(id, name)| Some((today(id)?, name.clone())));
        let keep = self.keep.as_ref().map(|ids| ids.iter().filter_map(today).collect());
        LensRule { keep, rename: rename.collect(), ..self.clone() }
    }
}

impl LensMapping {
    pub fn new(rule: &LensRule, pairs: LinkPairs, schema: &Schema) -> LensMapping {
        let rule = rule.under(schema);
        let (mut coarse, mut dropped, mut first_named) = (schema.clone(), HashSet::new(), BTreeMap::new());
        for label in coarse.labels.iter_mut().filter(|label| label.merged_into.is_none()) {
            if rule.keep.as_ref().is_some_and(|keep| !keep.contains(&label.id)) {
                dropped.insert(label.name.clone());
                continue;
            }
            if let Some(name) = rule.rename.get(&label.id) {
                label.name.clone_from(name);
            }
            let first = *first_named.entry(label.name.clone()).or_insert(label.id);
            label.merged_into = (first != label.id).then_some(first);
        }
        LensMapping { rule, pairs, other_ids: None, schema: schema.clone(), coarse, dropped }
    }

    pub fn with_bases(self, other_ids: Option<OtherIds>) -> LensMapping {
        LensMapping { other_ids, ..self }
    }

    /// Adds the pairs with which it would map these links alike without the bases.
    pub fn note_pairs(&self, annotation: &Annotation, pairs: &mut LinkPairs) {
        for span in &annotation.spans {
            let others =
                span.other_links.iter().chain(span.parts.iter().flatten().flat_map(|part| &part.link));
            for entity in span.entity().into_iter().chain(others.map(Link::resolved)) {
                if !pairs.contains_key(&entity)
                    && let Some(Ok(other)) =
                        self.counterpart(&entity).filter(|other| *other != entity).map(|it| Link::parse(&it))
                {
                    pairs.insert(entity, other);
                }
            }
        }
    }

    /// Takes what the rule's base gives, with label names. Returns how many of the mentions that are left keep
    /// their link because it has no form of the kind asked for.
    pub fn apply(&self, annotation: &mut Annotation) -> u64 {
        annotation.retain_spans(|span| self.keeps(&span.label, span.link.as_ref()));
        let mut unmapped = 0;
        for span in &mut annotation.spans {
            unmapped += u64::from(!self.respell(span));
            for parts in span.parts.iter_mut() {
                for link in parts.iter_mut().flat_map(|part| &mut part.link) {
                    self.respell_link(link);
                }
                parts.retain(|part| part.head || self.keeps(&part.label, part.link.as_ref()));
            }
        }
        // A table can turn a link into NIL.
        annotation.retain_spans(|span| self.keeps(&span.label, span.link.as_ref()));
        if !self.rule.rename.is_empty() {
            self.schema.encode_labels(annotation);
            self.coarse.decode_labels(annotation);
        }
        unmapped
    }

    fn keeps(&self, label: &str, link: Option<&Link>) -> bool {
        let link_passes =
            link.map_or(!self.rule.drop_unlinked, |link| !(self.rule.drop_nil && link.is_nil()));
        link_passes && !self.dropped.contains(label)
    }

    /// False when the span's link had to stay as it is.
    fn respell(&self, span: &mut Span) -> bool {
        if self.rule.links == LinkForm::AsGiven {
            return true;
        }
        let entity = span.entity().filter(|_| !span.link.as_ref().is_some_and(Link::is_nil));
        // A table may name a redirect, or the page that it leads to.
        let listed = span.link.as_ref().filter(|_| self.rule.links == LinkForm::Table);
        let listed = || self.pairs.get(&listed?.resolved()).cloned();
        let spelt = entity.map(|entity| listed().or_else(|| self.spelling_of(&entity)));
        if let Some(Some(link)) = &spelt {
            span.set_link(Some(link.clone()));
            span.resolve_link();
        }
        span.other_links.iter_mut().for_each(|link| self.respell_link(link));
        let mut seen: HashSet<Link> = span.link.iter().cloned().collect();
        span.other_links.retain(|link| seen.insert(link.clone()));
        spelt != Some(None)
    }

    fn respell_link(&self, link: &mut Link) {
        if let Some(spelt) = self.spelling_of(&link.resolved()) {
            *link = spelt;
        }
    }

    fn spelling_of(&self, entity: &str) -> Option<Link> {
        match self.rule.links {
            LinkForm::AsGiven => None,
            LinkForm::Table => self.pairs.get(entity).cloned(),
            LinkForm::Wikidata => Link::parse(&self.counterpart(entity)?).ok(),
            LinkForm::Wikipedia => {
                let entity = self.counterpart(entity)?;
                let (language, title) = article(&entity)?;
                Link::parse(&format!("https://{}.wikipedia.org/wiki/{title}", language.unwrap_or("en"))).ok()
            }
            LinkForm::Dbpedia => {
                let entity = self.counterpart(entity)?;
                let (language, title) = article(&entity)?;
                let host = language.map(|language| format!("{language}.")).unwrap_or_default();
                Link::parse(&format!("http://{host}dbpedia.org/resource/{title}")).ok()
            }
        }
    }

    /// The entity's id in the space that the rule asks for.
    fn counterpart(&self, entity: &str) -> Option<String> {
        if let Some(frozen) = self.pairs.get(entity) {
            return Some(frozen.resolved());
        }
        let ids = self.other_ids.as_ref().map(|other_ids| other_ids(entity)).unwrap_or_default();
        let wanted = self.rule.link_language.as_deref().or_else(|| article(entity)?.0).unwrap_or("en");
        ids.into_iter().chain([entity.into()]).find(|id| match self.rule.links {
            LinkForm::Wikidata => id.starts_with(WIKIDATA),
            _ => article(id).is_some_and(|(language, _)| language.unwrap_or("en") == wanted),
        })
    }
}

/// The language, unless it is English, and the title with what an address cannot hold escaped.
fn article(entity: &str) -> Option<(Option<&str>, String)> {
    let (host, title) = entity.strip_prefix("http://")?.split_once("/resource/")?;
    let language = match host {
        "dbpedia.org" => None,
        _ => Some(host.strip_suffix(".dbpedia.org").filter(|language| !language.contains(['.', '/']))?),
    };
    let escape = |letter: char| match "%?\"<>\\^`{|}".contains(letter) {
        true => format!("%{:02X}", letter as u32),
        false => letter.into(),
    };
    Some((language, title.chars().map(escape).collect()))
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Range, Style};

    use super::*;

    const PER: LabelId = 1;
    const ORG: LabelId = 2;
    const LOC: LabelId = 3;

    fn entities() -> Schema {
        Schema::preset("entities").unwrap()
    }

    /// Each mention is a label and a link, which may be empty.
    fn through(rule: LensRule, schema: &Schema, mentions: &[(&str, &str)]) -> (Vec<String>, u64) {
        let span = |(at, (label, link)): (i32, &(&str, &str))| {
            Span::new(Range::new(at, at + 1), *label).linked(Link::parse(link).ok())
        };
        let mut annotation = Annotation::of_spans((0..).zip(mentions).map(span).collect());
        let pairs = [("dbr:Oslo", "wd:Q585"), ("dbr:Nowhere", "NIL")]
            .map(|(from, to)| (Link::parse(from).unwrap().resolved(), Link::parse(to).unwrap()));
        let unmapped = LensMapping::new(&rule, pairs.into(), schema).apply(&mut annotation);
        let shown = |span: &Span| format!("{} {}", span.label, span.link.as_ref().map_or("-", Link::as_str));
        (annotation.spans.iter().map(shown).collect(), unmapped)
    }

    #[test]
    fn unlinked_and_nil_mentions_are_dropped_apart() {
        let mentions = [("PER", ""), ("ORG", "NIL:7"), ("LOC", "dbr:Oslo")];
        let kept = |drop_unlinked, drop_nil| {
            through(LensRule { drop_unlinked, drop_nil, ..LensRule::default() }, &entities(), &mentions).0
        };
        assert_eq!(kept(true, false), ["ORG NIL:7", "LOC dbr:Oslo"]);
        assert_eq!(kept(false, true), ["PER -", "LOC dbr:Oslo"]);
    }

    #[test]
    fn labels_are_followed_through_renames_and_merges() {
        let rename = [(PER, "AGENT".into()), (LOC, "PER".into())].into();
        let rule = LensRule { keep: Some([PER, LOC].into()), rename, ..LensRule::default() };
        let mentions = [("PER", ""), ("ORG", ""), ("LOC", "")];
        assert_eq!(through(rule.clone(), &entities(), &mentions).0, ["AGENT -", "PER -"]);

        let mut later = entities();
        (later.labels[0].merged_into, later.labels[2].name) = (Some(ORG), "PLACE".into());
        let mentions = [("ORG", ""), ("PLACE", ""), ("TV", "")];
        assert_eq!(through(rule, &later, &mentions).0, ["AGENT -", "PER -"]);
    }

    #[test]
    fn stacked_mentions_that_get_one_name_become_one() {
        let schema = Schema { style: Style::Nested, ..entities() };
        let rule = LensRule { rename: [(ORG, "LOC".into())].into(), ..LensRule::default() };
        let mut stacked =
            Annotation::of_spans(["ORG", "LOC"].map(|label| Span::new(Range::new(0, 4), label)).into());
        LensMapping::new(&rule, LinkPairs::new(), &schema).apply(&mut stacked);
        assert_eq!(stacked.spans, [Span::new(Range::new(0, 4), "LOC")]);
    }

    #[test]
    fn a_table_takes_any_spelling_and_what_it_lacks_is_counted() {
        let rule = LensRule { links: LinkForm::Table, drop_nil: true, ..LensRule::default() };
        let mentions =
            [("LOC", "https://en.wikipedia.org/wiki/oslo"), ("LOC", "dbr:Nowhere"), ("LOC", "dbr:Rome")];
        assert_eq!(
            through(rule, &entities(), &mentions),
            (vec!["LOC wd:Q585".into(), "LOC dbr:Rome".into()], 1)
        );
    }

    #[test]
    fn links_are_spelt_as_each_knowledge_base_does() {
        let mentions =
            [("TV", "dbr:Who?"), ("LOC", "https://de.wikipedia.org/wiki/K%C3%B6ln"), ("LOC", "Q5")];
        let spelt = |links| through(LensRule { links, ..LensRule::default() }, &entities(), &mentions);
        let wikipedia =
            ["TV https://en.wikipedia.org/wiki/Who%3F", "LOC https://de.wikipedia.org/wiki/Köln", "LOC Q5"];
        assert_eq!(spelt(LinkForm::Wikipedia), (wikipedia.map(String::from).into(), 1));
        assert_eq!(spelt(LinkForm::Dbpedia).0[1], "LOC http://de.dbpedia.org/resource/Köln");
    }

    proptest::proptest! {
        #[test]
        fn respelling_keeps_the_entity(title in "[A-Zé𠮷][a-z0-9%?\"/,:() _&é]{0,12}", wikipedia: bool) {
            let given = Link::parse(&format!("dbr:{title}")).unwrap();
            let links = if wikipedia { LinkForm::Wikipedia } else { LinkForm::Dbpedia };
            let mapping = LensMapping::new(&LensRule { links, ..LensRule::default() }, LinkPairs::new(), &entities());
            proptest::prop_assert_eq!(mapping.spelling_of(&given.resolved()).unwrap().resolved(), given.resolved());
        }
    }
}
