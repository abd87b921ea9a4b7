//! Giving a mention features, arcs and a chain, in a manager's own layer. Each is chosen from one list of what the
//! schema allows, which typing narrows.

use goldlens_model::{Annotation, Arc, Chain, Feature, FeatureKind, Segment, Span};

use super::{Editor, Outcome};

const ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Feature(String, Option<Feature>),
    Connect {
        label: String,
        other: End,
        is_outward: bool,
    },
    Disconnect(Arc),
    /// The chain of the mention with this index.
    Join(usize),
    Leave,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Mention(usize),
    Referent(String),
}

/// The rows that hold every word of the query.
struct Rows {
    query: Vec<String>,
    found: Vec<(String, Change)>,
}

impl Rows {
    fn narrowed_by(query: &str) -> Rows {
        Rows { query: query.split_whitespace().map(str::to_lowercase).collect(), found: Vec::new() }
    }

    fn offer(&mut self, caption: String, change: Change) {
        let lower = caption.to_lowercase();
        if self.found.len() < ROWS && self.query.iter().all(|word| lower.contains(word)) {
            self.found.push((caption, change));
        }
    }
}

impl Editor {
    /// For the current mention. Tags that it lacks come first, then what was typed as a text, then what it has.
    pub fn feature_offers(&self, query: &str) -> Vec<(String, Change)> {
        let Some(span) = self.current().map(|index| &self.spans()[index]) else { return Vec::new() };
        let (mut rows, typed) = (Rows::narrowed_by(query), query.trim());
        let specs = || self.schema.features.iter().filter(|spec| spec.is_for(&span.label));
        for is_given in [false, true] {
            for spec in specs().filter(|spec| {
                spec.kind == FeatureKind::Tag && span.features.contains_key(&spec.name) == is_given
            }) {
                for tag in spec.tags.iter().filter(|tag| span.feature(&spec.name) != Some(tag)) {
                    let change = Change::Feature(spec.name.clone(), Some(Feature::Text(tag.clone())));
                    rows.offer(format!("{}: {tag}", spec.name), change);
                }
            }
        }
        for spec in specs().filter(|_| !typed.is_empty()) {
            let segment = |text: &str| {
                text.rsplit_once('/').map(|(form, tag)| Segment { form: form.into(), tag: tag.into() })
            };
            let value = match spec.kind {
                FeatureKind::Tag => None,
                FeatureKind::Text => Some(Feature::Text(typed.into())),
                FeatureKind::Segments => {
                    typed.split('+').map(segment).collect::<Option<_>>().map(Feature::Segments)
                }
            };
            let change = value.map(|value| Change::Feature(spec.name.clone(), Some(value)));
            rows.found.extend(change.map(|change| (format!("{}: {typed}", spec.name), change)));
        }
        span.features
            .keys()
            .for_each(|name| rows.offer(format!("Clear {name}"), Change::Feature(name.clone(), None)));
        rows.found
    }

    /// For the current mention, with the nearest others first.
    pub fn relation_offers(&self, query: &str) -> Vec<(String, Change)> {
        let (Some(at), work) = (self.current(), self.annotation()) else { return Vec::new() };
        let (span, mut rows) = (&work.spans[at], Rows::narrowed_by(query));
        let own: Vec<&Arc> = work
            .arcs
            .iter()
            .filter(|arc| [&arc.from, &arc.to].into_iter().any(|end| span.id.as_ref() == Some(end)))
            .collect();
        let chain =
            work.chains.iter().find(|chain| span.id.as_ref().is_some_and(|id| chain.spans.contains(id)));
        let nearest = (1..work.spans.len()).flat_map(|distance| [at + distance, at.wrapping_sub(distance)]);
        let others = nearest.filter(|&other| other < work.spans.len()).map(End::Mention);
        for other in others.chain(self.schema.referents.iter().cloned().map(End::Referent)) {
            let (name, kind, id) = match &other {
                End::Mention(index) => (
                    self.words(&work.spans[*index]),
                    &work.spans[*index].label,
                    work.spans[*index].id.as_ref(),
                ),
                End::Referent(referent) => (format!("({referent})"), referent, Some(referent)),
            };
            for (is_outward, arrow) in [(true, '→'), (false, '←')] {
                for label in self.schema.usable_arc_labels().map(|label| &label.name) {
                    let (from, to) = if is_outward { (&span.label, kind) } else { (kind, &span.label) };
                    let is_there = |arc: &&Arc| {
                        arc.label == *label && id == Some(if is_outward { &arc.to } else { &arc.from })
                    };
                    if self.schema.constraints.allows_arc(label, from, to) && !own.iter().any(is_there) {
                        let change =
                            Change::Connect { label: label.clone(), other: other.clone(), is_outward };
                        rows.offer(format!("{label} {arrow} {name}"), change);
                    }
                }
            }
            let is_together = chain.zip(id).is_some_and(|(chain, id)| chain.spans.contains(id));
            if let (End::Mention(index), true) = (other, self.schema.chains && !is_together) {
                rows.offer(format!("Same as {name}"), Change::Join(index));
            }
            if rows.found.len() == ROWS {
                break;
            }
        }
        let mut removals = Rows::narrowed_by(query);
        own.into_iter().for_each(|arc| {
            removals
                .offer(format!("Remove {}", self.describe_arc(work, arc)), Change::Disconnect(arc.clone()))
        });
        chain.inspect(|_| removals.offer("Remove it from its chain".into(), Change::Leave));
        [rows.found, removals.found].concat()
    }

