use goldlens_workbench::*;

use super::on_all;
use crate::world::*;

fn transformer(model: &str) -> ServiceSettings {
    ServiceSettings::new("s", ServiceProtocol::Transformer, model)
}

#[tokio::test]
async fn a_model_that_cannot_be_loaded_stops_its_job_and_tells_only_an_administrator_why() {
    let (world, folder) = (World::new().await, tempfile::tempdir().unwrap());
    for model in ["http://127.0.0.1/ner", "models/ner.model", ""] {
        assert_refused(
            world.add_service(&world.admin, transformer(model)).await,
            "Invalid",
            "Hugging Face name",
        );
    }
    let path = folder.path().to_str().unwrap();
    world.register(transformer(path)).await;
    let text = ImportFile::InMemory { name: "a.txt".into(), bytes: "Oslo won.".into() };
    world.try_import(text, ImportOptions::default()).await.unwrap();

    let message = world.call(on_all()).await.message.unwrap();
    assert!(message.contains("could not be loaded") && !message.contains(path), "{message}");
    assert!(world.trial().await.reply.unwrap().contains("no config.json"));

    let other = tempfile::tempdir().unwrap();
    world.change_service(&world.admin, "s", transformer(other.path().to_str().unwrap())).await.unwrap();
    assert_refused(world.resume_call(&world.admin, &world.entities, "r").await, "Conflict", "would be mixed");
}
