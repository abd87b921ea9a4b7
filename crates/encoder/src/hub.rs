//! Finds a model's folder, and downloads it from Hugging Face the first time that it is named.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::invalid;

/// With whether a model must have it. The weights come last, so that a wrong name fails at once.
const FILES: [(&str, bool); 7] = [
    ("config.json", true),
    ("tokenizer.json", false),
    ("vocab.txt", false),
    ("tokenizer_config.json", false),
    ("sentence_bert_config.json", false),
    ("1_Pooling/config.json", false),
    ("model.safetensors", true),
];
const MOST_BYTES: u64 = 4 << 30;

pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
}

impl Hub {
    pub fn from_environment() -> Hub {
        let set = |name| env::var(name).ok().filter(|value: &String| !value.is_empty());
        let of_user =
            || set("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        Hub {
            endpoint: set("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: set("HF_TOKEN"),
            cache: set("GOLDLENS_MODELS")
                .map_or_else(|| of_user().unwrap_or_default().join("goldlens/models"), PathBuf::from),
        }
    }

    pub fn folder(&self, model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<PathBuf> {
        if Path::new(model).is_dir() {
            return Ok(model.into());
        }
        if !is_name(model) {
            let message = "it is neither a folder nor a Hugging Face name such as dslim/bert-base-NER";
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        let folder = self.cache.join(model.replace('/', "--"));
        if !folder.is_dir() {
            fs::create_dir_all(&self.cache)?;
            let staging = tempfile::tempdir_in(&self.cache)?;
            self.download(model, staging.path(), progress)?;
            // Another process may have been quicker.
            fs::rename(staging.path(), &folder)
                .or_else(|error| folder.is_dir().then_some(()).ok_or(error))?;
        }
        Ok(folder)
    }

    fn download(&self, model: &str, folder: &Path, progress: &mut dyn FnMut(u64, u64)) -> io::Result<()> {
        #[allow(deprecated, reason = "the other provider needs a long C build")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .root_certs(RootCerts::PlatformVerifier);
        let agent: Agent = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(300)))
            .timeout_recv_body(Some(Duration::from_secs(2 * 3600)))
            .build()
            .into();
        for (file, is_needed) in FILES {
            let mut request =
                agent.get(format!("{}/{model}/resolve/main/{file}", self.endpoint.trim_end_matches('/')));
            if let Some(token) = &self.token {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let reply = request
                .call()
                .map_err(|error| io::Error::other(format!("Hugging Face did not answer: {error}")))?;
            match reply.status().as_u16() {
                200 => {}
                404 if !is_needed => continue,
                404 if file != FILES[0].0 => return Err(invalid(format!("it has no {file}"))),
                401 | 403 | 404 => {
                    return Err(invalid("Hugging Face has no such model, or it needs HF_TOKEN"));
                }
                status => return Err(io::Error::other(format!("Hugging Face answered {status} for {file}"))),
            }
            let total = reply.body().content_length().unwrap_or(0);
            if total > MOST_BYTES {
                return Err(invalid(format!("its {file} is over 4 GiB")));
            }
            let mut body = reply.into_body().into_with_config().limit(MOST_BYTES).reader();
            let path = folder.join(file);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let (mut out, mut buffer, mut done) = (fs::File::create(path)?, vec![0; 1 << 18], 0);
            while let count @ 1.. = body.read(&mut buffer)? {
                out.write_all(&buffer[..count])?;
                done += count as u64;
                progress(done, total.max(done));
            }
            out.sync_all()?;
        }
        Ok(())
    }
}

fn is_name(model: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    model.split_once('/').is_some_and(|(owner, name)| is_word(owner) && is_word(name))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    /// Has `owner/whole`, `owner/cut`, whose weights break off, and `owner/old`, which has none.
    fn stand_in(cache: &Path) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let has = |words| head[0].contains(words);
                let (status, length) = match (has("/owner/"), has("main/config.json"), has("safetensors")) {
                    (false, ..) => (401, 2),
                    (_, _, true) if has("/cut/") => (200, 100),
                    (_, _, true) if has("/old/") => (404, 2),
                    (_, false, false) => (404, 2),
                    _ => (200, 2),
                };
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{{}}"
                )
                .unwrap();
            }
        });
        Hub { endpoint, token: None, cache: cache.into() }
    }

    #[test]
    fn a_model_is_kept_only_once_it_is_whole() {
        let cache = tempfile::tempdir().unwrap();
        let hub = stand_in(cache.path());
        let fault = |model| hub.folder(model, &mut |_, _| ()).unwrap_err().to_string();
        assert!(fault("nobody/nothing").contains("no such model"));
        assert!(fault("owner/old").contains("no model.safetensors"));
        assert!(fault("owner/../up").contains("neither a folder"));
        fault("owner/cut");
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);

        let mut told = 0;
        for _ in 0..2 {
            let folder = hub.folder("owner/whole", &mut |_, _| told += 1).unwrap();
            assert_eq!(fs::read(folder.join("model.safetensors")).unwrap(), b"{}");
        }
        assert_eq!(told, 2, "two files, fetched once");
    }
}
