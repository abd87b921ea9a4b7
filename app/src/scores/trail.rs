//! The choices that a page of scores passes on to the next, in its links and forms.

use goldlens_workbench::{Layer, ScoreQuery, ScoreSetting};

use crate::{Fields, address};

#[derive(Clone)]
pub(super) struct Trail<'a> {
    pub layer: &'a Layer,
    pub query: ScoreQuery,
}

/// A page never waits for long work.
pub fn query_of(fields: &Fields) -> ScoreQuery {
    let group = fields.0.iter().find(|(name, _)| name == "group").map(|(_, group)| group.clone());
    let from = fields.number("from").unwrap_or_default();
    let mut query = ScoreQuery { group, from, wait: Some(false), ..ScoreQuery::default() };
    for (name, value) in texts(&mut query) {
        *value = fields.get(name).into();
    }
    query
}

fn texts(query: &mut ScoreQuery) -> [(&'static str, &mut String); 13] {
    [
        ("run", &mut query.run),
        ("against", &mut query.against),
        ("measure", &mut query.measure),
        ("lens", &mut query.lens),
        ("release", &mut query.release),
        ("set", &mut query.set),
        ("rule", &mut query.rule),
        ("unanswered", &mut query.unanswered),
        ("by", &mut query.by),
        ("reference", &mut query.reference),
        ("kind", &mut query.kind),
        ("table", &mut query.table),
        ("format", &mut query.format),
    ]
}

impl<'a> Trail<'a> {
    /// The measure and the lens are spelt out, since the next page might have other defaults.
    pub fn new(layer: &'a Layer, query: &ScoreQuery, setting: &ScoreSetting) -> Trail<'a> {
        let (measure, lens) = (setting.measure.name.clone(), setting.lens.clone());
        Trail { layer, query: ScoreQuery { measure, lens, from: 0, ..query.clone() } }
    }

    pub fn with(&self, name: &str, value: &str) -> Trail<'a> {
        let mut next = self.clone();
        if let Some((_, field)) = texts(&mut next.query).into_iter().find(|(known, _)| *known == name) {
            *field = value.into();
        }
        next
    }

    pub fn in_group(&self, field: &str, group: &str) -> Trail<'a> {
        let mut next = self.with("by", field);
        next.query.group = Some(group.into());
        next
    }

    pub fn starting_at(&self, from: u32) -> Trail<'a> {
        Trail { query: ScoreQuery { from, ..self.query.clone() }, ..*self }
    }

    /// Those that are not the default.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let mut query = self.query.clone();
        let mut pairs: Vec<_> = texts(&mut query).map(|(name, value)| (name, std::mem::take(value))).into();
        pairs.retain(|(_, value)| !value.is_empty());
        pairs.extend(query.group.map(|group| ("group", group)));
        pairs.extend((query.from > 0).then(|| ("from", query.from.to_string())));
        pairs
    }

    fn to(&self, page: &str) -> String {
        let pairs =
            self.pairs().into_iter().map(|(name, value)| format!("{name}={}", address::escaped(&value)));
        address::within(self.layer, &format!("{page}?{}", pairs.collect::<Vec<_>>().join("&")))
    }

    /// Without what narrows a list of errors, or names a pair.
    fn widened(&self) -> Trail<'a> {
        let mut next = self.with("kind", "").with("against", "");
        next.query.group = None;
        next
    }

    pub fn systems(&self) -> String {
        self.widened().with("run", "").with("by", "").to("scores")
    }

    pub fn run(&self, run: &str) -> String {
        self.widened().with("run", run).to("scores/run")
    }

    pub fn comparison(&self) -> String {
        self.to("scores/comparison")
    }

    pub fn errors(&self) -> String {
        self.with("against", "").to("scores/errors")
    }

    pub fn download(&self, table: &str, format: &str) -> String {
        self.with("table", table).with("format", format).to("scores/table")
    }
}
