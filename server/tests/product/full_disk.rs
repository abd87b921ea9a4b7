//! A server whose database, log and temporary folder are on a disk that fills up.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use goldlens_bench::{Client, Installation, Reply, Server};
use serde_json::{Value, json};

use crate::durability::ask_sqlite;
use crate::transfer::send_form;
use crate::world::{LAYER, Person, post_form, span, write};

/// A small file system over the scratch folder or, for a user who cannot mount one, a limit on each file's size.
struct Disk {
    site: Installation,
    is_mounted: bool,
}

impl Disk {
    fn limited() -> Disk {
        let site = Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap();
        Disk { site, is_mounted: false }
    }

    fn mounted_if_permitted() -> Disk {
        let mut disk = Disk::limited();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", "size=24m", "tmpfs"]).arg(disk.site.path("")).stderr(Stdio::null());
        disk.is_mounted = mount.status().is_ok_and(|status| status.success());
        disk
    }

    /// Ignoring the signal makes a write past the limit fail, as on a full disk.
    fn command(&self, limit: &str, arguments: &[&str]) -> Command {
        let (mut command, limit) = (Command::new("sh"), if self.is_mounted { "unlimited" } else { limit });
        command.args(["-c", r#"trap '' XFSZ; exec prlimit "--fsize=$0:" -- "$@""#, limit]);
        command.arg(env!("CARGO_BIN_EXE_goldlens")).args(arguments).current_dir(self.site.path(""));
        command.env("GOLDLENS_DATABASE", self.site.database()).env("TMPDIR", self.site.path(""));
        command
    }

    fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.command("1", arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments:?} should fail");
        String::from_utf8(output.stderr).unwrap()
    }

    fn leave(&self, server: &Server, room: u64) {
        if self.is_mounted {
            let mut ballast =
                File::options().create(true).append(true).open(self.site.path("ballast")).unwrap();
            while ballast.write_all(&[0; 1 << 16]).is_ok() {}
            ballast.set_len(ballast.metadata().unwrap().len() - room).unwrap();
        } else {
            limit(server, &(self.site.path("goldlens.db-wal").metadata().unwrap().len() + room).to_string());
        }
    }

    fn make_room(&self, server: &Server) {
        match self.is_mounted {
            true => std::fs::remove_file(self.site.path("ballast")).unwrap(),
            false => limit(server, "unlimited"),
        }
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        if self.is_mounted {
            Command::new("umount").arg("--lazy").arg(self.site.path("")).status().ok();
        }
    }
}

fn limit(server: &Server, bytes: &str) {
    let arguments = [format!("--pid={}", server.process_id()), format!("--fsize={bytes}:")];
    assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
}

fn texts(prefix: &str, count: usize) -> String {
    (0..count).map(|n| format!("{}\n", json!({ "id": format!("{prefix}{n}"), "text": "Oslo won" }))).collect()
}

#[track_caller]
fn assert_full(reply: &Reply) {
    assert!(
        reply.status == 507 && reply.text().contains("disk is full"),
        "{}: {}",
        reply.status,
        reply.text()
    );
}

fn poll(mut look: impl FnMut() -> Option<Value>) -> Value {
    let again = |_| {
        look().or_else(|| {
            std::thread::sleep(Duration::from_millis(50));
            None
        })
    };
    (0..2400).find_map(again).expect("the job ends")
}

#[test]
fn a_full_disk_is_named_harms_nothing_and_is_got_over() {
    fill_up_and_recover(&Disk::mounted_if_permitted());
}

#[test]
fn so_is_a_quota() {
    fill_up_and_recover(&Disk::limited());
}

fn fill_up_and_recover(disk: &Disk) {
    let site = &disk.site;
    write(site, "texts.jsonl", texts("d", 100));
    write(site, "earlier.jsonl", "whole");
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "texts.jsonl"]).unwrap();
    let tokens = ["annotator", "manager"].map(|role| site.add_member("p", role, role).unwrap());
    let invitation = site.run(&["user", "add", "newcomer"]).unwrap();
    let invitation = invitation[invitation.find("/join/").unwrap()..].trim();
    let mut serving = disk.command("unlimited", &["serve"]);
    serving.stderr(File::create(site.path("log")).unwrap());
    let server = site.launch(serving).unwrap();
    let [annotator, manager] = tokens.map(|token| Person::new(&server, &token));
    let total = || manager.get(&format!("{LAYER}/progress")).ok().unwrap().json()["stages"]["total"].clone();
    let upload = |content: &str| {
        send_form(&manager, "/api/v1/projects/p/jobs/preview", &[("more.jsonl", content)], &[])
    };
    let job = format!("/api/v1/jobs/{}", upload(&texts("m", 2000)).ok().unwrap().json()["job"]["id"]);
    let start_job = || manager.0.send("POST", &format!("{job}/start"), b"").unwrap();

    // There is room to start the job, but not for its documents.
    disk.leave(&server, 1 << 17);
    start_job().ok().unwrap();
    poll(|| {
        Some(manager.get(&job))
            .filter(|reply| reply.text().contains("disk is full"))
            .map(|reply| reply.json())
    });
    assert_eq!(total(), 100);

    disk.leave(&server, 0);
    let (version, mut saved) = (json!({ "spans": [span(0, 4, "LOC")] }), 0);
    let cycle = || {
        let claim = annotator.post(&format!("{LAYER}/next"), json!(null));
        if claim.status == 200 { annotator.act(&claim.json(), "submit", version.clone()) } else { claim }
    };
    assert_full(
        &std::iter::repeat_with(cycle)
            .find(|reply| {
                saved += usize::from(reply.status == 200);
                reply.status != 200
            })
            .unwrap(),
    );
    assert_full(&upload(&" ".repeat(6 << 20)));
    // What is left is too little for a task, and may be enough for something smaller.
    let browser = Client::new(&server.url);
    let form = [("name", "nobody"), ("password", "a wrong password")];
    assert_full(
        &(0..10).map(|_| post_form(&browser, "/sign-in", &form)).find(|reply| reply.status != 401).unwrap(),
    );
    assert_eq!((total(), browser.get(invitation).unwrap().status), (json!(100), 200), "reading goes on");
    let refusal = disk.refusal(&["import", "p", "texts.jsonl", "--prefix-ids"]);
    assert!(refusal.contains("the disk is full"), "{refusal}");
    let refusal = disk.refusal(&["convert", "texts.jsonl", "--to", "jsonl", "-o", "earlier.jsonl"]);
    assert!(refusal.contains("cannot write") && refusal.contains("earlier.jsonl"), "{refusal}");
    assert_eq!(std::fs::read_to_string(site.path("earlier.jsonl")).unwrap(), "whole");

    disk.make_room(&server);
    assert_eq!(cycle().json()["counted"], true);
    // One that failed is started again, and one whose failure could not be stored goes on by itself.
    let done = poll(|| Some(start_job().json()).filter(|job| job["state"] == "done"));
    assert_eq!((&done["result"]["import"]["documents"], total()), (&json!(2000), json!(2100)));
    drop(server);
    assert_eq!(ask_sqlite(site, "SELECT 'version' FROM version").unwrap().len(), saved + 1);
    assert_eq!(ask_sqlite(site, "PRAGMA integrity_check").unwrap(), ["ok"]);
}
