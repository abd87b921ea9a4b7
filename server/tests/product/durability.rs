use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use goldlens_bench::{Balancer, Crowd, Habits, Installation, ask_postgres};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::world::{LAYER, Person, installation, write};

const TIRELESS: Habits = Habits {
    pause: Duration::ZERO,
    drafts: 2,
    idle_pause: Duration::from_millis(10),
    backoff: Duration::from_micros(500),
};

/// The rows of a query's one column.
pub fn ask_sqlite(site: &Installation, query: &str) -> anyhow::Result<Vec<String>> {
    let database = rusqlite::Connection::open(site.database())?;
    let rows: rusqlite::Result<_> = database.prepare(query)?.query_map([], |row| row.get(0))?.collect();
    Ok(rows?)
}

#[test]
fn a_hundred_kills_under_load_lose_no_draft_submission_or_decision() {
    let site = installation();
    let is_postgres = site.database().contains("://");
    // There it is not the killed process that writes to disk.
    let rounds = if is_postgres { 5 } else { 100 };
    let (mut crowd, mut server) = Crowd::gather(&site, 6, 3000).unwrap();
    let (balancer, mut random) = (Balancer::over([&server]), StdRng::seed_from_u64(9));
    let killing = crowd.work(&balancer, TIRELESS, |shift| {
        shift.wait_for_submissions(30)?;
        for _ in 0..rounds {
            shift.wait_for_submissions(shift.submissions.load(Relaxed) + 1)?;
            std::thread::sleep(Duration::from_micros(random.random_range(0..20_000)));
            balancer.remove(&server);
            // Dropping it sends SIGKILL.
            drop(server);
            server = site.start(&["serve"])?;
            balancer.add(&server);
        }
        shift.wait_for_submissions(shift.submissions.load(Relaxed) + 6)?;
        Ok((server, shift.retries.load(Relaxed)))
    });
    let (server, retries) = killing.unwrap();
    drop(server);

    let ask = |query: &str| {
        if is_postgres { ask_postgres(site.database(), query) } else { ask_sqlite(&site, query) }
    };
    crowd.audit(ask).unwrap();
    assert!(retries >= rounds, "the kills cut only {retries} requests short");
    assert!(!ask("SELECT kind FROM decision").unwrap().is_empty());
    assert!(is_postgres || ask("PRAGMA integrity_check").unwrap() == ["ok"]);
}

#[test]
#[cfg(unix)]
fn a_killed_import_leaves_nothing_and_can_be_run_again() {
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    let server = site.start(&["serve"]).unwrap();
    let manager = Person::new(&server, &site.add_member("p", "manager", "manager").unwrap());
    let lines: String = (0..30_000)
        .map(|n| format!("{}\n", json!({ "id": n, "text": format!("Oslo won game {n}") })))
        .collect();
    let total = || manager.get(&format!("{LAYER}/progress")).json()["stages"]["total"].clone();

    // It is killed early among its fifteen steps.
    write(&site, "texts.jsonl", lines);
    let mut import = site.command(&["import", "p", "texts.jsonl"]).spawn().unwrap();
    while manager.get(&format!("{LAYER}/batches")).json()[0]["documents"].as_u64().unwrap_or(0) == 0 {
        assert!(import.try_wait().unwrap().is_none(), "the import ended early");
        std::thread::sleep(Duration::from_millis(20));
    }
    import.kill().unwrap();
    import.wait().unwrap();
    assert_eq!(total(), 0);

    site.run(&["import", "p", "texts.jsonl"]).unwrap();
    assert_eq!(total(), 30_000);
}
