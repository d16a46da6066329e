//! Translating another agent's payload into Claude Code's, and a reply into that agent's JSON.
//!
//! What differs by name is data in a [`Dialect`]. What differs in kind is in its two functions.

mod answer;
mod canonical;
mod memory;
mod patch;
mod transcript;
mod trial;

use serde_json::{Map, Value};

use super::claude::without_lone_surrogates;
use super::vocabulary::{BEFORE_TOOL, STOP};
use super::{Agent, Event, PayloadError, Reply};
pub(super) use answer::Answer;
pub use canonical::payloads_by_file;
pub(super) use canonical::{AGENT_FIELD, Canonical, Ending, FURTHER_CALLS};
pub use memory::Memory;
pub(super) use transcript::transcript_tail;

pub(super) type Object = Map<String, Value>;

/// How an agent other than Claude Code talks to its hooks.
pub(super) struct Dialect {
    /// A field that Claude Code's payloads lack, and whether a payload that has it is this agent's.
    pub mark: (&'static str, fn(&Value) -> bool),
    /// The fields that may hold the session's id. The first that is there counts.
    pub session_fields: &'static [&'static str],
    /// Claude Code's name for each event that the agent has, and the agent's own.
    pub events: &'static [(&'static str, &'static str)],
    pub tools: &'static [ToolNames],
    /// The events, by Claude Code's names, at which text for the model arrives.
    pub takes_context_at: &'static [&'static str],
    /// It has no id for a turn, and hands a blocked stop's reason back as a new prompt.
    pub repeats_blocks_as_prompts: bool,
    /// Finishes a payload whose names are translated. `None` if no pack should hear of the event.
    pub read: fn(&Value, &mut Canonical, &mut Memory) -> Option<()>,
    /// The lines for stdout.
    pub write: fn(&Answer) -> Vec<Value>,
}

/// The agent's name for a tool, Claude Code's, and such pairs for the keys of its input.
pub(super) type ToolNames = (
    &'static str,
    &'static str,
    &'static [(&'static str, &'static str)],
);

/// One event of an agent other than Claude Code, from its payload to the answer.
pub struct Exchange {
    agent: Agent,
    dialect: &'static Dialect,
    native: Value,
    /// The call's input as the packs were given it.
    input: Value,
}

impl Exchange {
    /// `None` if the payload is Claude Code's. Without a `named` agent the payload says whose it is,
    /// since some agents run the entries in Claude Code's settings too.
    pub fn open(bytes: &[u8], named: Option<Agent>) -> Result<Option<Self>, PayloadError> {
        let text = Event::text_of(bytes)?;
        let is_candidate = |(agent, dialect): &(Agent, &Dialect)| match named {
            Some(named) => named == *agent,
            None => text.contains(&format!("\"{}\"", dialect.mark.0)),
        };
        // A later agent's test is narrower than an earlier one's with the same mark.
        let all = Agent::ALL.into_iter().rev();
        let dialects = all.filter_map(|agent| Some((agent, agent.profile().dialect?)));
        let mut candidates = dialects.filter(is_candidate).peekable();
        if candidates.peek().is_none() {
            return Ok(None);
        }
        let native = match serde_json::from_str(&without_lone_surrogates(&text)) {
            Ok(object) => Value::Object(object),
            Err(_) if named.is_none() => return Ok(None),
            Err(_) => return Err(PayloadError::Malformed),
        };
        let found = candidates.find(|(_, Dialect { mark, .. })| {
            named.is_some() || (native.get(mark.0).is_some() && mark.1(&native))
        });
        Ok(found.map(|(agent, dialect)| Self {
            agent,
            dialect,
            native,
            input: Value::Null,
        }))
    }

    pub fn agent(&self) -> Agent {
        self.agent
    }

    pub fn session_id(&self) -> &str {
        let mut fields = self.dialect.session_fields.iter();
        let id = fields.find_map(|field| self.native[field].as_str());
        id.unwrap_or_default()
    }