    pub fn relate(&mut self, change: &Change) -> Outcome {
        let at = self.mention()?;
        let mention = self.spans()[at].clone();
        self.edit(&|work| {
            let id_of = |work: &mut Annotation, index: usize| work.intern(work.spans[index].clone());
            let own = id_of(work, at);
            match change.clone() {
                Change::Feature(name, Some(value)) => drop(work.spans[at].features.insert(name, value)),
                Change::Feature(name, None) => drop(work.spans[at].features.remove(&name)),
                Change::Connect { label, other, is_outward } => {
                    let other = match other {
                        End::Mention(index) => id_of(work, index),
                        End::Referent(name) => name,
                    };
                    let (from, to) = if is_outward { (own, other) } else { (other, own) };
                    work.arcs.push(Arc { from, to, label });
                }
                Change::Disconnect(arc) => work.arcs.retain(|other| *other != arc),
                Change::Join(index) => {
                    let spans = vec![own, id_of(work, index)];
                    work.chains.push(Chain { spans });
                }
                Change::Leave => work.chains.iter_mut().for_each(|chain| chain.spans.retain(|id| *id != own)),
            }
        })?;
        Ok(self.focus_on_like(&mention))
    }

    /// Whether the current mention still lacks a feature that it must have.
    pub fn lacks_feature(&self) -> bool {
        let lacks = |span: &Span| {
            self.schema.features.iter().any(|spec| {
                spec.required && spec.is_for(&span.label) && !span.features.contains_key(&spec.name)
            })
        };
        self.current().is_some_and(|index| lacks(&self.spans()[index]))
    }

    /// An option's arcs and links, each in a few words.
    pub fn describe_relations(&self, option: &Annotation) -> Vec<String> {
        let name = |id: &String| self.name_end(option, id);
        let links = option.chains.iter().flat_map(|chain| chain.spans.windows(2));
        let links = links.map(|pair| format!("{} is the same as {}", name(&pair[0]), name(&pair[1])));
        option.arcs.iter().map(|arc| self.describe_arc(option, arc)).chain(links).collect()
    }

    fn describe_arc(&self, within: &Annotation, arc: &Arc) -> String {
        format!("{} {} → {}", self.name_end(within, &arc.from), arc.label, self.name_end(within, &arc.to))
    }

    fn name_end(&self, within: &Annotation, id: &str) -> String {
        let disputed =
            self.review.iter().flat_map(|review| &review.diff.disputes).flat_map(|dispute| &dispute.options);
        let found = [within, self.annotation()].into_iter().chain(disputed).find_map(|part| part.span(id));
        found.map_or_else(|| format!("({id})"), |span| format!("“{}”", self.words(span)))
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::{ArcRule, FeatureSpec, Label, Schema, Style};

    use super::*;
    use crate::samples::{review, schema};

    fn checking(marked: &str) -> Editor {
        let rule = ArcRule { labels: Vec::new(), from: vec!["PER".into()], to: vec!["ORG".into()] };
        let kind = FeatureSpec {
            tags: vec!["real".into(), "fictional".into()],
            required: true,
            labels: vec!["PER".into()],
            ..FeatureSpec::new("kind", FeatureKind::Tag)
        };
        let mut schema = Schema {
            style: Style::Nested,
            arc_labels: vec![Label::new(20, "works-for", "")],
            features: vec![kind],
            ..schema()
        };
        schema.constraints.arcs.push(rule);
        let mut editor = Editor::new(review(&[marked]), schema);
        editor.focus_on(0);
        editor
    }

    fn captions(offers: Vec<(String, Change)>) -> Vec<String> {
        offers.into_iter().map(|(caption, _)| caption).collect()
    }

    #[test]
    fn only_what_the_schema_allows_is_offered_and_an_arc_can_be_taken_back() {
        let mut editor = checking("[Kim|PER] left [Oslo|LOC] for [Acme|ORG] and [Zeta|ORG]");
        assert_eq!(captions(editor.relation_offers("")), ["works-for → Acme", "works-for → Zeta"]);
        editor.relate(&editor.relation_offers("ZE")[0].1).unwrap();
        assert_eq!(captions(editor.relation_offers("zeta")), ["Remove “Kim” works-for → “Zeta”"]);
        editor.relate(&editor.relation_offers("zeta")[0].1).unwrap();
        assert_eq!(editor.annotation().arcs, []);
    }

    #[test]
    fn a_required_feature_stands_in_the_way_until_it_is_given() {
        let mut editor = checking("[Kim|PER] left [Oslo|LOC]");
        assert_eq!(editor.finish().unwrap_err(), "Mend this first: \"Kim\" (0..3) has no kind.");
        editor.relate(&editor.feature_offers("fic")[0].1).unwrap();
        assert_eq!(editor.finish().unwrap().spans[0].feature("kind"), Some("fictional"));
        assert_eq!(captions(editor.feature_offers("")), ["kind: real", "Clear kind"]);
    }
}
