//! Brings a database's tables up to date, in one transaction, so that an upgrade happens whole or not at all.

use sha2::{Digest, Sha384};

use super::engine::{Commit, Connection, Dialect, Pool};
use super::query;
use crate::{Error, Result};

macro_rules! migration {
    ($number:literal, $name:literal) => {
        (
            $name,
            include_str!(concat!("../../../../migrations/sqlite/", $number, "_", $name, ".sql")),
            include_str!(concat!("../../../../migrations/postgres/", $number, "_", $name, ".sql")),
        )
    };
}

/// Name, then the SQLite and the PostgreSQL text, in order from version 1.
const MIGRATIONS: [(&str, &str, &str); 22] = [
    migration!("0001", "initial"),
    migration!("0002", "guidelines"),
    migration!("0003", "search"),
    migration!("0004", "agreement"),
    migration!("0005", "activity"),
    migration!("0006", "jobs"),
    migration!("0007", "shaping"),
    migration!("0008", "releases"),
    migration!("0009", "layers"),
    migration!("0010", "kept"),
    migration!("0011", "inventories"),
    migration!("0012", "runs"),
    migration!("0013", "services"),
    migration!("0014", "knowledge"),
    migration!("0015", "remote_bases"),
    migration!("0016", "lens_knowledge"),
    migration!("0017", "models"),
    migration!("0018", "doubts"),
    migration!("0019", "sign_in"),
    migration!("0020", "webhooks"),
    migration!("0021", "speed"),
    migration!("0022", "openings"),
];

pub(crate) const LATEST_MIGRATION: i64 = MIGRATIONS.len() as i64;

/// Runs those up to `target` that it lacks.
pub(super) async fn migrate(writers: &Pool, target: i64, keeps_a_copy: bool) -> Result<()> {
    let mut writer = writers.acquire().await?;
    if applied(&mut writer).await? >= target {
        return Ok(());
    }
    writer.begin_writing().await?;
    // Another process may have held the lock for the same purpose.
    let done = applied(&mut writer).await?;
    let mut copy = None;
    if keeps_a_copy && (1..target).contains(&done) {
        copy = writers.copy_aside(&format!("before-{target}")).await?;
    }
    let committed = run_scripts(writer, done, target).await;
    // Nothing has changed, and a server that is restarted again and again must not fill the disk with copies.
    if let (Err(_), Some(copy)) = (&committed, copy) {
        std::fs::remove_file(copy).ok();
    }
    committed?.on_disk().await
}

async fn run_scripts(mut writer: Connection, done: i64, target: i64) -> Result<Commit> {
    if done == 0 {
        writer
            .script(
                "CREATE TABLE IF NOT EXISTS _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT NOT NULL,
                    installed_on TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP, success BOOLEAN NOT NULL,
                    checksum BYTEA NOT NULL, execution_time BIGINT NOT NULL)",
            )
            .await?;
    }
    for (version, name, sql) in scripts(writer.dialect()).take(target as usize).skip(done as usize) {
        writer.script(sql).await?;
        let note = query!(
            "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
             VALUES ($1, $2, TRUE, $3, 0)",
            version,
            name,
            Sha384::digest(sql).to_vec()
        );
        writer.run(note).await?;
    }
    writer.commit().await
}

/// The latest migration that it has had.
async fn applied(connection: &mut Connection) -> Result<i64> {
    let has_record = query!(match connection.dialect() {
        Dialect::Sqlite => "SELECT COUNT(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'",
        Dialect::Postgres => "SELECT to_regclass('_sqlx_migrations') IS NOT NULL",
    });
    if !has_record.one::<bool>(connection).await? {
        return Ok(0);
    }
    let checksums = query!("SELECT checksum FROM _sqlx_migrations ORDER BY version");
    let checksums: Vec<Vec<u8>> = checksums.all(connection).await?;
    if checksums.len() > MIGRATIONS.len() {
        return Err(Error::storage("it was written by a newer Goldlens; upgrade to open it"));
    }
    match scripts(connection.dialect())
        .zip(&checksums)
        .find(|((.., sql), sum)| Sha384::digest(sql)[..] != sum[..])
    {
        Some(((version, ..), _)) => {
            Err(Error::storage(format!("its migration {version} is not this Goldlens's")))
        }
        None => Ok(checksums.len() as i64),
    }
}

pub(super) fn scripts(dialect: Dialect) -> impl Iterator<Item = (i64, &'static str, &'static str)> {
    (1..).zip(MIGRATIONS).map(move |(version, (name, sqlite, postgres))| {
        (version, name, if dialect == Dialect::Sqlite { sqlite } else { postgres })
    })
}
