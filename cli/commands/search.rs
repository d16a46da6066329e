//! `hookpack search`.

use std::process::ExitCode;

use hookpack_packs::text::clip;
use hookpack_registry::PackName;
use hookpack_registry::internal::{Listing, Terms, rank};
use semver::Version;
use serde::Serialize;

use crate::app::App;
use crate::output;
use crate::registries::Registries;
use crate::sources::{Offer, Source, Sources};

/// Find packs in the built-in set and every registry
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hookpack search\n  hookpack search \"rm -rf\"\n  hookpack search lint --json"
)]
pub struct Args {
    /// Words to find in a pack's name, description, keywords or README. The best match comes first
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    name: PackName,
    version: Version,
    source: String,
    description: String,
    licensed: bool,
    #[serde(skip)]
    terms: Terms,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registries = Registries::load(&app.home)?;
        let sources = Sources::new(&registries, &app.home, false);
        let query = self.words.join(" ");
        let mut rows = Vec::new();
        for source in sources.all() {
            match packs_of(source) {
                Ok(found) => rows.extend(found),
                Err(error) => output::warning(format!("{error:#}")),
            }
        }
        let listings: Vec<_> = rows.iter().map(Row::listing).collect();
        let rows: Vec<_> = rank(&query, &listings)
            .into_iter()
            .map(|place| &rows[place])
            .collect();
        if self.json {
            output::json(&rows)?;
        } else if rows.is_empty() {
            output::line(format!("No pack matches {query:?}."));
        } else {
            output::columns(
                ["PACK", "VERSION", "SOURCE", "DESCRIPTION"],
                rows.into_iter().map(Row::cells),
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn packs_of(source: Source) -> anyhow::Result<Vec<Row>> {
    let mut rows = Vec::new();
    for name in source.names()? {
        let offers = source.offers(&name)?;
        if let Some(offer) = Offer::on_show(&offers).cloned() {
            let Offer {
                version,
                description,
                licensed,
                ..
            } = offer;
            rows.push(Row {
                terms: source.terms(&name)?,
                name,
                version,
                source: source.to_string(),
                description,
                licensed,
            });
        }
    }
    Ok(rows)
}

impl Row {
    fn listing(&self) -> Listing<'_> {
        Listing {
            name: self.name.as_str(),
            description: &self.description,
            terms: &self.terms,
        }
    }

    fn cells(&self) -> [String; 4] {
        let source = if self.licensed {
            format!("{} (licensed)", self.source)
        } else {
            self.source.clone()
        };
        [
            self.name.to_string(),
            self.version.to_string(),
            source,
            clip(&self.description, 100),
        ]
    }
}
