//! Which of a layer's labels a system's types mean.

/// Names for one thing, the narrower things first.
const ALIKE: [&[&str]; 8] = [
    &["TV", "TelevisionShow", "TelevisionEpisode", "TelevisionSeason", "TVSeries"],
    &["MUSIC", "MusicalWork", "MusicAlbum", "MusicRecording"],
    &["PER", "Person", "Pers"],
    &["GPE"],
    &["LOC", "Location", "Place", "GPE"],
    &["ORG", "Organisation", "Organization"],
    &["WORK", "CreativeWork", "Work_of_art"],
    &["OTHER", "Misc"],
];
/// They say next to nothing.
const VAGUE: [&str; 3] = ["Agent", "Thing", "Entity"];

/// The layer's label that fits best. Where none does, the system's own first type, which then scores as wrong.
pub(crate) fn label_for(types: &[&str], labels: &[String]) -> String {
    let is_in = |names: &[&str], name: &str| names.iter().any(|one| one.eq_ignore_ascii_case(name));
    let named = |name: &str| labels.iter().find(|label| label.eq_ignore_ascii_case(name));
    let is_particular = |name: &&&str| !is_in(&VAGUE, name) && !ALIKE.iter().any(|names| is_in(names, name));
    let by_likeness = |names: &&[&str]| {
        let given = || types.iter().filter(|name| is_in(names, name));
        given().next()?;
        given()
            .find_map(|name| named(name))
            .or_else(|| names.iter().filter(|name| **name != "GPE").find_map(|name| named(name)))
    };
    let fitting = (types.iter().filter(is_particular).find_map(|name| named(name)))
        .or_else(|| ALIKE.iter().find_map(by_likeness))
        .or_else(|| types.iter().find_map(|name| named(name)));
    let own = || types.iter().find(|name| !is_in(&VAGUE, name)).or(types.first()).copied();
    fitting.map(String::as_str).or_else(own).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_label_that_fits_is_chosen() {
        for (types, labels, expected) in [
            ("Agent Person Politician", "PER ORG", "PER"),
            ("Work TelevisionShow", "WORK TV", "TV"),
            ("Work TelevisionShow", "WORK", "WORK"),
            ("Place City", "LOC city", "city"),
            ("GPE", "LOC", "LOC"),
            ("GPE", "LOC GPE", "GPE"),
            ("LOC", "GPE", "LOC"),
            ("PER", "Person", "Person"),
            ("Event", "EVENT", "EVENT"),
            ("Agent Periodical", "PER", "Periodical"),
            ("", "PER", ""),
        ] {
            let labels: Vec<String> = labels.split(' ').map(String::from).collect();
            assert_eq!(
                label_for(&types.split_whitespace().collect::<Vec<_>>(), &labels),
                expected,
                "{types}"
            );
        }
    }
}
