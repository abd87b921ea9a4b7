//! A binary with a scratch folder and a database of its own, and the servers that it runs on loopback.

use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Installation {
    binary: PathBuf,
    folder: TempDir,
    database: String,
    /// The PostgreSQL server that holds the database, and its name there.
    postgres: Option<(String, String)>,
}

/// Killed without warning when it is dropped.
pub struct Server {
    pub url: String,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Installation {
    /// On SQLite or, given a `postgres://` URL and `psql`, in a new database of that server.
    pub fn new(binary: &Path, postgres: Option<&str>) -> Result<Installation> {
        let folder = tempfile::Builder::new().prefix("goldlens_").tempdir()?;
        let mut database = folder.path().join("goldlens.db").display().to_string();
        let name = folder.path().file_name().context("a folder has a name")?.to_string_lossy().to_lowercase();
        if let Some(url) = postgres {
            psql(url, &format!("CREATE DATABASE {name}"))?;
            database = format!("{url}{}dbname={name}", if url.contains('?') { '&' } else { '?' });
        }
        let postgres = postgres.map(|url| (url.to_owned(), name));
        Ok(Installation { binary: binary.canonicalize()?, folder, database, postgres })
    }

    /// A path in the scratch folder, which is also where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A path, or a `postgres://` URL.
    pub fn database(&self) -> &str {
        &self.database
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).current_dir(self.folder.path()).env("GOLDLENS_DATABASE", &self.database);
        command.env_remove("GOLDLENS_PUBLIC_URL");
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output()?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Creates an account with a role in a project, and gives its API token.
    pub fn add_member(&self, project: &str, name: &str, role: &str) -> Result<String> {
        self.run(&["user", "add", name])?;
        self.run(&["project", "member", project, name, "--role", role])?;
        Ok(self.run(&["user", "token", name])?.trim_end().into())
    }

    /// Starts `serve` or `demo`, with any further arguments, on a free port.
    pub fn start(&self, arguments: &[&str]) -> Result<Server> {
        self.launch(self.command(arguments))
    }

    /// The same, for a command that has been changed or wrapped.
    pub fn launch(&self, mut command: Command) -> Result<Server> {
        // A demo that is killed cannot clear its scratch database away.
        let mut process = command
            .args(["--listen", "127.0.0.1:0"])
            .env("TMPDIR", self.folder.path())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().context("the output is piped")?).lines();
        let mut server = Server { url: String::new(), process, output };
        server.url = server
            .next_line()?
            .strip_prefix("Listening on ")
            .context("the server says where it listens")?
            .into();
        Ok(server)
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        if let Some((url, name)) = &self.postgres {
            psql(url, &format!("DROP DATABASE {name} WITH (FORCE)")).ok();
        }
    }
}

fn psql(url: &str, statement: &str) -> Result<()> {
    let status = Command::new("psql")
        .args(["--quiet", "--no-psqlrc", "--command", statement, url])
        .status()
        .context("cannot run psql")?;
    ensure!(status.success(), "psql failed: {statement}");
    Ok(())
}

impl Server {
    /// The next line of its standard output.
    pub fn next_line(&mut self) -> Result<String> {
        Ok(self.output.next().context("the server has stopped")??)
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// A figure such as `VmRSS` in MiB, where the system has `/proc`.
    pub fn memory(&self, figure: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kib: f64 =
            status.lines().find(|line| line.starts_with(figure))?.split_whitespace().nth(1)?.parse().ok()?;
        Some(kib / 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
