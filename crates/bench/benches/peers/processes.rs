//! Programs that cannot outlive the benchmark, and what `/proc` says about them.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// Leads a process group, in which it starts the program. A line on its input asks the group to end. The
/// end of its input kills the group, and that comes however the benchmark dies.
const KEEPER: &str = r#""$@" </dev/null & trap '' TERM; read _ && kill -TERM 0; read _; kill -KILL 0"#;
const GRACE: Duration = Duration::from_secs(3);
const TICKS_PER_SECOND: f64 = 100.0;

/// A program with all that it starts. They end when this is dropped.
pub struct ProcessGroup {
    keeper: Child,
}

impl ProcessGroup {
    /// The program gets only the variables that `command` names.
    pub fn start(command: &Command, log: &File) -> Result<ProcessGroup> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER, "keeper"]).arg(command.get_program()).args(command.get_args());
        keeper.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        keeper.current_dir(command.get_current_dir().context("a program runs in its site's folder")?);
        keeper.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        Ok(ProcessGroup { keeper: keeper.process_group(0).spawn()? })
    }

    /// The ids of the living, without the keeper.
    pub fn members(&self) -> Vec<String> {
        let group = self.keeper.id().to_string();
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().into_string().ok());
        ids.filter(|id| *id != group && id.parse::<u32>().is_ok())
            .filter(|id| matches!(&status(id)[..], [state, _, its_group, ..] if state != "Z" && *its_group == group))
            .collect()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(mut input) = self.keeper.stdin.take() {
            input.write_all(b"\n").ok();
            let start = Instant::now();
            while !self.members().is_empty() && start.elapsed() < GRACE {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        self.keeper.wait().ok();
    }
}

/// The fields of `stat` after the name. A process that has ended has none.
fn status(id: &str) -> Vec<String> {
    let line = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    line.rsplit(')').next().unwrap_or_default().split_whitespace().map(String::from).collect()
}

/// The processor time of a process, which can be `self`.
pub fn processor_seconds(id: &str) -> f64 {
    status(id).iter().skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>()
        / TICKS_PER_SECOND
}

/// The number after `name` in a file of lines such as `Rss: 2048 kB`, in MiB.
pub fn mebibytes(file: &str, name: &str) -> Option<f64> {
    let text = std::fs::read_to_string(file).ok()?;
    let kib: f64 =
        text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024.0)
}
