//! Reads `rules.txt` and `things.txt`, and the server's own list of routes.

use std::collections::BTreeSet;
use std::path::Path;

use super::stage::Stage;

/// A request, in which `$name` stands for a thing.
#[derive(Clone, Debug)]
pub struct Line {
    pub who: String,
    pub method: String,
    pub path: String,
    pub body: String,
    /// What follows ` -> `.
    pub outcome: String,
}

/// Read when the test runs, so that a new rule needs no build.
pub fn read(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/routes").join(name);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Line {
    pub fn parse(text: &str) -> Line {
        let (request, outcome) = text.rsplit_once(" -> ").unwrap_or((text, ""));
        let (who, rest) = first_word(request);
        let (method, rest) = first_word(rest);
        let (path, body) = first_word(rest);
        let path = path
            .replace("API", "/api/v1")
            .replace("LAYER", "PROJECT/layers/$layer")
            .replace("PROJECT", "projects/$project");
        Line { who: who.into(), method: method.into(), path, body: body.into(), outcome: outcome.into() }
    }

    pub fn mentions(&self, thing: &str) -> bool {
        [&self.path, &self.body].iter().any(|text| text.split('$').skip(1).any(|rest| name_at(rest) == thing))
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.method, self.path, self.body)
    }
}

/// The name at the start of what follows a `$`.
pub fn name_at(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '_').next().unwrap_or_default()
}

/// A line whose body has alternatives, split by ` | `, is a rule for each.
pub fn rules() -> Vec<Line> {
    let alternatives = |line: Line| -> Vec<Line> {
        line.body.split(" | ").map(|body| Line { body: body.into(), ..line.clone() }).collect()
    };
    lines(&read("rules.txt")).map(Line::parse).flat_map(alternatives).collect()
}

pub fn recipe(thing: &str) -> Vec<Line> {
    let text = read("things.txt");
    let steps = lines(&text).map(first_word).filter(|(name, _)| *name == thing);
    steps.map(|(_, step)| Line::parse(step)).collect()
}

pub struct Routes(Vec<String>);

impl Routes {
    pub fn of(stage: &Stage) -> Routes {
        let printed = stage.site.run(&["serve", "--list-routes", "--listen", "127.0.0.1:0"]).unwrap();
        Routes(printed.lines().filter(|line| line.starts_with('/')).map(String::from).collect())
    }

    /// Each method and path. A route says what it takes when it is sent a method that it does not.
    pub fn with_methods(&self, stage: &Stage) -> BTreeSet<(String, String)> {
        let mut all = BTreeSet::new();
        for route in &self.0 {
            let path = route.replace(['{', '}', '*'], "");
            let reply = stage.client("nobody", &path).send("OPTIONS", &path, b"").unwrap();
            let allowed = if reply.status == 405 { reply.header("allow") } else { "GET" };
            let methods = allowed.split(',').filter(|method| *method != "HEAD");
            all.extend(methods.map(|method| (method.to_owned(), route.clone())));
        }
        all
    }

    /// The route that takes an address. As in the router, a fixed segment beats a parameter.
    pub fn find(&self, address: &str) -> Option<&str> {
        let segments: Vec<&str> = address.split(['?', '#']).next()?.split('/').collect();
        let fits = |route: &&String| {
            (route.contains("{*") || route.split('/').count() == segments.len())
                && route.split('/').zip(&segments).all(|(own, given)| own.starts_with('{') || own == *given)
        };
        let fixed = |route: &&String| route.split('/').map(|own| !own.starts_with('{')).collect::<Vec<_>>();
        self.0.iter().filter(fits).max_by_key(fixed).map(String::as_str)
    }
}
