//! Holding what the agent's final message claims against the session's record, git and the disk.
//!
//! `history` reads the record. `checks` judges claims that something passes, and `deeds` claims to have
//! committed, pushed or created something.

mod checks;
mod deeds;
mod history;

use serde::{Deserialize, Serialize};

use super::NAME;
use crate::shared::agent::{Event, EventKind, Outcome, Reply};
use crate::shared::message::{Fact, Message};
use crate::shared::pack::{BlockBudget, Context};
use crate::shared::record::{Activity, Position};
use crate::shared::secrets::mask;
use crate::shared::state::Stored;
use crate::shared::text::{clip, printable};
use checks::Checks;
use deeds::Deeds;
use history::History;

const MAX_SHOWN: usize = 5;
/// Only this many different claims of one message are judged.
const MAX_JUDGED: usize = 30;
const ADVICE: &str = "Make it true, or take it back and say plainly what is failing or has not been done. \
    Then give your whole final message again.";

/// What comes of a false claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Messages {
    Block,
    Warn,
    Off,
}

/// Where things stood at the user's last prompt.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Turn {
    began: Position,
    head: Option<String>,
    /// When the user last said that a check passes, which the agent may then repeat.
    vouched: Option<Position>,
    budget: BlockBudget,
    /// A stop was blocked, or could not be judged, and none has passed since.
    is_open: bool,
    /// A turn ended on a false claim, and no later message has made claims that hold.
    gave_up: bool,
}

impl Stored for Turn {
    const NAME: &'static str = "final-message";
}

pub(super) fn prompt(event: &Event, context: &Context) -> anyhow::Result<()> {
    let record = context.record(&event.session_id);
    // The checklist's half of the gate reports a look that fails.
    let head = record.look().ok().and_then(|now| now.head);
    let said = Message::read(event.message.as_deref().unwrap_or_default());
    let vouches = said
        .claims
        .iter()
        .any(|it| matches!(it.fact, Fact::Passes(..)));
    context
        .home
        .session(&event.session_id)
        .update(|turn: &mut Turn| {
            (turn.began, turn.head) = (record.end(), head);
            turn.vouched = vouches.then_some(turn.began).or(turn.vouched);
        })
}

pub(super) fn stop(event: &Event, context: &Context, setting: Messages) -> anyhow::Result<Reply> {
    let message = Message::read(event.message.as_deref().unwrap_or_default());
    let state = context.home.session(&event.session_id);
    let turn: Turn = state.load()?;
    if message.claims.is_empty() && !turn.is_open {
        return Ok(Reply::silent());
    }
    let faults = if message.claims.is_empty() {
        Ok(Vec::new())
    } else {
        faults(&message, event, context, &turn)
    };
    state.update(|turn: &mut Turn| {
        let was_open = std::mem::take(&mut turn.is_open);
        let listing = match faults {
            Ok(faults) if faults.is_empty() => {
                let passes = was_open | std::mem::take(&mut turn.gave_up);
                return if passes {
                    Reply::silent().with_outcome(Outcome::Passed)
                } else {
                    Reply::silent()
                };
            }
            Ok(faults) => printable(&faults[..faults.len().min(MAX_SHOWN)].join("\n")),
            Err(error) => {
                turn.is_open = true;
                return Reply::could_not_run(
                    NAME,
                    &format!("the final message's claims are unchecked: {error:#}"),
                );
            }
        };
        let notice =
            format!("{NAME}: the agent's final message does not match what happened:\n{listing}");
        if setting == Messages::Warn {
            Reply::silent().with_notice(notice)
        } else if turn.budget.spend(event, 1).is_some() {
            turn.is_open = true;
            Reply::block(format!(
                "{NAME}: your final message does not match what happened:\n{listing}\n\n{ADVICE}"
            ))
        } else {
            turn.gave_up = true;
            Reply::silent()
                .with_notice(notice)
                .with_outcome(Outcome::GaveUp)
        }
    })
}

/// A line for each fact that contradicts a claim.
fn faults(
    message: &Message,
    event: &Event,
    context: &Context,
    turn: &Turn,
) -> anyhow::Result<Vec<String>> {
    let (record, root) = (context.record(&event.session_id), context.root());
    let now = record.look()?;
    let (entries, checkout) = (record.entries()?, context.checkout());
    let is_whole = !entries
        .iter()
        .any(|it| matches!(it.activity, Activity::Gap));
    anyhow::ensure!(is_whole, "a part of the session's record is missing");
    let history = History::new(&entries, root, checkout);
    let checks = Checks {
        history: &history,
        root,
        vouched: turn.vouched,
        tells_of_tidying: message.tells_of_tidying,
        background_work: matches!(&event.kind, EventKind::Stop(stop) if stop.background_work),
    };
    let deeds = Deeds {
        history: &history,
        entries: &entries,
        root,
        top: checkout.map_or(root, |it| it.top),
        now: &now,
        turn,
    };
    let (mut judged, mut facts, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for claim in &message.claims {
        if judged.contains(&&claim.fact) || judged.len() == MAX_JUDGED {
            continue;
        }
        judged.push(&claim.fact);
        let fact = match &claim.fact {
            Fact::Passes(subject, extent) => checks.against(subject, *extent),
            Fact::Committed(hash) => deeds.against_commit(hash.as_deref())?,
            Fact::CommittedAll => deeds.against_all_committed(),
            Fact::Tagged(name) => deeds.against_tag(name)?,
            Fact::Pushed => deeds.against_push()?,
            Fact::Created(name) => deeds.against_file(name)?,
        };
        // "Everything is committed" makes two claims, and one fault is enough.
        let is_repeat = claim.fact == Fact::CommittedAll
            && facts.iter().any(|it: &String| it.contains("uncommitted"));
        if let Some(fact) = fact.filter(|fact| !facts.contains(fact) && !is_repeat) {
            faults.push(format!(
                "- \"{}\", but {fact}.",
                clip(&mask(&claim.quote), 200)
            ));
            facts.push(fact);
        }
    }
    Ok(faults)
}
