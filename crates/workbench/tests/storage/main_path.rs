//! From raw text to an exported gold set.

use goldlens_lenses::Lens;
use goldlens_model::Stage;
use goldlens_workbench::*;

use crate::notation::document;
use crate::world::*;

#[tokio::test]
async fn text_goes_through_annotation_and_review_to_a_lens_export() {
    let world = World::new().await;
    let [first, second] = world.annotators().await;
    let judge = world.judge().await;
    let layer = &world.entities;
    let place = "Lincoln, Nebraska|LOC";

    world.add(&[document("agreed", "Born in Lincoln, Nebraska.")]).await;
    world.work(&first, place).await;
    world.work(&second, place).await;
    let check = world.work(&judge, place).await;
    assert_eq!((check.stage, shown(&check)), (Stage::CrossCheck, vec![place.into()]));
    assert_eq!(world.outcome(check.unit).await, (place.into(), DecisionKind::Confirmed));

    world.add(&[document("disputed", "Oslo beat Rome.")]).await;
    world.work(&first, OSLO).await;
    world.work(&second, ROME).await;
    let dispute = world.work(&judge, BOTH).await;
    assert_eq!((dispute.stage, shown(&dispute)), (Stage::Adjudicate, vec![OSLO.into(), ROME.into()]));
    assert_eq!(world.outcome(dispute.unit).await, (BOTH.into(), DecisionKind::Adjudicated));

    world.tend().await.unwrap();
    let queue = world.lens_queue(&judge, layer, ProposalStatus::Pending, 0).await.unwrap();
    let [proposal] = &queue.proposals[..] else { panic!("{queue:?}") };
    world.rule(&judge, layer, &proposal.id, Ruling::Accept { parts: proposal.parts.clone() }).await.unwrap();
    assert_eq!(world.exported_marks(Some(Lens::Min)).await, [place, BOTH]);
    assert_eq!(world.exported_marks(Some(Lens::Max)).await, ["Lincoln|LOC; Nebraska|LOC", BOTH]);

    assert_eq!(world.stages().await, StageCounts { total: 2, gold: 2, ..StageCounts::default() });
    assert_eq!(world.list(UnitList::Gold).await.len(), 2);
    assert_eq!(world.history(&first, layer, None, 10).await.unwrap().len(), 2);
    assert_eq!(world.workload(&judge, layer).await.unwrap().reviewed, 2);
    assert_eq!(world.why_no_task(&first, layer).await.unwrap().code, "all_gold");
    assert_eq!(world.batches(&judge, layer).await.unwrap().iter().map(|batch| batch.gold).sum::<u64>(), 2);
}

#[tokio::test]
async fn the_first_administrator_signs_in_and_makes_a_token() {
    let world = World::new().await;
    let secret = world.setup_secret().await.unwrap().unwrap();
    let admin = world.accept_invitation(&secret, "admin", "a long password").await.unwrap();

    assert_eq!(world.sign_in("Admin", "a long password", "here").await.unwrap(), admin);
    world.create_session("cookie", admin.id(), "", "").await.unwrap();
    assert_eq!(world.session("cookie").await.unwrap().unwrap().0, admin);
    let token = world.create_token(&admin, "script").await.unwrap();
    assert_eq!(world.token_holder(&token).await.unwrap(), admin);
    assert_eq!(world.projects(&admin).await.unwrap()[0].name, PROJECT);
}
