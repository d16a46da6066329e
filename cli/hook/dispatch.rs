//! Running an entry's packs in order. Each has its own deadline and its own failure.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::bail;
use hookpack_packs::Builtin;
use hookpack_packs::internal::agent::settings::{EVERY_PACK, Entry};
use hookpack_packs::internal::agent::vocabulary::{
    BEFORE_TOOL, PROMPT, STOP, SUBAGENT_STOP, default_timeout,
};
use hookpack_packs::internal::agent::{matcher, merge, rewritten_payload};
use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::internal::pack::{GUARD, HookRun, hooks_of, once_a_turn};
use hookpack_packs::protocol::{Event, Home, Outcome, Reply, Scope, hook_root};
use jiff::Timestamp;

use super::dedupe::OtherEntries;
use super::{Invocation, script};
use crate::hook_log;
use crate::installed::{Code, Installed};
use crate::output::{in_full, local_time};
use crate::project::ScopePaths;
use crate::subscription::{Subscription, hooks_in};

/// A pack's deadline is this much short of its timeout, since the agent kills a late hook silently.
const TIME_TO_REPLY: Duration = Duration::from_millis(100);
/// As much as a main thread has, which the limits on nesting are set for.
const STACK_BYTES: usize = 8 << 20;

pub struct Dispatch {
    invocation: Invocation,
    installed: Installed,
    run: Arc<HookRun>,
    /// The packs that want this event, in order.
    jobs: Vec<Job>,
    original: Input,
    /// When the pause of each paused pack ends.
    paused: BTreeMap<String, Timestamp>,
}

/// An event with its payload, as the packs so far have rewritten it.
type Input = Arc<(Event, Vec<u8>)>;

struct Job {
    pack: String,
    /// What to run, or why nothing can be.
    code: Result<Code, String>,
    seconds: u64,
    /// Its config asks for more time than the entry has.
    is_cut_short: bool,
    is_wanted: bool,
}

/// A thread that runs the jobs from some point on. The main thread only keeps the time.
struct Worker {
    thread: JoinHandle<()>,
    replies: Receiver<(Reply, Input)>,
}

impl Dispatch {
    pub fn new(invocation: Invocation, home: Home, event: Event, payload: Vec<u8>) -> Arc<Self> {
        let scope = invocation.checked_scope().unwrap_or_default();
        let root = hook_root(&event.cwd, scope, &home);
        let mut installed = Installed::read(&home, scope, &root);
        let flag = installed.paths.flag();
        installed.faults.extend(invocation.stray.iter().map(|arg| {
            let packs = invocation.packs.join(" ");
            format!("the entry of {packs} has an unknown argument, {arg}; `hookpack install{flag}` removes it")
        }));
        let guards = move || {
            let scopes = Scope::ALL.map(|scope| Installed::read(&home, scope, &root));
            let managed = Installed::read(&home.clone().managed(true), Scope::User, &root);
            let guarded = scopes
                .iter()
                .chain([&managed])
                .filter(|scope| scope.mentions(GUARD));
            guarded
                .filter_map(|scope| scope.context(GUARD).ok())
                .collect()
        };
        let mut jobs: Vec<Job> = invocation
            .packs
            .iter()
            .map(|pack| Job::new(&installed, pack, &event))
            .collect();
        if let Some(limit) = entry_timeout(&installed, &invocation, &event) {
            fit(&mut jobs, limit);
        }
        jobs.retain(|job| job.is_wanted);
        let paused = overrules(&installed)
            .map(Overrules::paused)
            .unwrap_or_default();
        // A paused pack with no hook at the prompt is still mentioned there, by whichever entry has one.
        for pack in paused.keys().filter(|_| event.name == PROMPT) {
            if installed.lock.packs.contains_key(pack.as_str())
                && jobs.iter().all(|it| it.pack != *pack)
            {
                jobs.push(Job::new(&installed, pack, &event));
            }
        }
        Arc::new(Self {
            paused,
            invocation,
            installed,
            run: HookRun::new(Box::new(guards)),
            jobs,
            original: Arc::new((event, payload)),
        })
    }

    pub fn answer(self: &Arc<Self>) -> Reply {
        let (mut input, mut worker) = (self.original.clone(), None);
        let replies = self.jobs.iter().enumerate().map(|(index, job)| {
            let time = Duration::from_secs(job.seconds.max(1)).saturating_sub(TIME_TO_REPLY);
            let running = worker
                .take()
                .map_or_else(|| self.start(index, input.clone()), Ok);
            let reply = match running.and_then(|worker| worker.next(time)) {
                Ok((still_running, reply, next)) => {
                    (worker, input) = (Some(still_running), next);
                    reply
                }
                Err(error) => self.logged(job, || {
                    failed(&job.pack, Some(&input.0), &error.to_string())
                }),
            };
            (job.pack.as_str(), reply)
        });
        merge(replies)
    }

