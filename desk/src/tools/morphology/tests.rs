use goldlens_model::vocabulary::{FEATS, UPOS, XPOS};
use goldlens_model::{Schema, Segment, Span, Stage, Task};
use proptest::prelude::*;

use super::notation::{Notation, line, says};
use super::*;
use crate::samples::{runner, task};

fn schema() -> Schema {
    Schema::preset("morphology").unwrap()
}

fn read(surface: &str, typed: &str) -> Result<Vec<Vec<String>>, String> {
    let words = Notation { tags: &schema().features[0].tags, surface }.read(typed).words?;
    Ok(words.iter().map(|word| word.iter().map(|s| format!("{} {}", s.form, s.tag)).collect()).collect())
}

struct Desk(MorphologyTool, Editor);

impl Desk {
    fn on(task: Task) -> Desk {
        let editor = Editor::new(task, schema());
        Desk(MorphologyTool::new(&editor), editor)
    }

    /// Each is a key's name after `@`, with `⇧` or `^` for a modifier, or else what the field holds.
    fn give(&mut self, inputs: &[&str]) -> Option<Outcome> {
        let mut last = None;
        for text in inputs {
            let input = text.strip_prefix('@').map_or(Input::Typed(text), |key| {
                let (shift, control) = (key.starts_with('⇧'), key.starts_with('^'));
                Input::Key(Press {
                    key: key.trim_start_matches(['⇧', '^']),
                    shift,
                    control,
                    ..Press::default()
                })
            });
            last = self.0.handle(&mut self.1, input);
        }
        last
    }

    fn field(&self) -> Option<String> {
        Some(self.0.entry(&self.1).text).filter(|_| self.0.is_open)
    }

    fn work(&self) -> String {
        line(self.1.spans(), false)
    }
}

#[test]
fn a_line_reads_as_words_of_segments() {
    let cases: &[(&str, &str, &[&[&str]])] = &[
        ("했다", "하/VV+았/ep+다/Ef", &[&["하 VV", "았 EP", "다 EF"]]),
        ("했다", " 하/ㅍㅍ + 았/데 + 다/ㄷㄹ ", &[&["하 VV", "았 EP", "다 EF"]]),
        ("간", "가/ㅍㅍ+ㄴ/ㄷ스", &[&["가 VV", "ㄴ ETM"]]),
        ("서울", "ㅜㅞ", &[&["서울 NNP"]]),
        ("학생들은", "nng+들/XSN+은/JX", &[&["학생 NNG", "들 XSN", "은 JX"]]),
        ("dog", "/NOUN", &[&["dog NOUN"]]),
        ("del", "de/ADP el/DET", &[&["de ADP"], &["el DET"]]),
        ("+", "+/SW", &[&["+ SW"]]),
        ("/", "//SP", &[&["/ SP"]]),
        ("/", "/SP", &[&["/ SP"]]),
        ("\\", "\\/SW", &[&["\\ SW"]]),
        ("1/2", "1/SN+//SP+2/SN", &[&["1 SN", "/ SP", "2 SN"]]),
        ("C++", "C/SL++/SW++/SW", &[&["C SL", "+ SW", "+ SW"]]),
        ("C++", "c++/PROPN", &[&["c++ PROPN"]]),
        ("And/or", "and/or/CCONJ", &[&["and/or CCONJ"]]),
        ("10 000", "10 000/NUM", &[&["10 000 NUM"]]),
        ("NY", "New\\ York/PROPN", &[&["New York PROPN"]]),
    ];
    for (surface, typed, words) in cases {
        assert_eq!(read(surface, typed).unwrap(), *words, "{typed}");
    }
}

#[test]
fn a_slip_is_named_and_never_becomes_part_of_a_form() {
    for (typed, fault) in [
        ("하/VQ+았/EP", "\"VQ\" is not a tag"),
        ("하+았/EP", "\"하\" has no tag"),
        ("네", "\"네\" has no tag"),
        ("하/VV+", "A segment is missing"),
        ("하/", "A tag must follow"),
        ("VV+았/EP+다/EF", "VV needs its form"),
        ("VV+EF", "Only one tag"),
    ] {
        assert!(read("했다", typed).unwrap_err().starts_with(fault), "{typed}");
    }
}

#[test]
fn every_analysis_is_written_so_that_it_reads_back() {
    let (schema, form) = (schema(), "[aX하+/\\\\ ]{1,4}");
    let segment = (form, prop::sample::select(vec!["X", "VV"]));
    let segment = segment.prop_map(|(form, tag)| Segment { form, tag: tag.into() });
    let words = prop::collection::vec(prop::collection::vec(segment, 1..3), 1..3);
    let reads_back = |(surface, words): (String, notation::Words)| {
        let notation = Notation { tags: &schema.features[0].tags, surface: &surface };
        let spans = analyses::build(Range::of(&surface), words, &[]);
        prop_assert!(notation.read(&notation.write(&spans)).words.is_ok_and(|words| says(&spans, &words)));
        Ok(())
    };
    runner().run(&(form, words), reads_back).unwrap();
}

#[test]
fn completion_prefers_the_script_and_then_the_tags_in_use() {
    let mut korean = Desk::on(task("나 간다"));
    korean.give(&["나/n", "@Tab"]);
    assert_eq!(korean.field().unwrap(), "나/NNG");
    korean.give(&["나/pron", "@Enter", "가다/v", "@Enter"]);
    assert_eq!(korean.work(), "나/PRON 가다/VERB");

    let mut english = Desk::on(task("cats"));
    english.give(&["cat/", "@Enter"]);
    assert_eq!(english.work(), "");
    english.give(&["cat/n", "@ArrowDown", "@Enter"]);
    assert_eq!(english.work(), "cat/NUM");
}

