//! `hookpack-server serve`.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use anyhow::Context as _;
use hookpack_registry::PublicKey;
use tokio::net::TcpListener;

use crate::licenses::Database;
use crate::web::{self, AdminToken, Server, Site};

/// Serve a registry's folder; downloading a licensed pack needs a valid licence key
#[derive(clap::Args)]
#[command(
    after_help = "Set HOOKPACK_ADMIN_TOKEN to turn on the admin API. Logs go to stderr, as JSON lines."
)]
pub struct Args {
    /// The folder that `hookpack publish` writes to
    dir: PathBuf,
    /// Where to listen; put a proxy with TLS in front
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The root key that must have signed the folder [default: the key that the folder names]
    #[arg(long, value_name = "PUBLIC_KEY")]
    key: Option<PublicKey>,
    /// Take each client's address from the end of X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
}

impl Args {
    pub async fn run(self, database: Database) -> anyhow::Result<()> {
        // Written by another thread, so that a slow reader of the log holds up no download.
        let (writer, _flush_on_exit) = tracing_appender::non_blocking(BufWriter::new(io::stderr()));
        let logger = tracing_subscriber::fmt().json().flatten_event(true);
        logger.with_target(false).with_writer(writer).init();

        let admin_token = AdminToken::from_env()?;
        let site = Site::open(self.dir, self.key)?;
        match database.prepare().await {
            // It may come back, and free packs do not need it.
            Err(error) if database.is_remote() => tracing::error!("{error:#}"),
            prepared => prepared?,
        }
        let stop = stop_signal().context("cannot listen for signals")?;
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", self.listen))?;
        tracing::info!(address = %listener.local_addr()?, "listening");
        let server = Server::new(site, database, admin_token, self.behind_proxy);
        web::serve(listener, server, stop).await;
        tracing::info!("stopped");
        Ok(())
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