    fn start(self: &Arc<Self>, first: usize, mut input: Input) -> anyhow::Result<Worker> {
        let this = self.clone();
        Worker::start(move |replies| {
            let others = OtherEntries::new(&this.installed, &this.invocation.packs);
            let (event, payload) = &*this.original;
            for job in &this.jobs[first..] {
                let work = || this.logged(job, || this.react(job, &input));
                let reply = others.run_once(&job.pack, event, payload, work);
                if let Some(payload) = rewritten_payload(&input.1, &reply)
                    && let Ok(rewritten) = Event::parse(&payload)
                {
                    input = Arc::new((rewritten, payload));
                }
                this.run.hear(&reply);
                // After a missed deadline, another worker has taken over.
                if replies.send((reply, input.clone())).is_err() {
                    return;
                }
            }
        })
    }

    fn logged(&self, job: &Job, work: impl FnOnce() -> Reply) -> Reply {
        let started = Instant::now();
        // A full disk must not cost the verdict.
        let _ = hook_log::begin(&self.installed, &job.pack, &self.original.0);
        let reply = work();
        let _ = hook_log::record(
            &self.installed,
            &job.pack,
            &self.original.0,
            &reply,
            started.elapsed(),
        );
        reply
    }

    fn react(&self, job: &Job, input: &Input) -> Reply {
        let (event, payload) = &**input;
        if let Err(fault) = self.invocation.checked_scope() {
            return Reply::could_not_run(&job.pack, fault);
        }
        if let Some(until) = self.paused.get(&job.pack) {
            return paused(&job.pack, *until, event);
        }
        match &job.code {
            Ok(Code::Builtin(context, _)) => {
                let limit = job.is_cut_short.then_some(Duration::from_secs(job.seconds));
                let context = self.run.enlist(context.clone(), limit);
                let reply = context.builtin().react(event, &context);
                match overrules(&self.installed) {
                    Some(overrules) if context.builtin().name() == GUARD && reply.stops_agent() => {
                        let reviewed = overrules.review(event, reply);
                        if !reviewed.stops_agent() {
                            self.run.hear_allowed();
                        }
                        reviewed
                    }
                    _ => reply,
                }
            }
            Ok(Code::Script(stored, notice)) => {
                match script::react(&self.installed, stored, event, payload) {
                    Ok(reply) => self.told_once(event, notice.clone(), reply),
                    Err(error) => self.unable(job, event, &in_full(&error)),
                }
            }
            Err(cause) => self.unable(job, event, cause),
        }
    }

    fn told_once(&self, event: &Event, notice: Option<String>, reply: Reply) -> Reply {
        let fresh = once_a_turn(&self.installed.home, event, Vec::from_iter(notice));
        fresh.into_iter().fold(reply, Reply::with_notice)
    }

    /// A pack that cannot start would say the same at every call, so the user hears it once a turn.
    fn unable(&self, job: &Job, event: &Event, cause: &str) -> Reply {
        let reply = failed(&job.pack, Some(event), cause);
        if reply.stops_agent() {
            return reply;
        }
        let quiet = Reply::silent().with_outcome(Outcome::CouldNotRun);
        if self.told_once(event, reply.explanation().map(String::from), quiet.clone()) == quiet {
            quiet
        } else {
            reply
        }
    }
}

impl Job {
    fn new(installed: &Installed, pack: &str, event: &Event) -> Self {
        let code = installed.code(pack).map_err(|error| in_full(&error));
        let (hooks, builtin) = match &code {
            Ok(Code::Builtin(context, release)) => {
                let released = release.as_ref().map(|it| hooks_in(it.pack().manifest()));
                (
                    released.unwrap_or_else(|| hooks_of(context.builtin())),
                    Some(context.builtin()),
                )
            }
            Ok(Code::Script(stored, _)) => (hooks_in(stored.pack().manifest()), None),
            Err(_) => (Vec::new(), None),
        };
        // No config changes the time of any other event, and those are the ones that have to be quick.
        let config = may_run_checks(installed, event).then(|| installed.config(pack));
        let subscribe = |hook| Subscription::new(pack, hook, builtin.zip(config.as_ref()));
        let hooks = hooks.into_iter().filter(|hook| hook.event == event.name);
        let hooks: Vec<Subscription> = hooks.map(subscribe).collect();
        let fires = |hook: &Subscription| matcher::matches(hook.matcher.as_deref(), event);
        Self {
            pack: pack.to_owned(),
            seconds: hooks.iter().map(Subscription::seconds).max().unwrap_or(0),
            is_cut_short: false,
            is_wanted: code.is_err() || hooks.iter().any(fires),
            code,
        }
    }
}

