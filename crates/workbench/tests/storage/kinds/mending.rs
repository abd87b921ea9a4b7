use super::*;

async fn mend(world: &World, opening: &str, mend: Mend) {
    let units = world.list(UnitList::All).await;
    let unit = units.iter().find(|unit| unit.excerpt.starts_with(opening)).unwrap().id;
    world.mend_break(&world.admin, &world.entities, unit, mend).await.unwrap();
    world.check_invariants().await;
}

#[tokio::test]
async fn joined_trees_go_back_to_annotation_and_other_gold_carries_over() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    let mut before = world.exported(None).await.remove(0).layers;
    mend(&world, "Slept", Mend::Join(Neighbour::Next)).await;

    let mut after = world.exported(None).await.remove(0).layers;
    assert_eq!((world.gold_of("syntax").await, world.gold_of("zero-anaphora").await), ((1, 2), (2, 2)));
    assert_ne!(before.remove("syntax"), after.remove("syntax"));
    assert_eq!(before, after);
    world.show_all_suggestions("syntax").await;
    let offered = world.offers("syntax").await.remove(0).1;
    assert_eq!((offered.len(), offered.iter().filter(|arc| arc.starts_with("root")).count()), (6 + 5, 1));
}

#[tokio::test]
async fn a_split_tree_goes_back_to_annotation_and_an_antecedent_stays() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    let before = world.exported(None).await.remove(0).layers;
    mend(&world, "Mina", Mend::SplitBefore("came".into())).await;
    mend(&world, "Woke", Mend::SplitBefore("up".into())).await;

    let after = world.exported(None).await.remove(0).layers;
    assert_eq!((world.gold_of("syntax").await, world.gold_of("roles").await), ((1, 5), (3, 5)));
    for layer in ["morphology", "senses", "zero-anaphora", "coreference"] {
        assert_eq!(before[layer], after[layer], "{layer}");
    }
}

#[tokio::test]
async fn a_split_word_is_annotated_again() {
    let world = project_of(&["entities", "morphology"]).await;
    world.add_gold(&[whole_story()]).await;
    mend(&world, "Slept", Mend::SplitBefore("ll".into())).await;
    assert_eq!(world.gold_of("morphology").await, (2, 4));
}
