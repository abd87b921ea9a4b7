use goldlens_lenses::{Name, best_name};
use goldlens_model::Link;

fn name(label: &str, link: &str) -> Name {
    Name { label: label.into(), link: Link::parse(link).ok() }
}

#[track_caller]
fn check_best(uses: &[(&str, &str, u64)], expected: Option<Name>) {
    let uses = uses.iter().map(|&(label, link, count)| (name(label, link), count));
    assert_eq!(best_name(uses.clone()), expected);
    assert_eq!(best_name(uses.rev()), expected);
}

#[test]
fn a_clear_majority_gives_the_link() {
    check_best(&[("LOC", "Q1", 9), ("LOC", "Q2", 1), ("LOC", "", 50)], Some(name("LOC", "Q1")));
    check_best(&[("LOC", "wd:Q1", 2), ("LOC", "Q1", 2), ("PER", "Q2", 1)], Some(name("LOC", "Q1")));
}

#[test]
fn an_ambiguous_surface_has_no_link() {
    check_best(&[("LOC", "Q1", 3), ("LOC", "Q2", 2)], Some(name("LOC", "")));
    check_best(&[("PER", "Q1", 1), ("LOC", "Q2", 1)], Some(name("LOC", "")));
    check_best(&[("ORG", "NIL", 5), ("ORG", "Q1", 1)], Some(name("ORG", "")));
}

#[test]
fn an_unused_surface_is_no_name() {
    check_best(&[("LOC", "Q1", 0)], None);
}
