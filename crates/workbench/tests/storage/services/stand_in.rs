//! An HTTP server on 127.0.0.1 that answers as it is told, and remembers what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Heard {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    pub at: Instant,
}

pub struct Said {
    pub status: u16,
    /// Each ends with CRLF.
    pub headers: String,
    pub body: Vec<u8>,
}

/// `None` leaves the caller waiting until it hangs up.
type Script = dyn Fn(&Heard) -> Option<Said> + Send + Sync;

pub struct StandIn {
    pub url: String,
    heard: Arc<Mutex<Vec<Heard>>>,
}

pub fn says(status: u16, body: impl ToString) -> Option<Said> {
    Some(Said { status, headers: String::new(), body: body.to_string().into() })
}

impl StandIn {
    pub fn start(script: impl Fn(&Heard) -> Option<Said> + Send + Sync + 'static) -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stand_in =
            StandIn { url: format!("http://{}", listener.local_addr().unwrap()), heard: Arc::default() };
        let (script, heard): (Arc<Script>, _) = (Arc::new(script), stand_in.heard.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (script, heard) = (script.clone(), heard.clone());
                std::thread::spawn(move || serve(stream, &*script, &heard));
            }
        });
        stand_in
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    /// How many requests held these words.
    pub fn count(&self, words: &str) -> usize {
        self.heard().iter().filter(|heard| heard.body.contains(words)).count()
    }
}

fn serve(mut stream: TcpStream, script: &Script, all: &Mutex<Vec<Heard>>) -> std::io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(stream.try_clone()?), String::new());
    if !reader.fill_buf()?.first().is_some_and(u8::is_ascii_uppercase) {
        return stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n");
    }
    while reader.read_line(&mut head)? > 2 {}
    let length =
        head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let heard = Heard { head, body, at: Instant::now() };
    all.lock().unwrap().push(heard.clone());
    let Some(Said { status, headers, body }) = script(&heard) else { return reader.read(&mut [0]).map(drop) };
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n");
    stream.write_all(&[head.into_bytes(), body].concat())
}
