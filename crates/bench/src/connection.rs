//! The HTTP client that makes load. It shares its cores with the server that it measures, so a request
//! costs one write and, as a rule, one read.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ureq::http::{HeaderName, HeaderValue};

use crate::Reply;

/// The longest that a server may be silent.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Connection {
    address: String,
    open: Option<BufReader<TcpStream>>,
}

impl Connection {
    /// It connects when it is first used, and again whenever the server has hung up.
    pub fn new(url: &str) -> Connection {
        Connection { address: url.trim_start_matches("http://").into(), open: None }
    }

    /// Each line of `headers` ends in CRLF.
    pub fn send(&mut self, method: &str, path: &str, headers: &str, body: &[u8]) -> Result<Reply> {
        let (host, length) = (&self.address, body.len());
        let head =
            format!("{method} {path} HTTP/1.1\r\nhost: {host}\r\ncontent-length: {length}\r\n{headers}\r\n");
        let request = [head.as_bytes(), body].concat();
        let reused = self.open.take().map(|stream| ask(stream, &request)).transpose()?.flatten();
        let mut stream = match reused {
            Some(stream) => stream,
            None => ask(self.connect()?, &request)?.context("the server hung up without a reply")?,
        };
        let (reply, stays_open) = read_reply(&mut stream)?;
        self.open = stays_open.then_some(stream);
        Ok(reply)
    }

    fn connect(&self) -> Result<BufReader<TcpStream>> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(BufReader::new(stream))
    }
}

/// Sends a request, and waits for its reply to begin. `None` if the server hung up instead.
fn ask(mut stream: BufReader<TcpStream>, request: &[u8]) -> Result<Option<BufReader<TcpStream>>> {
    let sent = stream.get_mut().write_all(request);
    match sent.and_then(|()| stream.fill_buf().map(|start| !start.is_empty())) {
        Ok(has_begun) => Ok(has_begun.then_some(stream)),
        Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Also says whether the connection can be used again.
fn read_reply(stream: &mut impl BufRead) -> Result<(Reply, bool)> {
    let mut head = Vec::with_capacity(1024);
    while !head.ends_with(b"\r\n\r\n") {
        ensure!(stream.read_until(b'\n', &mut head)? > 0, "the reply ends in its head");
    }
    let mut headers = [httparse::EMPTY_HEADER; 48];
    let mut parsed = httparse::Response::new(&mut headers);
    parsed.parse(&head).map_err(|error| anyhow!("the reply is not HTTP: {error}"))?;
    let headers = parsed.headers.iter().map(|header| {
        Ok((HeaderName::from_bytes(header.name.as_bytes())?, HeaderValue::from_bytes(header.value)?))
    });
    let status = parsed.code.context("the reply has no status")?;
    let mut reply = Reply { status, headers: headers.collect::<Result<_>>()?, body: Vec::new() };

    let mut stays_open =
        parsed.version == Some(1) && !reply.header("connection").eq_ignore_ascii_case("close");
    if reply.header("transfer-encoding") == "chunked" {
        read_chunks(stream, &mut reply.body)?;
    } else if let Ok(length) = reply.header("content-length").parse() {
        reply.body.resize(length, 0);
        stream.read_exact(&mut reply.body)?;
    } else if status != 204 {
        stream.read_to_end(&mut reply.body)?;
        stays_open = false;
    }
    Ok((reply, stays_open))
}

fn read_chunks(stream: &mut impl BufRead, body: &mut Vec<u8>) -> Result<()> {
    loop {
        let mut line = String::new();
        stream.read_line(&mut line)?;
        let length = u64::from_str_radix(line.trim_end(), 16).context("the reply ends in its body")?;
        stream.by_ref().take(length).read_to_end(body)?;
        stream.read_exact(&mut [0; 2])?;
        if length == 0 {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::read_reply;

    #[test]
    fn a_reply_ends_where_its_head_says() {
        let mut stream = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\none\
            HTTP/1.1 204 No Content\r\n\r\n\
            HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n\
            HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n\
            HTTP/1.0 500 Oops\r\n\r\nthe rest"
            .as_bytes();
        for expected in [
            (200, "one", true),
            (204, "", true),
            (200, "two", true),
            (200, "", false),
            (500, "the rest", false),
        ] {
            let (reply, stays_open) = read_reply(&mut stream).unwrap();
            assert_eq!((reply.status, reply.text().as_str(), stays_open), expected);
        }
    }

    #[test]
    fn a_reply_that_is_cut_short_is_an_error() {
        for whole in [
            "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\none",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\ntwo\r\n0\r\n\r\n",
        ] {
            for end in 0..whole.len() {
                assert!(read_reply(&mut &whole.as_bytes()[..end]).is_err(), "{:?}", &whole[..end]);
            }
        }
    }
}
