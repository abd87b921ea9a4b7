use goldlens_bench::Reply;
use serde_json::json;

use crate::world::{Person, World};

fn upload(person: &Person, file: (&str, &str), fields: &[(&str, &str)]) -> Reply {
    send_form(person, "/api/v1/projects/p/import", &[file], fields)
}

pub fn send_form(person: &Person, path: &str, files: &[(&str, &str)], fields: &[(&str, &str)]) -> Reply {
    let part = |disposition: String, content: &str| {
        format!("--edge\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n")
    };
    let mut body: String = files
        .iter()
        .map(|(name, content)| part(format!("name=\"file\"; filename=\"{name}\""), content))
        .collect();
    body.extend(fields.iter().map(|(name, value)| part(format!("name=\"{name}\""), value)));
    let client = person.0.with("content-type", "multipart/form-data; boundary=edge");
    client.send("POST", path, format!("{body}--edge--\r\n").as_bytes()).unwrap()
}

#[test]
fn a_manager_uploads_and_downloads() {
    let world = World::with_texts(&["Not yet annotated"]);
    let manager = world.member("manager", "manager");
    let table = ("gold.csv", "id;text;start;end;label\ng1;=Oslo won;1;5;CITY\n");

    assert_eq!(upload(&world.member("one", "annotator"), table, &[]).status, 403);
    assert!(
        upload(&manager, table, &[("as", "gold")]).json()["problems"][0]
            .as_str()
            .unwrap()
            .starts_with("gold.csv line 2")
    );
    assert_eq!(
        upload(&manager, table, &[("as", "gold"), ("add_labels", "true")]).json()["added_labels"],
        json!(["CITY"])
    );

    let download = manager.get("/api/v1/projects/p/export?format=csv&lens=min&layer=");
    assert_eq!(download.text(), world.export(&["--to", "csv", "--lens", "min"]));
    assert!(download.text().contains("'=Oslo won"));
    assert_eq!(["goldlens-units", "goldlens-not-gold"].map(|name| download.header(name)), ["1", "1"]);
    assert!(download.header("content-disposition").contains("p-min.csv"));
    assert_eq!(manager.get("/api/v1/projects/p/export?lens=mega").status, 422);
}