    /// The payload as Claude Code would have sent it; `None` if it would have sent none.
    pub fn translate(&mut self, memory: &mut Memory) -> Option<Vec<u8>> {
        let _ = super::SPEAKING.set(self.agent);
        let mut payload = Canonical::new(self.agent, self.dialect, &self.native);
        payload.set("session_id", self.session_id());
        (self.dialect.read)(&self.native, &mut payload, memory)?;
        payload.make_paths_absolute();
        if self.dialect.repeats_blocks_as_prompts {
            memory.follow_turn(&mut payload)?;
        }
        self.input = payload.input().clone();
        Some(payload.into_bytes())
    }

    /// The text for stdout, if there is anything to say.
    pub fn answer(&self, reply: &Reply, event: &Event, memory: &mut Memory) -> Option<String> {
        let mut answer = Answer::new(reply, event);
        if let Some(new) = reply.new_input.as_ref().filter(|_| !answer.denies()) {
            match self.native_input(&serde_json::from_str(new).unwrap_or_default()) {
                Some(input) => answer.input = Some(input),
                None => answer.deny(patch::CANNOT_BE_REWRITTEN),
            }
        }
        if let Some(notice) = memory.waiting_notice.take() {
            super::reply::add_line(&mut answer.notice, notice);
        }
        let takes_context = self.dialect.takes_context_at.contains(&answer.event);
        answer.context = memory.pass_context(answer.context.take(), takes_context);
        if self.dialect.repeats_blocks_as_prompts && answer.event == STOP {
            memory.note_stop(answer.refusal.as_deref());
        }
        self.agent.lines_for(&answer)
    }

    /// The agent's own input, with the changes that turn the packs' input into `new`.
    fn native_input(&self, new: &Value) -> Option<Value> {
        let (old, new) = (self.input.as_object()?, new.as_object()?);
        let keys = old.keys().chain(new.keys());
        let mut changed = keys.filter(|key| old.get(*key) != new.get(*key));
        let mut input = self.native["tool_input"].clone();
        if let Some(patch) = patch::in_call(&self.native) {
            let path = new.get("file_path")?.as_str()?;
            let only_moves = changed.all(|key| key == "file_path");
            let moved = only_moves.then(|| patch::retargeted(patch, path))??;
            match input.get_mut(patch::KEY) {
                Some(text) => *text = moved.into(),
                None => input = moved.into(),
            }
            return Some(input);
        }
        let names = self.dialect.tool(&self.native).map_or(&[][..], |it| it.2);
        let fields = input.as_object_mut()?;
        for key in changed {
            let pairs = names.iter().filter(|(_, canonical)| canonical == key);
            let own = pairs.max_by_key(|(own, _)| fields.contains_key(*own));
            let own = own.map_or(key.as_str(), |(own, _)| own);
            match new.get(key) {
                Some(value) => fields.insert(own.to_owned(), value.clone()),
                None => fields.remove(own),
            };
        }
        Some(input)
    }
}

impl Dialect {
    fn tool(&self, native: &Value) -> Option<&ToolNames> {
        self.tools.iter().find(|it| native["tool_name"] == it.0)
    }
}

impl Agent {
    /// The text for stdout when the payload could not be read. A refusal is then a tool call's.
    pub fn answer_unread(self, reply: &Reply) -> Option<String> {
        match self.profile().dialect {
            Some(_) => self.lines_for(&Answer::at(BEFORE_TOOL, reply)),
            None => reply.to_json(None),
        }
    }

    fn lines_for(self, answer: &Answer) -> Option<String> {
        let lines = (self.profile().dialect?.write)(answer).into_iter();
        let lines = lines.filter_map(without_nulls).map(|it| it.to_string());
        Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }
}

/// The object less its empty members, so that a dialect can list all that it might say.
fn without_nulls(line: Value) -> Option<Value> {
    let Value::Object(mut object) = line else {
        return None;
    };
    if let Some(Value::Object(inner)) = object.get_mut(super::claude::SPECIFIC) {
        inner.retain(|_, value| !value.is_null());
        if inner.keys().all(|key| key == "hookEventName") {
            object.remove(super::claude::SPECIFIC);
        }
    }
    object.retain(|_, value| !value.is_null());
    (!object.is_empty()).then_some(object.into())
}
