//! Proposals follow the gold, and rulings hold wherever a mention recurs.

use goldlens_formats::Format;
use goldlens_lenses::{FileLenses, Lens};
use goldlens_model::{Offset, Part};
use goldlens_workbench::*;

use crate::export::random_gold;
use crate::notation::{document, gold_document};
use crate::world::*;

const TEXT: &str = "In Lincoln, Nebraska.";
const WHOLE: &str = "Lincoln, Nebraska|LOC";
const SPLIT: &str = "Lincoln|LOC; Nebraska|LOC";

impl World {
    async fn with_places(ids: &[&str]) -> World {
        let world = World::new().await;
        world.add_gold(&Vec::from_iter(ids.iter().map(|id| gold_document(id, TEXT, WHOLE)))).await;
        world
    }

    async fn pending(&self) -> Vec<Proposal> {
        self.lens_queue(&self.admin, &self.entities, ProposalStatus::Pending, 0).await.unwrap().proposals
    }

    async fn rule_on(&self, proposal: &Proposal, ruling: Ruling) {
        self.rule(&self.admin, &self.entities, &proposal.id, ruling).await.unwrap();
    }

    async fn max(&self) -> Vec<String> {
        self.exported_marks(Some(Lens::Max)).await
    }

    async fn correct(&self, unit: i64, marks: &str) {
        let task = self.take_unit(&self.admin, &self.entities, unit).await.unwrap();
        self.send(&self.admin, &task, marks).await;
    }
}

#[tokio::test]
async fn inner_mentions_are_proposed_once_their_unit_is_gold() {
    let world = World::new().await;
    world.add(&[document("d", "The Bank of Spain fell.")]).await;
    for person in world.crowd(3).await {
        assert!(world.pending().await.is_empty());
        world.work(&person, "Bank of Spain|ORG; Spain|LOC").await;
    }

    let proposal = world.pending().await.remove(0);
    let example = &proposal.examples[0];
    assert_eq!([&example.before, &proposal.surface, &example.after], ["The ", "Bank of Spain", " fell."]);
    assert_eq!(world.exported_marks(Some(Lens::Min)).await, ["Bank of Spain|ORG"]);
    assert_eq!(world.exported_marks(Some(Lens::Omax)).await, ["Bank of Spain|ORG; Spain|LOC"]);
}

#[tokio::test]
async fn a_part_takes_its_link_from_the_name_that_gold_uses_most() {
    let world = World::with_places(&["first"]).await;
    assert_eq!(world.max().await[0], SPLIT);
    // An entity needs three quarters of the name's linked uses.
    for (number, (link, taken)) in
        [("|dbr:A", true), ("|dbr:B", false), ("|dbr:A", false), ("|dbr:A", true)].into_iter().enumerate()
    {
        world
            .add_gold(&[gold_document(&number.to_string(), "Nebraska", &format!("Nebraska|LOC{link}"))])
            .await;
        assert_eq!(world.max().await[0], format!("{SPLIT}{}", if taken { link } else { "" }), "use {number}");
    }
}

#[tokio::test]
async fn a_ruling_holds_wherever_the_mention_recurs_until_it_is_withdrawn() {
    let world = World::with_places(&["a", "b"]).await;
    let proposal = world.pending().await.remove(0);
    assert_eq!(proposal.occurrences, 2);
    let state = Part { start: Offset(9), end: Offset(17), label: "ORG".into(), ..Part::default() };
    world.rule_on(&proposal, Ruling::Accept { parts: vec![proposal.parts[0].clone(), state] }).await;
    world.add_gold(&[gold_document("later", TEXT, WHOLE)]).await;
    assert_eq!(world.max().await, ["Lincoln|LOC; Nebraska|ORG"; 3]);
    assert!(world.pending().await.is_empty());

    world.rule_on(&proposal, Ruling::Reject).await;
    assert_eq!(world.max().await, [WHOLE; 3]);
    world.rule_on(&proposal, Ruling::Withdraw).await;
    assert_eq!(world.max().await, [SPLIT; 3]);
    assert_eq!(world.proposal(&world.admin, &world.entities, &proposal.id).await.unwrap().examples.len(), 3);
}

