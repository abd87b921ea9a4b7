//! Turns a line of a table into a request, and sends it.

use std::io::{Cursor, Read};

use goldlens_bench::Reply;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::stage::{MARK, Stage};
use super::table::{Line, name_at};

#[derive(Default)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub media_type: &'static str,
    pub body: String,
    /// The things that were written `$name!`, which the next to ask for gets anew.
    pub used_up: Vec<String>,
}

pub const FORM: &str = "application/x-www-form-urlencoded";

pub fn in_address(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub fn in_json(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

impl Stage {
    /// Puts each thing in the place of its `$name`. Those that are `given` come first.
    pub fn fill(
        &mut self,
        template: &str,
        given: &[(&str, &str)],
        escape: fn(&str) -> String,
        used_up: &mut Vec<String>,
    ) -> String {
        let mut pieces = template.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(name_at(piece).len());
            filled += &match given.iter().find(|(own, _)| *own == name) {
                Some((_, value)) => escape(value),
                None => {
                    used_up.extend(rest.starts_with('!').then(|| name.to_owned()));
                    escape(&self.thing(name))
                }
            };
            filled += rest.strip_prefix('!').unwrap_or(rest);
        }
        filled
    }

    pub fn prepare(&mut self, line: &Line, given: &[(&str, &str)]) -> Call {
        let (new, mut used_up) = (self.new_name(), Vec::new());
        let given: &[(&str, &str)] = &[given, &[("new", new.as_str())]].concat();
        let path = self.fill(&line.path, given, in_address, &mut used_up);
        let (media_type, body) = if let Some(file) = line.body.strip_prefix('@') {
            ("text/plain", self.file(file, given, &mut used_up))
        } else if line.body.starts_with('{') {
            ("application/json", self.fill(&line.body, given, in_json, &mut used_up))
        } else if line.body.contains("=@") {
            ("multipart/form-data; boundary=part", self.multipart(&line.body, given, &mut used_up))
        } else {
            (FORM, self.fill(&line.body, given, in_address, &mut used_up))
        };
        Call { method: line.method.clone(), path, media_type, body, used_up }
    }

    fn multipart(&mut self, fields: &str, given: &[(&str, &str)], used_up: &mut Vec<String>) -> String {
        let mut body = String::new();
        for (name, value) in fields.split('&').filter_map(|field| field.split_once('=')) {
            let (file_name, content) = match value.strip_prefix('@') {
                Some(file) => {
                    (format!("; filename=\"{}-file-{file}\"", in_json(MARK)), self.file(file, given, used_up))
                }
                None => (String::new(), self.fill(value, given, str::to_owned, used_up)),
            };
            body += &format!(
                "--part\r\nContent-Disposition: form-data; name=\"{name}\"{file_name}\r\n\r\n{content}\r\n"
            );
        }
        body + "--part--\r\n"
    }

    pub fn send(&self, person: &str, call: &Call) -> Reply {
        let client = self.client(person, &call.path).with("content-type", call.media_type);
        let reply = client.send(&call.method, &call.path, call.body.as_bytes());
        reply.unwrap_or_else(|error| panic!("{} {} as {person}: {error}", call.method, call.path))
    }

    pub fn get(&self, person: &str, path: &str) -> Reply {
        self.client(person, path).get(path).unwrap_or_else(|error| panic!("{path} as {person}: {error}"))
    }

    /// If the reply is a job under way, the job once it has ended.
    pub fn await_job(&self, person: &str, reply: &Reply) -> Option<Reply> {
        let job = reply.json();
        (job["attempts"].is_number() && matches!(job["state"].as_str(), Some("queued" | "running")))
            .then(|| self.get(person, &format!("/api/v1/jobs/{}?wait=60", job["id"])))
    }

    /// The reply, and the page or the finished job that it leads to.
    pub fn follow(&self, person: &str, call: &Call) -> Vec<Reply> {
        let reply = self.send(person, call);
        let next = match reply.header("location").split('#').next() {
            Some(path) if path.starts_with('/') => Some(self.get(person, path)),
            _ => self.await_job(person, &reply),
        };
        [reply].into_iter().chain(next).collect()
    }
}

/// The headers and the body, with an archive unpacked.
pub fn everything_in(reply: &Reply) -> String {
    let mut content = reply.body.clone();
    if content.starts_with(b"PK") {
        let mut archive = zip::ZipArchive::new(Cursor::new(&reply.body)).unwrap();
        for index in 0..archive.len() {
            archive.by_index(index).unwrap().read_to_end(&mut content).unwrap();
        }
    }
    format!("{:?}{}", reply.headers, String::from_utf8_lossy(&content))
}

/// The status, and what a refusal says.
pub fn summary(reply: &Reply) -> String {
    let text = reply.text();
    let start = text.find("role=\"alert\"").or_else(|| text.find("<main")).unwrap_or(0);
    let words: String = text[start..].chars().take(240).collect();
    format!("{} {} {words}", reply.status, reply.header("location"))
}
