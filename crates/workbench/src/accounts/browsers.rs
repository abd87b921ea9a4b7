//! A few words by which people know a browser of theirs. None of the header's own text is kept.

/// Each browser also names those that it descends from, so the particular come first.
const BROWSERS: [(&str, &str); 10] = [
    ("Edg", "Edge"),
    ("OPR/", "Opera"),
    ("SamsungBrowser/", "Samsung Internet"),
    ("Firefox/", "Firefox"),
    ("FxiOS/", "Firefox"),
    ("Chrome/", "Chrome"),
    ("CriOS/", "Chrome"),
    ("Safari/", "Safari"),
    ("curl/", "curl"),
    ("python", "Python"),
];
const SYSTEMS: [(&str, &str); 7] = [
    ("Android", "Android"),
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("CrOS", "ChromeOS"),
    ("Windows", "Windows"),
    ("Macintosh", "macOS"),
    ("Linux", "Linux"),
];

pub(super) fn describe(user_agent: &str) -> Option<String> {
    let first = |names: &[(&str, &'static str)]| {
        names.iter().find(|(mark, _)| user_agent.contains(mark)).map(|(_, name)| *name)
    };
    match (first(&BROWSERS), first(&SYSTEMS)) {
        (browser, Some(system)) => Some(format!("{} on {system}", browser.unwrap_or("A browser"))),
        (browser, None) => browser.map(String::from),
    }
}

#[cfg(test)]
mod tests {
    use super::describe;

    #[test]
    fn a_browser_is_not_taken_for_those_that_it_mentions() {
        for (header, words) in [
            ("Mozilla/5.0 (Windows NT 10.0) Chrome/130.0 Safari/537.36 Edg/130.0", Some("Edge on Windows")),
            ("Mozilla/5.0 (Linux; Android 14) Chrome/130.0 Mobile Safari/537.36", Some("Chrome on Android")),
            ("Mozilla/5.0 (iPhone; like Mac OS X) Version/17.0 Safari/604.1", Some("Safari on iPhone")),
            ("curl/8.5.0", Some("curl")),
            ("<b>", None),
        ] {
            assert_eq!(describe(header).as_deref(), words);
        }
    }
}
