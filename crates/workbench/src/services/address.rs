//! A service's address.

use url::{Host, Url};

use crate::{Error, Result};

pub(crate) const LANGUAGE: &str = "{language}";
const ADDRESS_BYTES: usize = 2000;

/// A refusal does not repeat the address, which may hold a password.
pub(crate) fn parse(template: &str, language: &str) -> Result<Url> {
    let url = Url::parse(&template.replace(LANGUAGE, language)).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && template.len() <= ADDRESS_BYTES);
    let mut url = url.ok_or_else(|| {
        Error::invalid("Give an address that starts with http:// or https://, of up to 2,000 characters.")
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("An address cannot hold a user or a password. Give them as credentials."));
    } else if template.replace(LANGUAGE, "").contains(['{', '}']) {
        return Err(Error::invalid("The only thing that an address can hold in braces is {language}."));
    }
    url.set_fragment(None);
    Ok(url)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let address: std::net::IpAddr = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => {
            return name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
        }
        None => return false,
    };
    address.is_loopback() || address.is_unspecified()
}

/// What a reply might repeat of it. A short path or value would be found in any text.
pub(super) fn parts(url: &Url) -> Vec<String> {
    let host = url.host_str().unwrap_or_default();
    let with_port = url.port().map(|port| format!("{host}:{port}"));
    let values = url.query_pairs().map(|(_, value)| value.into_owned());
    let rest = [url.path(), url.query().unwrap_or_default()].map(String::from).into_iter().chain(values);
    let whole = [url.to_string(), host.into()].into_iter().chain(with_port);
    whole.chain(rest.filter(|part| part.len() > 3)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_known_in_every_spelling() {
        let is_local = |host: &str| is_loopback(&parse(&format!("http://{host}:2222/"), "").unwrap());
        let local = ["127.0.0.1", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]", "LocalHost", "a.localhost."];
        assert_eq!(local.map(is_local), [true; 6]);
        assert_eq!(["linker.invalid", "localhost.invalid"].map(is_local), [false; 2]);
    }
}
