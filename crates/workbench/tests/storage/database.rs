//! A database that lasts for one test.

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection};
use tempfile::TempDir;

pub enum Database {
    Sqlite(TempDir),
    Postgres { server: Box<PgConnectOptions>, name: String },
}

impl Database {
    /// On PostgreSQL it has whatever `template1` has, so migrating that once saves doing it for every test.
    pub async fn create() -> Database {
        Database::like("template1").await
    }

    pub async fn without_tables() -> Database {
        Database::like("template0").await
    }

    async fn like(template: &str) -> Database {
        let Some(url) = std::env::var("GOLDLENS_TEST_POSTGRES").ok().filter(|url| !url.is_empty()) else {
            return Database::Sqlite(TempDir::new().unwrap());
        };
        let server: PgConnectOptions = url.parse().expect("GOLDLENS_TEST_POSTGRES is a postgres:// URL");
        let name = format!("goldlens_test_{:016x}", rand::random::<u64>());
        administer(&server, format!("CREATE DATABASE {name} TEMPLATE {template}")).await.unwrap();
        Database::Postgres { server: Box::new(server), name }
    }

    pub fn location(&self) -> String {
        match self {
            Database::Sqlite(folder) => folder.path().join("test.db").to_str().unwrap().into(),
            Database::Postgres { server, name } => server.clone().database(name).to_url_lossy().into(),
        }
    }

    /// The one text column of a query, for what no use case shows.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        match self {
            Database::Sqlite(_) => {
                let connection = rusqlite::Connection::open(self.location()).unwrap();
                let mut statement = connection.prepare(sql).unwrap();
                statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
            }
            Database::Postgres { .. } => {
                let mut connection = PgConnection::connect(&self.location()).await.unwrap();
                sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap()
            }
        }
    }

    pub async fn count(&self, rows: &str) -> u64 {
        self.texts(&format!("SELECT CAST(COUNT(*) AS TEXT) FROM {rows}")).await[0].parse().unwrap()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Database::Postgres { server, name } = self else { return };
        let removal = administer(server, format!("DROP DATABASE {name} WITH (FORCE)"));
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        // A runtime cannot be started on the thread of the test's own.
        std::thread::scope(|scope| scope.spawn(|| runtime().block_on(removal).ok()).join().ok());
    }
}

async fn administer(server: &PgConnectOptions, statement: String) -> sqlx::Result<()> {
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut server.connect().await?).await.map(drop)
}
