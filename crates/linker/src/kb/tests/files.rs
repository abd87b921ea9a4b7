use std::io::Write;

use proptest::prelude::*;

use super::*;

fn whole() -> Vec<u8> {
    built(&[("names.csv", TABLE.as_bytes())], &BuildOptions::default()).unwrap().0
}

#[test]
fn the_same_entities_give_the_same_bytes_however_they_come() {
    let (header, rows) = TABLE.split_once('\n').unwrap();
    let rows: Vec<&str> = rows.lines().rev().collect();
    let [one, other] = [&rows[..5], &rows[5..]].map(|rows| format!("{header}\n{}\n", rows.join("\n")));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(one.as_bytes()).unwrap();
    let streams = other.as_bytes().chunks(100).flat_map(|part| {
        let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
        bzip2.write_all(part).unwrap();
        bzip2.finish().unwrap()
    });
    let files: [(&str, &[u8]); 2] =
        [("one", &gzip.finish().unwrap()), ("other.bz2", &streams.collect::<Vec<_>>())];
    assert!(built(&files, &BuildOptions::default()).unwrap().0 == whole());
    assert!(built(&[("ready.kb", &whole())], &BuildOptions::default()).unwrap().0 == whole());

    let cut = built(&[("cut.gz", &files[0].1[..60])], &BuildOptions::default()).unwrap_err();
    assert!(
        cut.kind() == io::ErrorKind::InvalidData && cut.to_string().starts_with("cut.gz: cannot be read")
    );
}

#[test]
fn damage_and_newer_formats_are_refused() {
    let whole = whole();
    let refusal = |bytes: &[u8]| opened(bytes).err().expect("it is refused").to_string();
    for at in (file::MARK.len() + 4..whole.len()).step_by(whole.len() / 100).chain([whole.len() - 1]) {
        let mut changed = whole.clone();
        changed[at] ^= 4;
        assert!(refusal(&changed).contains("damaged") && refusal(&whole[..at]).contains("damaged"), "{at}");
    }
    let mut newer = whole.clone();
    newer[file::MARK.len()] += 1;
    assert!(refusal(&newer).contains("is of format 2, and this Goldlens reads format 1"));
    assert!(
        refusal(b"").contains("not a knowledge base")
            && refusal(TABLE.as_bytes()).contains("not a knowledge")
    );
    let adopted = built(&[("cut.kb", &whole[..500])], &BuildOptions::default()).unwrap_err();
    assert!(adopted.to_string().starts_with("cut.kb: the knowledge base is damaged"));
}

#[test]
fn a_build_that_is_stopped_or_fails_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = inputs_in(
        folder.path(),
        &[("a.csv", TABLE.as_bytes()), ("b.csv", b"id,label\n7,x"), ("out", b"old")],
    );
    let (out, options) = (&inputs[2].path, BuildOptions::default());
    let stopped = build(&inputs[..1], &options, out, &mut |share| share < 1.0).unwrap_err();
    assert_eq!(stopped.kind(), io::ErrorKind::Interrupted);
    assert_eq!(
        build(&inputs[..2], &options, out, &mut |_| true).unwrap_err().kind(),
        io::ErrorKind::InvalidData
    );
    assert_eq!(std::fs::read(out).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn an_empty_base_answers() {
    let base = Builder::new(&BuildOptions::default()).unwrap().open("empty").unwrap();
    assert!(names_for(&base, "anything", Matching::Search).is_empty());
    assert!(matches!(look_up(&base, "Q1"), Lookup::Foreign));
}

static WHOLE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(whole);

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 300, ..Default::default() })]

    /// A large file is not read whole when it is opened, so it may be damaged where no checksum is looked at.
    #[test]
    fn unnoticed_damage_gives_an_answer_or_an_error(changes in prop::collection::vec((20..3000usize, any::<u8>()), 1..20)) {
        let mut bytes = WHOLE.clone();
        let end = bytes.len() - 8;
        changes.iter().for_each(|(at, byte)| bytes[at % (end - 64)] = *byte);
        let footer_at = end - 64;
        let content = file::checksum(&bytes[..end]).to_le_bytes();
        bytes[end..end + 4].copy_from_slice(&content);
        let footer = file::checksum(&bytes[footer_at..end + 4]).to_le_bytes();
        bytes[end + 4..].copy_from_slice(&footer);
        let Ok(base) = opened(&bytes) else { return Ok(()) };
        for matching in [Matching::Exact, Matching::Stemmed, Matching::Search] {
            for name in ["m", "bush", "james hatfield", "της Αθήνας"] {
                let hits = base.find(&NameQuery { name, matching, language: Some("el"), limit: 5 });
                prop_assert!(hits.map_or(true, |hits| hits.len() <= 5));
            }
        }
    }
}
