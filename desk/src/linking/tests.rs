use goldlens_model::{Link, LinkOffer, LinkOffers, Range};
use proptest::collection::vec;

use super::answers::{Answers, Question};
use super::picker::Picker;
use super::*;
use crate::outbox::tests::Shared;
use crate::samples::{parse, review, runner, schema, task};

/// A picker for the first mention, and a clock.
struct Desk {
    editor: Editor,
    known: KnownLinks,
    answers: Answers,
    picker: Picker,
    now: u64,
}

fn link(given: &str) -> Link {
    Link::parse(given).unwrap()
}

fn offers(links: &str, more: bool) -> Option<LinkOffers> {
    let offer = |given: &str| LinkOffer {
        link: link(given),
        name: format!("Name of {given}"),
        description: String::new(),
        kind: String::new(),
        source: "atlas".into(),
        uses: 0,
    };
    let (nil_clusters, entities) = links.split_whitespace().map(offer).partition(|offer| offer.link.is_nil());
    Some(LinkOffers { entities, nil_clusters, more, unavailable: Vec::new() })
}

impl Desk {
    /// `links` are the mentions' own, with `-` for none, and `earlier` what the person has linked before.
    fn new(marked: &str, links: &str, earlier: &[(&str, &str)]) -> Desk {
        let (text, mut work) = parse(marked);
        work.spans
            .iter_mut()
            .zip(links.split(' '))
            .for_each(|(span, given)| span.link = Link::parse(given).ok());
        let mut editor = Editor::new(task(&text), schema());
        editor.edit(&|empty| empty.clone_from(&work)).unwrap();
        Desk::of(editor, earlier)
    }

    fn of(editor: Editor, earlier: &[(&str, &str)]) -> Desk {
        let (mut shelf, answers) = (Shared::default(), Answers::default());
        let mut known = KnownLinks::load(&shelf, "news");
        earlier
            .iter()
            .for_each(|&(words, given)| known.remember(&mut shelf, words.into(), link(given), None));
        let picker = Picker::open(Sources { editor: &editor, known: &known, answers: &answers }, vec![0]);
        Desk { editor, known, answers, picker, now: 10_000 }
    }

    fn type_in(&mut self, typed: &str) {
        let sources = Sources { editor: &self.editor, known: &self.known, answers: &self.answers };
        self.picker.type_in(sources, typed, self.now);
    }

    fn ask(&mut self) -> Option<(Question, bool)> {
        let question = self.picker.question(&self.editor);
        self.answers.begin(&question, true, true).map(|remote| (question, remote))
    }

    fn receive(&mut self, (question, remote): (Question, bool), reply: Option<LinkOffers>) {
        self.answers.finish(&question, remote, reply);
        self.picker
            .update(Sources { editor: &self.editor, known: &self.known, answers: &self.answers }, self.now);
    }

    /// Asks, is answered, and has time to read.
    fn reply(&mut self, reply: Option<LinkOffers>) {
        let asked = self.ask().unwrap();
        self.receive(asked, reply);
        self.now += 1000;
    }

    fn listed(&self) -> String {
        let links = self.picker.rows.iter().map(|row| row.link.as_ref().map_or("-", Link::as_str));
        links.collect::<Vec<_>>().join(" ")
    }

    fn enter(&self) -> Option<String> {
        Some(self.picker.choice(None, self.now).ok()?.map_or("-".into(), |link| link.to_string()))
    }

    fn says(&self) -> String {
        let sources = Sources { editor: &self.editor, known: &self.known, answers: &self.answers };
        self.picker.draw(sources, "").text_content().replace(['\u{2068}', '\u{2069}'], "")
    }
}

#[test]
fn enter_takes_nothing_until_the_ranking_could_be_read() {
    let mut desk = Desk::new("[Paris|LOC]", "-", &[("Paris", "Q3"), ("Paris", "wd:Q2"), ("Oslo", "Q4")]);
    assert_eq!((desk.listed().as_str(), desk.enter()), ("wd:Q2 Q3", None));
    let asked = desk.ask().unwrap();
    desk.receive(asked, offers("Q1 Q2", false));
    assert_eq!((desk.listed().as_str(), desk.enter()), ("Q1 Q2 Q3", None));
    assert!(desk.picker.choice(Some(1), desk.now).is_err(), "nor does a click");
    desk.now += 300;
    assert_eq!(desk.enter().unwrap(), "Q1");
    assert_eq!(desk.picker.rows[1].note, "yours before");
}

#[test]
fn a_list_that_was_walked_or_answered_only_grows_at_its_end() {
    let mut desk = Desk::new("[Paris|LOC]", "-", &[("Paris", "Q3")]);
    desk.picker.step(true);
    desk.reply(offers("Q1 Q3", true));
    assert!(desk.says().contains("Looking further"));
    desk.reply(offers("Q9 Q1", true));
    assert_eq!((desk.listed().as_str(), desk.enter().unwrap().as_str()), ("Q3 Q1 Q9", "Q3"));
    assert_eq!(desk.picker.rows[0].name, "Name of Q3");
    assert_eq!(desk.ask(), None);
}

