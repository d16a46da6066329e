//! `hookpack-server license`.

use std::io::{self, Write};

use anyhow::Context as _;

use crate::licenses::{Database, Expiry, Label, Record, Status, Terms};

/// Issue, extend, revoke and list licences
#[derive(clap::Args)]
#[command(
    after_help = "A DATE is 2030-01-31 (to the end of that day, UTC), 2030-01-31T12:00:00Z, or never."
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a licence and print its key, which cannot be shown again
    Issue {
        /// When it expires
        #[arg(long, value_name = "DATE", default_value = "never")]
        expires: Expiry,
        /// A note for yourself, such as the buyer or the order
        #[arg(long, value_name = "TEXT")]
        label: Option<Label>,
    },
    /// Change a licence's expiry date
    Extend {
        /// Its key, or its id from `license list`
        key_or_id: String,
        /// The new expiry date, which may be in the past
        #[arg(long, value_name = "DATE")]
        expires: Expiry,
    },
    /// End a licence now, permanently
    Revoke {
        /// Its key, or its id from `license list`
        key_or_id: String,
    },
    /// Show every licence, oldest first
    List,
}

impl Args {
    pub async fn run(self, database: &Database) -> anyhow::Result<()> {
        const UNKNOWN: &str = "no licence has that key or id; see `hookpack-server license list`";
        match self.action {
            Action::Issue { expires, label } => {
                let label = label.unwrap_or_default();
                let (record, key) = database.issue(&Terms { expires, label }).await?;
                warn_unless_active(&record);
                Ok(writeln!(io::stdout(), "{}", key.expose())?)
            }
            Action::Extend { key_or_id, expires } => {
                let record = database
                    .extend(&key_or_id, expires)
                    .await?
                    .context(UNKNOWN)?;
                warn_unless_active(&record);
                print(&[record])
            }
            Action::Revoke { key_or_id } => {
                print(&[database.revoke(&key_or_id).await?.context(UNKNOWN)?])
            }
            Action::List => print(&database.list().await?),
        }
    }
}

fn warn_unless_active(record: &Record) {
    let why = match record.status {
        Status::Active => return,
        Status::Expired => "that date is past, so the licence has expired",
        Status::Revoked => "the licence stays revoked, whatever its date; issue a new one",
    };
    let _ = writeln!(io::stderr(), "warning: {why}");
}

fn print(records: &[Record]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    let mut row = |[id, status, issued, expires, label]: [&str; 5]| {
        let line = format!("{id:20}  {status:7}  {issued:10}  {expires:20}  {label}");
        writeln!(out, "{}", line.trim_end())
    };
    let written = row(["ID", "STATUS", "ISSUED", "EXPIRES", "LABEL"]).and_then(|()| {
        records.iter().try_for_each(|record| {
            let issued = record.issued.strftime("%F").to_string();
            let expires = Expiry(record.expires).to_string();
            row([
                &record.id,
                record.status.as_str(),
                &issued,
                &expires,
                &record.label,
            ])
        })
    });
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}
