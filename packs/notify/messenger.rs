//! Deciding what there is to tell, once the gates have answered.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Config, Kind, Occasion, Told, Unsent, send};
use crate::shared::pack::{ProblemKind, Session, Summary, Verdict};
use crate::shared::state::Home;
use crate::shared::text::{clip, printable};

/// The entries of other scopes start within this time.
const PAUSE: Duration = Duration::from_millis(300);
const LONGEST_CHECK: Duration = Duration::from_hours(1);

#[derive(Serialize, Deserialize)]
pub struct Messenger {
    pub(super) occasion: Occasion,
    pub(super) at: Timestamp,
    pub(super) session: String,
    pub(super) root: PathBuf,
    pub(super) config: Config,
}

impl Messenger {
    pub fn deliver(&self, home: &Home) -> anyhow::Result<()> {
        let Some((kind, news)) = self.news(home)? else {
            return Ok(());
        };
        let is_repeat = home
            .session(&self.session)
            .update(|told: &mut Told| match kind {
                Kind::Failed => told.last_failure.replace(news.clone()).as_ref() == Some(&news),
                Kind::Done => {
                    told.last_failure = None;
                    false
                }
                Kind::Waiting => false,
            })?;
        if is_repeat || !self.config.on.contains(&kind) {
            return Ok(());
        }
        let project = self.root.file_name().unwrap_or_default().to_string_lossy();
        let task = Session::named(home, &self.session)?
            .and_then(|it| it.task)
            .unwrap_or_default();
        let text = printable(&format!("{project}: {news}. {}", clip(&task, 100)));
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Err(error) = send::send(self, kind, &line) {
            home.tree(&self.root)
                .update(|Unsent(cause)| *cause = Some(format!("{error:#}")))?;
        }
        Ok(())
    }

    fn news(&self, home: &Home) -> anyhow::Result<Option<(Kind, String)>> {
        let is_stop = match self.occasion {
            Occasion::Question => {
                return Ok(Some((Kind::Waiting, "the agent waits for you".into())));
            }
            Occasion::ApiError => {
                return Ok(Some((Kind::Failed, "an API error ended the turn".into())));
            }
            Occasion::Stop => true,
            Occasion::End => false,
        };
        let summary = self.settled(home)?;
        if is_stop && home.session(&self.session).load::<Told>()?.latest_stop != self.at {
            return Ok(None);
        }
        let Some(Summary {
            verdict, problems, ..
        }) = summary
        else {
            return Ok(is_stop.then(|| (Kind::Done, "done".into())));
        };
        let goes_on = is_stop && problems.iter().any(|it| it.kind == ProblemKind::Blocked);
        Ok(match problems.iter().min_by_key(|it| it.kind) {
            _ if goes_on => None,
            Some(gravest) => {
                let cause = gravest.pack.as_deref().unwrap_or("see `hookpack report`");
                Some((Kind::Failed, format!("{verdict} ({cause})")))
            }
            None if verdict == Verdict::ReadOnly => is_stop.then(|| (Kind::Done, "done".into())),
            None => is_stop.then(|| (Kind::Done, format!("done, {verdict}"))),
        })
    }

    /// The session's summary once no gate is at work. `None` if no gate keeps a record of it.
    fn settled(&self, home: &Home) -> anyhow::Result<Option<Summary>> {
        let (started, mut was_at_rest) = (Instant::now(), false);
        loop {
            sleep(PAUSE.max(started.elapsed() / 20));
            let summary =
                Session::named(home, &self.session)?.map(|_| Summary::of(home, &self.session));
            let mut problems = summary.iter().flat_map(|it| &it.problems);
            let is_at_rest = problems.all(|it| it.kind != ProblemKind::Unfinished);
            // Twice, since one look may fall between two gates. After the end, no gate will answer.
            if (is_at_rest && was_at_rest)
                || self.occasion == Occasion::End
                || started.elapsed() > LONGEST_CHECK
            {
                return Ok(summary);
            }
            was_at_rest = is_at_rest;
        }
    }
}
