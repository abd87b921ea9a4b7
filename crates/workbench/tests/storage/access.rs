//! What each role may do, and that a layer does not exist for an outsider.

use goldlens_formats::Format;
use goldlens_model::{Offset, Submission};
use goldlens_workbench::*;

use crate::notation::{documents, file};
use crate::world::*;

/// Calls by the least role that they need: any, judge, manager.
async fn attempts(world: &World, person: &Actor, unit: i64) -> [Vec<Result<()>>; 3] {
    let layer = &world.entities;
    let only_entities =
        ExportOptions { layer: Some("entities".into()), ..ExportOptions::new(Format::Csv, None) };
    let promotion = MemberChange::roles(Roles::MANAGER);
    [
        vec![
            world.layer(person, layer).await.map(drop),
            world.next_task(person, layer, NextOptions::default()).await.map(drop),
            world.workload(person, layer).await.map(drop),
            world.why_no_task(person, layer).await.map(drop),
            world.history(person, layer, None, 9).await.map(drop),
            world.parked_tasks(person, layer).await.map(drop),
            world.units(person, layer, &UnitFilter::default()).await.map(drop),
            world.unit_history(person, layer, unit, false).await.map(drop),
            world.report_error(person, layer, unit, "Wrong.").await,
        ],
        vec![
            world.progress(person, layer).await.map(drop),
            world.batches(person, layer).await.map(drop),
            world.open_questions(person, layer).await.map(drop),
            world.answer(person, layer, 1, "No.").await,
            world.lens_queue(person, layer, ProposalStatus::Pending, 0).await.map(drop),
            world.unit_proposals(person, layer, unit).await.map(drop),
            world.rule_once(person, layer, unit, Offset(0), Ruling::Reject).await,
            world.take_unit(person, layer, unit).await.map(drop),
            world.reopen(person, layer, unit, "").await,
        ],
        vec![
            world.members(person, layer).await.map(drop),
            world.change_layer(person, layer, LayerChange::default()).await.map(drop),
            world.export(person, PROJECT, only_entities).await.map(drop),
            world.return_to_pool(person, layer, unit).await,
            world.reassign(person, layer, unit, "annotator1").await,
            world.set_member(person, PROJECT, Some("entities"), person.name(), promotion).await.map(drop),
        ],
    ]
}

async fn two_layers() -> World {
    let layers = vec!["entities".into(), "places=entities".into()];
    World::with_project(NewProject { layers, ..NewProject::default() }).await
}

async fn in_places(world: &World, name: &str, roles: Roles) -> Actor {
    let change = MemberChange { invite: true, ..MemberChange::roles(roles) };
    world.set_member(&world.admin, PROJECT, Some("places"), name, change).await.unwrap();
    world.act_as(&world.admin, name).await.unwrap()
}

#[tokio::test]
async fn each_role_can_do_what_it_needs_and_no_more() {
    let ladder = [Roles::default(), Roles::ANNOTATOR, Roles::JUDGE, Roles::MANAGER];
    for (rung, roles) in ladder.into_iter().enumerate() {
        let world = two_layers().await;
        world.add_gold(&[crate::notation::gold_document("d", "Oslo beat Rome.", OSLO)]).await;
        world.crowd(1).await;
        in_places(&world, "person", ANNOTATING_JUDGE.union(Roles::MANAGER)).await;
        let person = world.member("person", roles).await;
        let unit = world.list(UnitList::Gold).await[0].id;

        for (needed, results) in (1..).zip(attempts(&world, &person, unit).await) {
            for (position, result) in results.into_iter().enumerate() {
                let is_right = match &result {
                    Ok(()) => rung >= needed,
                    Err(Error::NotFound(_)) => rung == 0,
                    Err(Error::Forbidden(_)) => (1..needed).contains(&rung),
                    Err(_) => false,
                };
                assert!(is_right, "{roles:?}, call {position} of group {needed}: {result:?}");
            }
        }
    }
}

#[tokio::test]
async fn someone_elses_task_is_refused_and_nothing_changes() {
    let world = World::with_units(1).await;
    let [holder, other] = world.annotators().await;
    let task = world.claim(&holder).await;
    let results = [
        world.task(&other, task.id).await.map(drop),
        world.submit(&other, task.id, Submission::default()).await.map(drop),
        world.save(&other, &task, OSLO, 0).await.map(drop),
        world.renew(&other, task.id).await.map(drop),
        world.release(&other, task.id).await,
        world.skip(&other, task.id).await,
        world.park(&other, task.id, "Why?").await,
        world.pass_to_judge(&other, task.id).await,
    ];
    results.into_iter().for_each(|result| assert_refused(result, "Forbidden", "someone else"));
    assert_eq!(world.task(&holder, task.id).await.unwrap(), task);
}

#[tokio::test]
async fn layers_share_documents_but_not_work_or_people() {
    let world = two_layers().await;
    assert_eq!(world.add(&documents("d", 1)).await.units, 2);
    let [annotator] = world.annotators().await;
    let places = LayerName::new(PROJECT, "places");
    let manager = in_places(&world, "manager", Roles::MANAGER).await;
    let unit = world.work(&annotator, OSLO).await.unit;

    assert_eq!(world.progress(&manager, &places).await.unwrap().stages.fresh, 1);
    assert_eq!(world.project(&manager, PROJECT).await.unwrap().layers.len(), 1);
    assert_refused(world.unit_history(&manager, &places, unit, true).await, "NotFound", "no unit");
    let import =
        world.import(&manager, PROJECT, vec![file("a.txt", "Hi.")], Default::default(), |_| {}).await;
    assert_refused(import, "Forbidden", "all the project's layers");
    assert_refused(
        world.set_priority(&manager, PROJECT, 1, 1).await,
        "Forbidden",
        "all the project's layers",
    );
}

#[tokio::test]
async fn only_an_administrator_manages_accounts_and_projects() {
    let world = World::new().await;
    let manager = world.member("manager", Roles::MANAGER).await;
    let project = NewProject { name: "another".into(), ..NewProject::default() };
    let results = [
        world.create_project(&manager, project.clone()).await.map(drop),
        world.add_account(&manager, "new", true, None).await,
        world.accounts(&manager).await.map(drop),
        world.password_link(&manager, "manager").await.map(drop),
        world.set_admin(&manager, "manager", true).await,
        world.set_disabled(&manager, "manager", true).await,
        world.act_as(&manager, "manager").await.map(drop),
    ];
    results.into_iter().for_each(|result| assert_refused(result, "Forbidden", "Only a"));

    world.create_project(&world.admin, project).await.unwrap();
    assert_eq!(world.projects(&manager).await.unwrap().len(), 1);
    assert_refused(world.project(&manager, "another").await, "NotFound", "no project");
}