#[test]
fn an_earlier_analysis_is_one_key_and_a_doubled_enter_does_not_submit() {
    let mut desk = Desk::on(task("배가 배가"));
    desk.give(&["NNG+가/JKS", "@Enter", "@Enter"]);
    assert_eq!((desk.work().as_str(), desk.field()), ("배/NNG+가/JKS 배/NNG+가/JKS", None));
    assert!(desk.give(&["@Enter"]).is_some());
    assert!(desk.give(&["@Enter"]).is_none());
    assert_eq!(Desk::on(task("배가 고프다")).field().unwrap(), "배/NNG+가/JKS");
}

#[test]
fn bad_input_waits_at_its_word_and_holds_the_submission_back() {
    let mut desk = Desk::on(task("one two"));
    desk.give(&["NUM", "@Enter", "NUM", "@Enter", "@ ", "two/QQ", "@Enter"]);
    assert!(desk.0.fault.contains("\"QQ\" is not a tag"));
    desk.give(&["@⇧Tab", "@Escape"]);
    assert!(desk.0.draw(&desk.1).text_content().contains("Not taken: two/QQ"));
    assert!(desk.0.before_submitting(&mut desk.1).is_err());
    assert_eq!(desk.field().unwrap(), "two/QQ");
    desk.give(&["@Escape", "@Delete"]);
    assert_eq!((desk.0.before_submitting(&mut desk.1), desk.work().as_str()), (Ok(()), "one/NUM two/NUM"));
}

#[test]
fn other_features_outlast_an_edit_where_they_still_apply() {
    let mut desk = Desk::on(task("dalo"));
    desk.give(&["dar/VERB lo/DET", "@⇧Enter", "da", "@⇧Enter", "VM", "@⇧Enter", "Mood=Imp", "@Enter"]);
    desk.give(&["@ ", "dar/AUX le/PRON", "@Enter"]);
    let features =
        |span: &Span| [FORM, UPOS, XPOS, FEATS].map(|name| span.feature(name).unwrap_or("_")).join(" ");
    assert_eq!(desk.1.spans().iter().map(features).collect::<Vec<_>>(), ["da _ VM Mood=Imp", "le _ _ _"]);
    desk.give(&["@ ", "dar/VV", "@⇧Enter", "ve", "@Enter"]);
    assert_eq!(
        (features(&desk.1.spans()[0]).as_str(), desk.1.spans()[0].morpheme),
        ("_ VERB _ Mood=Imp", None)
    );
}

#[test]
fn undo_in_an_untouched_field_goes_back_to_the_word() {
    let mut desk = Desk::on(task("red fox"));
    desk.give(&["ADJ", "@Enter", "@^z"]);
    assert_eq!((desk.work().as_str(), desk.0.position(), desk.field().unwrap().as_str()), ("", 0, "red/ADJ"));
}

#[test]
fn a_judge_sees_both_versions_and_can_give_a_third() {
    let version = |first, second| {
        let mut desk = Desk::on(task("del sol"));
        desk.give(&[first, "@Enter", second, "@Enter"]);
        desk.1.annotation().clone()
    };
    let versions = vec![version("de/ADP el/DET", "NOUN"), version("ADP", "PROPN")];
    let mut desk = Desk::on(Task { stage: Stage::Adjudicate, versions, ..task("del sol") });
    let drawing = desk.0.draw(&desk.1);
    let shown: Vec<String> =
        drawing.with_class("wordwise-version").iter().map(|e| e.text_content()).collect();
    assert_eq!((shown, desk.field()), (vec!["AdedeADPelelDET".into(), "BdelADP".into()], None));
    desk.0.begin_answer(&mut desk.1).unwrap();
    desk.give(&["de/ADP el/PRON", "@Enter"]);
    assert_eq!((desk.1.undecided(), desk.0.position(), desk.field()), (1, 1, None));
    desk.1.choose(Some(0)).unwrap();
    assert_eq!(desk.1.finish().unwrap().spans[1].segments(MORPHEMES)[0].tag, "PRON");
}

#[test]
fn half_of_a_multiword_token_cannot_be_submitted() {
    let version = |line| {
        let mut desk = Desk::on(task("al"));
        desk.give(&[line, "@Enter"]);
        desk.1.annotation().clone()
    };
    let versions = vec![version("a/ADP el/DET"), version("a/X el/DET")];
    let mut desk = Desk::on(Task { stage: Stage::Adjudicate, versions, ..task("al") });
    desk.1.choose(None).unwrap();
    assert!(desk.0.before_submitting(&mut desk.1).is_err());
    assert_eq!(desk.field().unwrap(), "a/ADP el/DET");
}

#[test]
fn the_picture_points_out_stressed_words_and_has_no_controls() {
    let mut desk = Desk::on(task("red foxes"));
    desk.give(&["ADJ", "@Enter", "fox/NOUN", "@Enter"]);
    let stressed = &[Range::new(4, 9)];
    let picture = with_scene(&desk.1, &|scene| goldlens_drawing::Scene { stressed, ..*scene }.picture());
    let cells: Vec<String> = picture.with_class("stressed").iter().map(|cell| cell.text_content()).collect();
    assert_eq!((cells, picture.with_class("morph-cell").len()), (vec!["foxesfoxNOUN".into()], 2));
    assert!(!picture.to_string().contains("data-"));
}