#[tokio::test]
async fn parts_that_do_not_fit_are_refused() {
    let world = World::with_places(&["a"]).await;
    let parts = vec![Part { start: Offset(9), end: Offset(40), label: "LOC".into(), ..Part::default() }];
    let ruled = world
        .rule(&world.admin, &world.entities, &world.pending().await[0].id, Ruling::Accept { parts })
        .await;
    assert_refused(ruled, "Invalid", "cannot be split like this");
}

#[tokio::test]
async fn an_override_holds_for_one_occurrence_until_that_mention_changes() {
    let world = World::with_places(&["a", "b"]).await;
    let unit = world.list(UnitList::Gold).await[0].id;
    world.rule_once(&world.admin, &world.entities, unit, Offset(3), Ruling::Reject).await.unwrap();
    assert_eq!(world.max().await, [WHOLE, SPLIT]);
    assert_eq!(world.pending().await[0].occurrences, 1);

    world.correct(unit, &format!("In|OTHER; {WHOLE}")).await;
    assert_eq!(world.max().await[0], format!("In|OTHER; {WHOLE}"));
    world.correct(unit, "Lincoln, Nebraska|LOC|NIL").await;
    assert_eq!(world.max().await[0], "Lincoln|LOC|NIL; Nebraska|LOC");
}

#[tokio::test]
async fn a_changed_or_reopened_mention_leaves_no_stale_decomposition() {
    let world = World::with_places(&["a", "b"]).await;
    let units = world.list(UnitList::Gold).await;
    assert_eq!(world.pending().await.len(), 1);
    world.correct(units[0].id, "Lincoln|PER").await;
    world.reopen(&world.admin, &world.entities, units[1].id, "").await.unwrap();

    assert_eq!(world.max().await, ["Lincoln|PER"]);
    assert!(world.pending().await.is_empty());
    let left = world.unit_proposals(&world.admin, &world.entities, units[0].id).await.unwrap();
    assert_eq!((left.len(), left[0].status), (1, ProposalStatus::Whole));
}

#[tokio::test]
async fn an_export_counts_unverified_proposals_and_can_leave_them_out() {
    let world = World::with_places(&["a"]).await;
    let max = ExportOptions::new(Format::Jsonl, Some(Lens::Max));
    let verified = ExportOptions { verified_only: true, ..max.clone() };
    assert_eq!(world.download(max.clone()).await.1.unverified, 1);
    assert_eq!(entity_marks(&world.exported_with(verified.clone()).await[0]), WHOLE);

    let proposal = world.pending().await.remove(0);
    world.rule_on(&proposal, Ruling::Accept { parts: proposal.parts.clone() }).await;
    assert_eq!(world.download(max).await.1.unverified, 0);
    assert_eq!(entity_marks(&world.exported_with(verified.clone()).await[0]), SPLIT);

    let copy = World::new().await;
    copy.add_gold(&world.exported(None).await).await;
    assert_eq!(entity_marks(&copy.exported_with(verified).await[0]), SPLIT);
}

#[tokio::test]
async fn proposals_follow_a_label_that_an_import_adds() {
    let world = World::with_project(NewProject { labels: vec!["PER".into()], ..NewProject::default() }).await;
    world.add_gold(&[gold_document("a", "Sir Patrick Stewart", "Sir Patrick Stewart|PER")]).await;
    assert_eq!(world.max().await[0], "Sir Patrick Stewart|PER");

    let adding = ImportOptions { add_labels: true, ..as_gold() };
    world.try_add(&[gold_document("b", "Mayor", "Mayor|ROLE")], adding).await.unwrap();
    assert_eq!(world.max().await[0], "Sir|ROLE; Patrick Stewart|PER");
}

#[tokio::test]
async fn a_project_whose_gold_came_bit_by_bit_gives_the_same_lenses_as_its_file() {
    for seed in 0..4 {
        let world = World::new().await;
        let gold = random_gold(seed, 40);
        let mut lenses = FileLenses::default();
        for documents in gold.chunks(4) {
            world.add_gold(documents).await;
            world.tend().await.unwrap();
            documents.iter().for_each(|document| lenses.learn(document));
        }
        for lens in [Lens::Min, Lens::Max, Lens::Omax] {
            let viewed = gold.iter().cloned().map(|mut document| {
                lenses.apply(lens, &mut document);
                entity_marks(&document)
            });
            assert_eq!(
                world.exported_marks(Some(lens)).await,
                Vec::from_iter(viewed),
                "{lens:?}, seed {seed}"
            );
        }
    }
}
