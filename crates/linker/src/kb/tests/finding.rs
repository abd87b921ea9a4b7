use super::*;

fn base() -> KnowledgeBase {
    base_of(&[("names.csv", TABLE.as_bytes())])
}

#[test]
fn exact_names_come_likeliest_first_and_in_the_asked_language() {
    let base = base();
    assert_eq!(names_for(&base, "BUSH", Matching::Exact), ["George W. Bush", "Kate Bush", "Bush"]);
    assert_eq!(names_for(&base, "mercury", Matching::Exact), ["Mercury (planet)"]);
    assert!(names_for(&base, "Bus", Matching::Exact).is_empty());
    for (language, name, description) in [
        (Some("el-GR"), "Μάντσεστερ", "πόλη της Αγγλίας"),
        (Some("fr"), "Manchester", "city in England"),
        (None, "Manchester", "city in England"),
    ] {
        let hit = &find(&base, "manchester", Matching::Exact, language)[0];
        assert_eq!((&*hit.entity.name, &*hit.entity.description, hit.is_title), (name, description, true));
        let terms = &hit.entity.terms;
        assert!(
            crate::names::terms(description, None).iter().all(|term| terms.iter().any(|it| it.0 == *term))
        );
        assert!(terms.is_sorted_by_key(|it| it.0) && terms.iter().map(|it| it.1).sum::<f32>() <= 1.0);
    }
    assert!(
        base.has_name_starting("george w")
            && base.has_name_starting("kate bush")
            && base.has_name_starting("北京")
    );
    assert!(!base.has_name_starting("geor"));
}

#[test]
fn inflected_names_are_found_whatever_language_the_base_states() {
    let base = base();
    for (name, language, title) in [
        ("του Αλέξη Τσίπρα", Some("el"), "Αλέξης Τσίπρας"),
        ("της Αθήνας", None, "Αθήνα"),
        ("las universidades autónomas", Some("es"), "Universidad Autónoma"),
        ("Rolling Stone", Some("en"), "The Rolling Stones"),
        ("Kate Bush's", Some("en"), "Kate Bush"),
    ] {
        let hits = find(&base, name, Matching::Stemmed, language);
        assert_eq!(hits.iter().map(|hit| &*hit.entity.name).collect::<Vec<_>>(), [title], "{name}");
    }
    assert!(names_for(&base, "Man", Matching::Stemmed).is_empty());
}

#[test]
fn search_forgives() {
    let base = base();
    for (typed, name) in [
        ("James Hatfield", "James Hetfield"),
        ("Hatfield", "James Hetfield"),
        ("hetfeild", "James Hetfield"),
        ("hetfiield jams", "James Hetfield"),
        ("james hatfi", "James Hetfield"),
        ("jameshetfield", "James Hetfield"),
        ("hatfeild", "James Hetfield"),
        ("Man U", "Manchester United F.C."),
        ("manchester", "Manchester"),
        ("mnchester un", "Manchester United F.C."),
        ("George Bush", "George W. Bush"),
        ("president george bush", "George W. Bush"),
        ("the kate bush", "Kate Bush"),
        ("g", "George W. Bush"),
        ("ΤΣΙΠΡΑΣ", "Αλέξης Τσίπρας"),
        ("αλεξης τσυπρ", "Αλέξης Τσίπρας"),
        ("malga", "Málaga"),
        ("서울특", "서울특별시"),
        ("서울특벌시", "서울특별시"),
        ("大学", "北京大学"),
    ] {
        let hits = find(&base, typed, Matching::Search, None);
        assert_eq!(hits.first().map(|hit| &*hit.entity.name), Some(name), "{typed}");
        assert_eq!(hits[0].likeness == 1.0, matches!(typed, "manchester" | "ΤΣΙΠΡΑΣ"), "{typed}");
    }
    for typed in ["", "?!", "zebra", "John Hatfield"] {
        assert_eq!(names_for(&base, typed, Matching::Search), [""; 0], "{typed}");
    }
}

#[test]
fn the_popular_are_found_among_many_that_start_alike() {
    let mut builder = Builder::new(&BuildOptions::default()).unwrap();
    for number in 0..1500 {
        let (id, label) = (format!("Q{number}"), format!("Saint{} Church {number}", number % 300));
        let popularity = if number == 777 { 5000 } else { number % 7 };
        builder.add_entity(NewEntity { id: &id, label: &label, popularity, ..NewEntity::default() }).unwrap();
    }
    let base = builder.open("many").unwrap();
    for typed in ["s", "sa", "c", "church", "chruch", "s c", "church saint"] {
        assert_eq!(names_for(&base, typed, Matching::Search)[0], "Saint177 Church 777", "{typed}");
    }
    assert_eq!(names_for(&base, "church 1400", Matching::Search), ["Saint200 Church 1400"]);
}