/// The seconds that this entry has in the settings. A config edited by hand can ask for more.
fn entry_timeout(installed: &Installed, invocation: &Invocation, event: &Event) -> Option<u64> {
    let Installed {
        home, root, paths, ..
    } = Some(installed).filter(|_| may_run_checks(installed, event))?;
    let agent = invocation.agent.unwrap_or_default();
    let is_this = |entry: &Entry| {
        agent.events_for(&event.name).contains(&&*entry.event)
            && (entry.command.names(&invocation.packs[0]) || entry.command.names(EVERY_PACK))
    };
    // A session that started in a subfolder has the project's entries.
    let started = ScopePaths::new(paths.scope, home.start_dir().unwrap_or(root), home);
    let mut entries = [&started, paths]
        .into_iter()
        .flat_map(|it| it.live_entries(agent));
    let ticks = entries.find(is_this)?.timeout;
    let seconds = ticks.map(|it| it / agent.profile().shape.ticks_per_second);
    Some(seconds.unwrap_or_else(|| default_timeout(&event.name)))
}

/// Keeps the jobs within `limit` seconds together, by giving each the same share of what it asks for.
fn fit(jobs: &mut [Job], limit: u64) {
    let total = jobs
        .iter()
        .map(|job| job.seconds)
        .fold(0, u64::saturating_add);
    for job in jobs.iter_mut().filter(|_| total > limit) {
        job.seconds = job.seconds.saturating_mul(limit) / total;
        job.is_cut_short = true;
    }
}

/// No user can overrule the administrator.
fn overrules(Installed { home, root, .. }: &Installed) -> Option<Overrules<'_>> {
    (!home.is_managed()).then_some(Overrules { home, root })
}

/// A paused pack only reminds the user, and keeps the session from being called clean.
fn paused(pack: &str, until: Timestamp, event: &Event) -> Reply {
    let reply = Reply::silent().with_outcome(Outcome::CouldNotRun);
    match event.name.as_str() {
        PROMPT => reply.with_notice(format!(
            "{pack} is paused until {}. `hookpack resume` switches it back on.",
            local_time(until)
        )),
        STOP => reply,
        _ => Reply::silent(),
    }
}

/// Checks run at a stop, and before a git command if verify-gate has `before` set.
fn may_run_checks(installed: &Installed, event: &Event) -> bool {
    match event.name.as_str() {
        STOP | SUBAGENT_STOP => true,
        BEFORE_TOOL => {
            installed.mentions("before") && event.subject().is_some_and(|it| it.contains("git "))
        }
        _ => false,
    }
}

impl Worker {
    fn start(work: impl FnOnce(Sender<(Reply, Input)>) + Send + 'static) -> anyhow::Result<Self> {
        let (sender, replies) = mpsc::channel();
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || work(sender))?;
        Ok(Self { thread, replies })
    }

    /// Waits for the next reply. A worker that hangs or panics is given up.
    fn next(self, time: Duration) -> anyhow::Result<(Self, Reply, Input)> {
        match self.replies.recv_timeout(time) {
            Ok((reply, input)) => Ok((self, reply, input)),
            Err(RecvTimeoutError::Timeout) => {
                bail!("it gave no answer in {:.0} seconds", time.as_secs_f64())
            }
            Err(RecvTimeoutError::Disconnected) => {
                let panic = self.thread.join().err();
                let message = panic.as_ref().and_then(|panic| {
                    let owned = panic.downcast_ref::<String>().map(String::as_str);
                    owned.or(panic.downcast_ref::<&str>().copied())
                });
                bail!(
                    "it crashed, which is a bug in hookpack: {}",
                    message.unwrap_or_default()
                )
            }
        }
    }
}

/// A pack's own way of saying that it could not do its job.
pub fn failed(pack: &str, event: Option<&Event>, cause: &str) -> Reply {
    Builtin::named(pack).map_or_else(
        || Reply::could_not_run(pack, cause),
        |builtin| builtin.failed(event, cause),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_a_hang_becomes_an_error() {
        let fate = |work: fn(Sender<(Reply, Input)>), time| {
            Worker::start(work)
                .unwrap()
                .next(time)
                .err()
                .unwrap()
                .to_string()
        };
        let crashed = fate(|_| panic!("on purpose"), Duration::from_mins(1));
        assert!(crashed.ends_with("a bug in hookpack: on purpose"));
        let hung = fate(
            |_replies| loop {
                thread::park();
            },
            Duration::ZERO,
        );
        assert!(hung.contains("no answer"));
    }
}
