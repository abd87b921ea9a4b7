use proptest::prelude::*;

use super::*;

#[test]
fn folding_drops_case_accents_and_punctuation() {
    for (name, folded) in [
        ("  São Paulo (state) ", "sao paulo state"),
        ("ΟΔΥΣΣΕΥΣ", "οδυσσευσ"),
        ("Οδυσσεύς", "οδυσσευσ"),
        ("Łódź–Straße", "lodz strasse"),
        ("U.S. Army", "us army"),
        ("J.R.R.Tolkien", "jrr tolkien"),
        ("George W. Bush", "george w bush"),
        ("O’Brien", "o brien"),
        ("İstanbul", "istanbul"),
        ("Толстой", "толстой"),
        ("서울특별시", "서울특별시"),
        ("दिल्ली", "दिल्ली"),
        ("ガンダム", "ガンダム"),
        ("ＮＨＫ", "nhk"),
        ("יְרוּשָׁלַיִם", "ירושלים"),
    ] {
        assert_eq!(fold(name), folded);
    }
}

#[test]
fn inflected_names_meet_their_titles() {
    for (inflected, title, language) in [
        ("του Αλέξη Τσίπρα", "Αλέξης Τσίπρας", Some("el")),
        ("της Αθήνας", "ΑΘΗΝΑ", None),
        ("της Ιταλίας", "Ιταλία", None),
        ("του Βελγίου", "Βέλγιο", None),
        ("των Ηνωμένων Πολιτειών", "Ηνωμένες Πολιτείες", None),
        ("του Κινήματος", "Κίνημα", None),
        ("los Estados Unidos", "Estado Unido", Some("es-MX")),
        ("the Beatles's", "Beatle", None),
        ("Москве", "Москва", Some("ru")),
    ] {
        assert_eq!(stemmed(inflected, language), stemmed(title, language));
    }
    assert_ne!(stemmed("Αθήνα", None), stemmed("Άθως", None));
}

#[test]
fn terms_are_content_words_in_any_form() {
    assert_eq!(terms("The cities of the guitarists", Some("en")), terms("city, guitar", None));
    assert_eq!(terms("της πόλης", Some("el")), terms("πόλη", None));
    assert_eq!(terms("北京大学", None), ["北京", "京大", "大学"].map(key));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    #[test]
    fn folding_twice_changes_nothing(name in "[a-cA-C. 'é-ïΑ-ώЀ-џ가-갛क-्]{0,12}") {
        let folded = fold(&name);
        prop_assert_eq!(fold(&folded), folded);
    }

    #[test]
    fn any_word_has_a_stem(word in "[α-ω]{1,5}(ε|α|ετε|αμε|ουσα|ματα|ιζω|ησε|θετε|ανε)|[ء-ي]{1,8}|[அ-்]{1,8}|[a-z]{1,3}[a-zа-я0-9]{0,6}") {
        for language in ["da", "de", "en", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "ro", "sv", "tr"] {
            prop_assert_eq!(stemmed(&word, Some(language)).is_empty(), fold(&word).is_empty());
        }
    }
}
