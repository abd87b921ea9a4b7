//! Seeded runs of everything that people do, in any order. None may end with work that waits unseen.

use goldlens_model::{Document, Offset, Task};
use goldlens_workbench::*;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::notation::{documents, gold_document};
use crate::world::*;

/// Before any break is mended.
const UNITS: i64 = 18;
const STEPS: u32 = 350;
const ROLES: [Roles; 5] = [
    Roles::ANNOTATOR,
    Roles::ANNOTATOR,
    Roles::JUDGE,
    ANNOTATING_JUDGE,
    Roles { annotator: true, judge: false, manager: true },
];

struct Simulation {
    world: World,
    people: Vec<Actor>,
    /// Every task given out, with its latest revision, so that old ones are acted on too.
    tasks: Vec<(Actor, Task, u32)>,
    random: StdRng,
}

impl Simulation {
    async fn new(seed: u64) -> Simulation {
        let world = World::new().await;
        let people = world.crowd(3 + seed as usize % 4).await;
        let in_greek = |document| Document { language: Some("el".into()), ..document };
        world.add(&documents("d", 10)).await;
        let three = ImportOptions { annotators: Some(3), ..ImportOptions::default() };
        world.try_add(&Vec::from_iter(documents("greek", 3).into_iter().map(in_greek)), three).await.unwrap();
        let pilot = ImportOptions { pilot: true, priority: 1, ..ImportOptions::default() };
        world.try_add(&documents("pilot", 3), pilot).await.unwrap();
        let tests = ["t0", "t1"].map(|id| gold_document(id, "Oslo beat Rome.", OSLO));
        world
            .try_add(&tests, ImportOptions { kind: ImportAs::Tests, ..ImportOptions::default() })
            .await
            .unwrap();
        world.change(LayerChange { test_percent: Some(15), ..LayerChange::default() }).await;
        Simulation { world, people, tasks: Vec::new(), random: StdRng::seed_from_u64(seed) }
    }

    async fn step(&mut self) -> Result<()> {
        let Simulation { world, people, tasks, random } = self;
        let (admin, layer) = (&world.admin, &world.entities);
        let person = people.choose(random).unwrap();
        let unit = random.random_range(1..=UNITS + 10);
        match random.random_range(0..108) {
            0..30 => {
                let besides = tasks.last().filter(|_| random.random_bool(0.3)).map(|(_, task, _)| task.id);
                let task = world.next_task(person, layer, NextOptions { besides, stage: None }).await?;
                tasks.extend(task.map(|task| (person.clone(), task, 0)));
            }
            30..32 => world.let_leases_expire(),
            32..34 => world.remove(person).await,
            34..39 => {
                let languages = Some(Vec::from_iter(random.random_bool(0.2).then(|| "en".into())));
                let roles = MemberChange::roles(*ROLES.choose(random).unwrap());
                let cap = Some(if random.random_bool(0.2) { 4 } else { 0 });
                world.join(person.name(), MemberChange { languages, cap, ..roles }).await;
            }
            39..41 => world.reassign(admin, layer, unit, person.name()).await?,
            41..42 => world.return_to_pool(admin, layer, unit).await?,
            42..44 => world.reopen(admin, layer, unit, "").await?,
            44..46 => drop(world.unit_history(person, layer, unit, true).await?),
            46..50 => {
                let taker = if random.random() { admin } else { person };
                tasks.push((taker.clone(), world.take_unit(taker, layer, unit).await?, 0));
            }
            50..52 => match world.mend_break(admin, layer, unit, Mend::SplitAt(Offset(5))).await {
                Err(Error::Invalid { .. }) => {}
                outcome => drop(outcome?),
            },
            52..55 => drop(world.mend_break(admin, layer, unit, Mend::Join(Neighbour::Next)).await?),
            55..57 => {
                let standing = if random.random() { Standing::Withdrawn } else { Standing::Present };
                world
                    .set_standing(
                        admin,
                        PROJECT,
                        ["d0", "pilot0", "t0"].choose(random).unwrap(),
                        standing,
                        "",
                    )
                    .await?;
            }
            57..58 => world.set_test_unit(admin, layer, unit, random.random()).await?,
            _ => return self.act_on_a_task().await,
        }
        Ok(())
    }

    async fn act_on_a_task(&mut self) -> Result<()> {
        let Simulation { world, tasks, random, .. } = self;
        let reach = if random.random_bool(0.7) { 3 } else { 30 };
        let Some((person, task, revision)) = tasks.iter_mut().nth_back(random.random_range(0..reach)) else {
            return Ok(());
        };
        let version = fitting(task, [OSLO, OSLO, OSLO, ROME].choose(random).unwrap());
        match random.random_range(0..20) {
            0..3 => world.skip(person, task.id).await,
            3..5 => world.park(person, task.id, "Why?").await,
            5 => world.release(person, task.id).await,
            6 => world.pass_to_judge(person, task.id).await,
            7 => world.save(person, task, version, 0).await.map(drop),
            _ => world
                .revise(person, task, version, *revision)
                .await
                .map(|receipt| *revision = receipt.revision),
        }
    }

    /// Questions are answered, and whoever is left does all that they are given.
    async fn wind_down(&self) {
        let (world, layer) = (&self.world, &self.world.entities);
        for question in world.open_questions(&world.admin, layer).await.unwrap() {
            world.answer(&world.admin, layer, question.id, "As you think.").await.unwrap();
        }
        world.clock().advance(LEASE * 1000);
        let mut is_moving = true;
        while std::mem::take(&mut is_moving) {
            for person in &self.people {
                if world.layer(person, layer).await.is_ok()
                    && let Some(task) = world.next(person).await
                {
                    assert!(world.send(person, &task, fitting(&task, OSLO)).await.counted);
                    is_moving = true;
                }
            }
        }
    }
}

/// A unit that was split lacks some of the words.
fn fitting<'a>(task: &Task, mark: &'a str) -> &'a str {
    if task.text.contains(&mark[..4]) { mark } else { "" }
}

#[tokio::test]
async fn every_unit_ends_as_gold_or_as_stuck_with_a_reason_and_a_manager_can_finish_those() {
    let seeds = std::env::var("GOLDLENS_TEST_SEEDS").map_or(8, |count| count.parse().unwrap());
    let mut stuck_in_all = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut simulation = Simulation::new(seed).await;
        for step in 0..STEPS {
            let outcome = simulation.step().await;
            assert!(!matches!(outcome, Err(Error::Storage(_) | Error::Invalid { .. })), "{outcome:?}");
            if step % 5 == 0 {
                simulation.world.check_invariants().await;
            }
        }
        simulation.wind_down().await;

        let world = &simulation.world;
        let (progress, stuck) = (world.overview().await, world.list(UnitList::Stuck).await);
        assert_eq!(progress.stages.gold + stuck.len() as u64, progress.stages.total, "{progress:?}");
        assert_eq!(progress.stuck.iter().map(|stuck| stuck.units).sum::<u64>(), stuck.len() as u64);
        stuck_in_all += stuck.len();
        for unit in stuck {
            let task = world.take_unit(&world.admin, &world.entities, unit.id).await.unwrap();
            assert!(
                unit.stuck.is_some() && world.send(&world.admin, &task, fitting(&task, OSLO)).await.counted
            );
        }
        assert_eq!(world.stages().await.gold, progress.stages.total);
        world.check_invariants().await;
    }
    assert!(stuck_in_all > 0, "the runs are too tame to leave anything stuck");
}
