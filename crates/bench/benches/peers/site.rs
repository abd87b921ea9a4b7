//! One tool with a scratch folder of its own, and its server on loopback.

use std::ffi::OsStr;
use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::processes::{ProcessGroup, mebibytes, processor_seconds};
use crate::session::Session;
use crate::tools::Tool;

/// The longest that a start or a job may take.
pub const PATIENCE: Duration = Duration::from_secs(240);
const LONGEST_SETTLING: Duration = Duration::from_secs(15);

pub struct Site<'a> {
    pub tool: &'a dyn Tool,
    pub folder: PathBuf,
    pub url: String,
    log: File,
    groups: Vec<ProcessGroup>,
}

impl<'a> Site<'a> {
    /// An empty folder below `results`, in place of any that an interrupted run has left.
    pub fn new(tool: &'a dyn Tool, results: &Path, name: &str) -> Result<Site<'a>> {
        let (folder, log) = (results.join("scratch"), results.join(format!("{name}.log")));
        std::fs::remove_dir_all(&folder).ok();
        std::fs::create_dir(&folder)?;
        Ok(Site { tool, folder, url: String::new(), log: File::create(log)?, groups: Vec::new() })
    }

    /// No setting of the machine reaches it, so it runs with its defaults.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).env_clear();
        command.env("HOME", &self.folder).env("PATH", "/usr/bin:/bin").env("LANG", "C.UTF-8");
        command
    }

    /// Runs a command that must succeed. Its output goes to the log.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let status = command.stdout(self.log.try_clone()?).stderr(self.log.try_clone()?).status()?;
        let arguments: Vec<_> = command.get_args().collect();
        ensure!(status.success(), "{:?} {arguments:?} failed", command.get_program());
        Ok(())
    }

    /// Fills the folder from `kept`, which `make` first has to fill once.
    pub fn copy_or_make(&mut self, kept: &Path, make: impl FnOnce(&mut Site) -> Result<()>) -> Result<()> {
        if kept.exists() {
            return self.run(Command::new("cp").arg("-aT").args([kept, &self.folder]));
        }
        make(self)?;
        self.stop();
        let unfinished = kept.with_extension("new");
        self.run(Command::new("cp").arg("-aT").args([&self.folder, &unfinished]))?;
        Ok(std::fs::rename(unfinished, kept)?)
    }

    /// Stops any server, and gives the time from starting a new one until its first page has arrived.
    pub fn start(&mut self) -> Result<Duration> {
        self.stop();
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        self.url = format!("http://127.0.0.1:{port}");
        let commands = self.tool.servers(self, port)?;
        let start = Instant::now();
        self.groups =
            commands.iter().map(|command| ProcessGroup::start(command, &self.log)).collect::<Result<_>>()?;
        while let Err(error) = Session::new(&self.url).get(self.tool.first_page()) {
            let waited = start.elapsed();
            let has_ended = || self.groups.iter().any(|group| group.members().is_empty());
            if waited > PATIENCE || waited > Duration::from_secs(1) && has_ended() {
                return Err(error).context("the server did not start");
            }
            // Asking must neither slow a long start nor blur a short one.
            sleep(Duration::from_millis(1) + waited / 100);
        }
        Ok(start.elapsed())
    }

    pub fn stop(&mut self) {
        self.groups.clear();
    }

    /// Waits until the server uses under a tenth of a core, so that its start or its last job is over.
    pub fn settle(&self, at_least: Duration) {
        let (start, step) = (Instant::now(), Duration::from_millis(500));
        sleep(at_least.saturating_sub(step));
        while start.elapsed() < LONGEST_SETTLING {
            let before = self.processor_seconds();
            sleep(step);
            if self.processor_seconds() - before < step.as_secs_f64() / 10.0 {
                return;
            }
        }
    }

    pub fn sign_in(&self, name: &str) -> Result<Session> {
        let attempt = || {
            let mut session = Session::new(&self.url);
            self.tool.sign_in(&mut session, name).map(|()| session)
        };
        // A peer may find its database locked.
        attempt()
            .or_else(|_| attempt())
            .or_else(|_| attempt())
            .with_context(|| format!("signing in as {name}"))
    }

    pub fn processor_seconds(&self) -> f64 {
        self.processes().iter().map(|id| processor_seconds(id)).sum()
    }

    /// Summed over all its processes. PSS counts the pages that they share only once.
    pub fn memory(&self) -> Value {
        let processes = self.processes();
        let sum = |name| -> f64 {
            processes.iter().filter_map(|id| mebibytes(&format!("/proc/{id}/smaps_rollup"), name)).sum()
        };
        json!({
            "resident_mib": sum("Rss:"),
            "pss_mib": sum("Pss:"),
            "anonymous_mib": sum("Anonymous:"),
            "processes": processes.len(),
        })
    }

    fn processes(&self) -> Vec<String> {
        self.groups.iter().flat_map(ProcessGroup::members).collect()
    }
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        self.stop();
        std::fs::remove_dir_all(&self.folder).ok();
    }
}
