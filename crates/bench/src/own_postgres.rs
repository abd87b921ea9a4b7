//! A PostgreSQL server in a scratch folder, which can be crashed without harm to anyone. It syncs every commit.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Where Debian keeps the programs, by version. Elsewhere they are on the path.
const DEBIAN: &str = "/usr/lib/postgresql";

/// Stopped when it is dropped.
pub struct OwnPostgres {
    pub url: String,
    port: u16,
    folder: TempDir,
    is_root: bool,
}

impl OwnPostgres {
    pub fn new() -> Result<OwnPostgres> {
        let folder = tempfile::Builder::new().prefix("goldlens-postgres.").tempdir()?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
        if is_root {
            output(Command::new("chown").arg("postgres").arg(folder.path()))?;
        }
        let url = format!("postgres://goldlens@127.0.0.1:{port}/postgres");
        let postgres = OwnPostgres { url, port, folder, is_root };
        postgres
            .run("initdb", &["-U", "goldlens", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"])?;
        postgres.start().map(|()| postgres)
    }

    /// Returns once it has recovered.
    pub fn start(&self) -> Result<()> {
        let settings =
            format!("-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''", self.port);
        self.run("pg_ctl", &["start", "--wait", "--log", "log", "--options", &settings])
    }

    /// Ends it at once and without a checkpoint, so that the next start replays its log.
    pub fn crash(&self) -> Result<()> {
        self.run("pg_ctl", &["stop", "--wait", "--mode", "immediate"])
    }

    /// PostgreSQL refuses to run as root.
    fn run(&self, name: &str, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(if self.is_root { "runuser".into() } else { program(name) });
        if self.is_root {
            command.args(["-u", "postgres", "--"]).arg(program(name));
        }
        output(command.args(["-D", "data"]).args(arguments).current_dir(self.folder.path())).map(drop)
    }
}

impl Drop for OwnPostgres {
    fn drop(&mut self) {
        self.crash().ok();
    }
}

fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir(DEBIAN).into_iter().flatten().flatten();
    let newest = versions.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok()).max();
    newest.map_or(name.into(), |version| format!("{DEBIAN}/{version}/bin/{name}").into())
}

/// The rows of a query's one column.
pub fn ask_postgres(url: &str, query: &str) -> Result<Vec<String>> {
    let rows = output(Command::new("psql").args(["--no-psqlrc", "-At", "--command", query, url]))?;
    Ok(rows.lines().map(String::from).collect())
}

pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
