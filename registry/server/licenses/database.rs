//! Connecting to SQLite or PostgreSQL, and bringing the schema up to date.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context as _, anyhow, bail};
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyPool, SqlSafeStr};
use tokio::sync::OnceCell;
use url::Url;

/// In order. One that has been released never changes.
const MIGRATIONS: [(&str, &str); 1] =
    [("licenses", include_str!("../migrations/0001_licenses.sql"))];

/// How long the database may take before it counts as down.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Database {
    pool: AnyPool,
    /// SQLite's file.
    file: Option<PathBuf>,
    migrated: Arc<OnceCell<()>>,
}

fn default_file() -> anyhow::Result<PathBuf> {
    let moved = env::var_os("HOOKPACK_HOME").filter(|home| !home.is_empty());
    let folder = moved.map(PathBuf::from).or_else(|| {
        Some(
            directories::BaseDirs::new()?
                .data_local_dir()
                .join("hookpack"),
        )
    });
    let folder = folder.context("cannot find your data folder; pass --database")?;
    Ok(folder.join("licenses.db"))
}

impl Database {
    /// Connects on first use. No error repeats the URL, which may hold a password.
    pub fn at(url: Option<&str>) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new()
            .max_connections(4)
            .acquire_timeout(PATIENCE);
        let (file, settings) = match url.map(|url| (url, url.split_once("://"))) {
            None => (default_file()?, ""),
            Some((_, Some(("sqlite", rest)))) if !rest.is_empty() => {
                let (path, settings) = rest.split_once('?').unwrap_or((rest, ""));
                (path.into(), settings)
            }
            Some((url, Some(("postgres" | "postgresql", _)))) => {
                let pool = options
                    .connect_lazy(url)
                    .context("--database is not a valid URL")?;
                return Ok(Self::new(pool, None));
            }
            Some(_) => bail!("--database takes sqlite://PATH or postgres://..."),
        };
        let file = std::path::absolute(file)?;
        let as_url = Url::from_file_path(&file)
            .map_err(|()| anyhow!("{} is not a usable path", file.display()))?;
        let path = if cfg!(windows) {
            as_url.path().trim_start_matches('/')
        } else {
            as_url.path()
        };
        let pool = options
            .test_before_acquire(false)
            .connect_lazy(&format!("sqlite:{path}?{settings}"))?;
        Ok(Self::new(pool, Some(file)))
    }

    fn new(pool: AnyPool, file: Option<PathBuf>) -> Self {
        Self {
            pool,
            file,
            migrated: Arc::default(),
        }
    }

    pub fn is_remote(&self) -> bool {
        self.file.is_none()
    }

    /// Makes the database or migrates it, unless this process has done so already.
    pub async fn prepare(&self) -> anyhow::Result<()> {
        let migrated = self.migrated.get_or_try_init(|| self.migrate()).await;
        migrated.copied().with_context(|| match &self.file {
            Some(file) => format!("cannot open the database {}", file.display()),
            None => "cannot reach the database".to_owned(),
        })
    }

    pub(super) async fn pool(&self) -> anyhow::Result<&AnyPool> {
        self.prepare().await?;
        Ok(&self.pool)
    }

    async fn migrate(&self) -> anyhow::Result<()> {
        // sqlx locks PostgreSQL while it migrates, but not SQLite.
        let _lock = self.file.as_deref().map(create_and_lock).transpose()?;
        if self.file.is_some() {
            // Readers then never wait for a writer. Each commit is still synced.
            sqlx::raw_sql("PRAGMA journal_mode = WAL")
                .execute(&self.pool)
                .await?;
        }
        let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
            Migration::new(
                version,
                name.into(),
                MigrationType::Simple,
                sql.into_sql_str(),
                false,
            )
        });
        Ok(Migrator::with_migrations(migrations.collect())
            .run(&self.pool)
            .await?)
    }

    pub async fn close(&self) {
        let _ = tokio::time::timeout(PATIENCE, self.pool.close()).await;
    }
}

/// Makes SQLite's file, private to the user, and takes a lock beside it.
fn create_and_lock(file: &Path) -> io::Result<File> {
    let (mut folder, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folder
        .recursive(true)
        .create(file.parent().unwrap_or(file))?;
    // Windows cannot lock a file that is open only to append.
    options.write(true).create(true).truncate(false);
    let lock = options.open(file.with_added_extension("lock"))?;
    lock.lock()?;
    // Closing a handle on a file in use would drop SQLite's own locks on it.
    if !file.exists() {
        options.open(file)?;
    }
    Ok(lock)
}