#[test]
fn a_reply_to_what_was_typed_before_is_not_shown() {
    let mut desk = Desk::new("[Paris|LOC]", "-", &[]);
    desk.type_in("Par");
    let slow = desk.ask().unwrap();
    desk.type_in("Parma");
    assert_eq!(desk.picker.has_paused(desk.now + 150), [true, false]);
    desk.receive(slow, offers("Q1", false));
    assert_eq!(desk.listed(), "");
    desk.reply(offers("", false));
    assert!(desk.says().contains("Nothing found for “Parma”") && desk.enter().is_none());
    desk.type_in("Par");
    assert_eq!(desk.enter().unwrap(), "Q1");
    desk.type_in("Halo: Reach");
    assert_eq!((desk.listed().as_str(), desk.enter()), ("Q1", None));
}

#[test]
fn a_typed_link_needs_no_server_and_an_emptied_field_unlinks() {
    let mut desk = Desk::new("[Paris|LOC]", "Q7", &[]);
    assert_eq!(desk.enter().unwrap(), "Q7");
    for (typed, taken) in [("", "-"), (" dbr:Paris ", "dbr:Paris"), ("nil", "NIL"), ("NIL:a b", "NIL:a b")] {
        desk.type_in(typed);
        assert_eq!(desk.enter().unwrap(), taken);
        desk.reply(if typed.is_empty() { None } else { offers("Q1 NIL:x", false) });
        assert_eq!(desk.enter().unwrap(), taken);
        desk.answers.forgive();
    }
}

#[test]
fn a_redirected_link_is_described_and_its_target_offered() {
    let mut desk = Desk::new("[Paris|LOC]", "-", &[]);
    desk.type_in("Q8");
    desk.reply(offers("Q1", false));
    let rows: Vec<_> = desk.picker.rows.iter().map(|row| (row.name.as_str(), row.note)).collect();
    assert_eq!(rows, [("Name of Q1", "as typed"), ("Name of Q1", "where it redirects")]);
    assert_eq!(desk.enter().unwrap(), "Q8");
}

#[test]
fn nil_offers_the_clusters_of_the_gold_the_unit_and_the_person_or_a_new_one() {
    let earlier = [("Kim", "NIL:Kim"), ("Jo Li", "NIL:Jo_Li"), ("Jo Li", "Q5")];
    let mut desk = Desk::new("[Jo Li|PER] met [Al|PER] in [Oslo|LOC]", "- NIL:al Q585", &earlier);
    desk.type_in("NIL:");
    desk.reply(offers("Q1 NIL:gold", false));
    assert_eq!(desk.listed(), "NIL NIL:gold NIL:Jo_Li NIL:al NIL:Kim NIL:Jo_Li_2");
    desk.type_in("NIL:ki");
    assert_eq!(desk.listed(), "NIL:ki NIL:Kim");
}

#[test]
fn whoever_did_not_answer_is_named_and_asked_again_next_time() {
    let mut desk = Desk::new("[Paris|LOC] or [Paris|LOC]", "- Q2", &[]);
    desk.reply(None);
    assert!(desk.says().contains("The server did not answer"));
    assert_eq!((desk.enter().unwrap().as_str(), desk.ask()), ("Q2", None));
    desk.answers.forgive();
    desk.reply(offers("Q1", true));
    desk.reply(Some(LinkOffers { unavailable: vec!["Wikidata".into()], ..LinkOffers::default() }));
    assert!(desk.says().contains("Wikidata did not answer"));
    desk.answers.forgive();
    assert!(desk.ask().is_some_and(|(_, remote)| remote));
}

#[test]
fn a_judge_is_offered_each_versions_link() {
    let mut task = review(&["[Paris|LOC]", "[Paris|LOC]"]);
    task.versions[0].spans[0].link = Some(link("Q1"));
    task.versions[1].spans[0].link = Some(link("Q2"));
    let mut editor = Editor::new(task, schema());
    assert_eq!(editor.next_to_link().unwrap().range(), Range::new(0, 5));
    editor.begin_own_answer().unwrap();
    assert_eq!(Desk::of(editor, &[]).listed(), "Q1 Q2");
}

#[test]
fn a_name_holds_for_other_spellings_and_only_web_pages_are_opened() {
    let (mut names, page) = (names::EntityNames::default(), "https://www.wikidata.org/wiki/Q90");
    names.learn_from(&offers("Q90 Q1", false).unwrap(), page);
    assert_eq!(
        [page, "wd:Q90", "Q2"].map(|given| names.of(&link(given))),
        ["Name of Q90", "Name of Q90", "Q2"]
    );
    assert_eq!(
        ["Q90", "file:///notes", "NIL:a"].map(|given| web_address(&link(given)).is_some()),
        [true, false, false]
    );
}

#[test]
fn no_reply_changes_what_enter_takes() {
    let check = |events: Vec<usize>| {
        let (mut desk, mut under_way) = (Desk::new("[Paris|LOC]", "-", &[("Paris", "Q3")]), Vec::new());
        for (count, event) in events.into_iter().enumerate() {
            match event {
                0..4 => desk.type_in(["", "Par", "Q2", "NIL"][event]),
                4 | 5 => desk.picker.step(event == 4),
                6 => desk.now += 300,
                7..10 => under_way.extend(desk.ask()),
                _ if under_way.is_empty() => {}
                _ => {
                    let (before, reply) = (desk.enter(), ["Q1 Q2", "Q4 Q3 NIL:a", ""][count % 3]);
                    desk.receive(under_way.remove(0), offers(reply, true).filter(|_| event > 10));
                    assert_eq!(desk.enter(), before);
                }
            }
        }
        Ok(())
    };
    runner().run(&vec(0..13usize, 0..40), check).unwrap();
}
