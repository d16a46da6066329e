//! Running an entry's packs in order. Each has its own deadline and its own failure.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use hookpack_packs::Builtin;
use hookpack_packs::internal::agent::settings::Settings;
use hookpack_packs::internal::agent::vocabulary::{STOP, SUBAGENT_STOP};
use hookpack_packs::internal::agent::{matcher, merge, rewritten_payload};
use hookpack_packs::internal::fs::{MAX_DOCUMENT, read};
use hookpack_packs::internal::pack::{GUARD, HookRun, hooks_of};
use hookpack_packs::protocol::{Event, Home, Reply, Scope, hook_root};

use super::dedupe::OtherEntries;
use super::{Invocation, script};
use crate::hook_log;
use crate::installed::{Code, Installed};
use crate::output::in_full;
use crate::subscription::{Subscription, hooks_in};

/// A pack's deadline is this much short of its timeout, since the agent kills a late hook silently.
const TIME_TO_REPLY: Duration = Duration::from_millis(100);
/// As much as a main thread has, which the limits on nesting are set for.
const STACK_BYTES: usize = 8 << 20;

pub struct Dispatch<'a> {
    invocation: &'a Invocation,
    installed: Arc<Installed>,
    run: Arc<HookRun>,
}

/// A pack that is about to run.
struct Job<'a> {
    pack: &'a str,
    code: anyhow::Result<Code>,
    /// Its hooks for this event.
    hooks: Vec<Subscription>,
}

impl Job<'_> {
    fn seconds(&self) -> u64 {
        self.hooks
            .iter()
            .map(Subscription::seconds)
            .max()
            .unwrap_or(0)
    }

    fn wants(&self, event: &Event) -> bool {
        let fires = |hook: &Subscription| matcher::matches(hook.matcher.as_deref(), event);
        self.code.is_err() || self.hooks.iter().any(fires)
    }
}

impl<'a> Dispatch<'a> {
    pub fn new(invocation: &'a Invocation, home: &Home, event: &Event) -> Self {
        let scope = invocation.checked_scope().unwrap_or_default();
        let root = hook_root(&event.cwd, scope, home);
        let mut installed = Installed::read(home, scope, &root);
        let flag = installed.paths.flag();
        installed.faults.extend(invocation.stray.iter().map(|arg| {
            let packs = invocation.packs.join(" ");
            format!("the entry of {packs} has an unknown argument, {arg}; `hookpack install{flag}` removes it")
        }));
        let home = home.clone();
        let guards = move || {
            let scopes = Scope::ALL.map(|scope| Installed::read(&home, scope, &root));
            let guarded = scopes.iter().filter(|scope| scope.mentions(GUARD));
            guarded
                .filter_map(|scope| scope.context(GUARD).ok())
                .collect()
        };
        Self {
            invocation,
            installed: Arc::new(installed),
            run: HookRun::new(Box::new(guards)),
        }
    }

    pub fn answer(&self, event: &Event, payload: Vec<u8>) -> Reply {
        let jobs: Vec<Job> = self
            .invocation
            .packs
            .iter()
            .map(|pack| self.job(pack, event))
            .collect();
        let total = jobs.iter().map(Job::seconds).fold(0, u64::saturating_add);
        let shortfall = self
            .entry_timeout(event)
            .map_or(0, |entry| total.saturating_sub(entry));
        let others = OtherEntries::new(&self.installed, &self.invocation.packs);
        let original = Arc::new((event.clone(), payload));
        let (mut current, mut replies) = (original.clone(), Vec::new());
        let longest = jobs.iter().map(Job::seconds).max();
        for job in jobs.into_iter().filter(|job| job.wants(event)) {
            let (pack, seconds) = (job.pack, job.seconds());
            // Only the slowest pack's timeout follows its config, so it is the one that has outgrown the entry.
            let cut = Some(seconds.saturating_sub(shortfall).max(1))
                .filter(|it| *it < seconds && Some(seconds) == longest);
            let reply = others.run_once(pack, event, &original.1, || {
                let started = Instant::now();
                let reply = self.run(job, cut, &current);
                // A full disk must not cost the verdict.
                let _ = hook_log::record(&self.installed, pack, event, &reply, started.elapsed());
                reply
            });
            if let Some(payload) = rewritten_payload(&current.1, &reply)
                && let Ok(rewritten) = Event::parse(&payload)
            {
                current = Arc::new((rewritten, payload));
            }
            self.run.hear(&reply);
            replies.push((pack, reply));
        }
        merge(replies)
    }

    fn job(&self, pack: &'a str, event: &Event) -> Job<'a> {
        let code = self.installed.code(pack);
        let (hooks, builtin) = match &code {
            Ok(Code::Builtin(context, release)) => {
                let released = release.as_ref().map(|it| hooks_in(it.pack().manifest()));
                (
                    released.unwrap_or_else(|| hooks_of(context.builtin())),
                    Some(context.builtin()),
                )
            }
            Ok(Code::Script(stored)) => (hooks_in(stored.pack().manifest()), None),
            Err(_) => (Vec::new(), None),
        };
        // No config changes the time of any other event, and those are the ones that have to be quick.
        let config = is_stop(event).then(|| self.installed.config(pack));
        let subscribe = |hook| Subscription::new(pack, hook, builtin.zip(config.as_ref()));
        let hooks = hooks.into_iter().filter(|hook| hook.event == event.name);
        Job {
            pack,
            hooks: hooks.map(subscribe).collect(),
            code,
        }
    }

    /// The seconds that this entry has in the settings. A config edited by hand can ask for more.
    fn entry_timeout(&self, event: &Event) -> Option<u64> {
        let Installed {
            home, root, paths, ..
        } = Some(&*self.installed).filter(|_| is_stop(event))?;
        let folder = paths.scope.folder(home.start_dir().unwrap_or(root), home);
        let bytes = read(&folder.join(paths.scope.settings_name()), MAX_DOCUMENT).ok()??;
        let mut entries = Settings::parse(&bytes).ok()?.entries().into_iter();
        let entry = entries
            .find(|it| *it.event == event.name && it.command.names(&self.invocation.packs[0]))?;
        Some(
            entry.timeout.unwrap_or_else(|| {
                hookpack_packs::protocol::vocabulary::default_timeout(&event.name)
            }),
        )
    }

    /// `cut` is the seconds that are left for a pack whose config asks for more.
    fn run(&self, job: Job, cut: Option<u64>, input: &Arc<(Event, Vec<u8>)>) -> Reply {
        let (pack, event) = (job.pack, &input.0);
        if let Err(fault) = self.invocation.checked_scope() {
            return Reply::could_not_run(pack, fault);
        }
        let time = Duration::from_secs(cut.unwrap_or(job.seconds()).max(1));
        let (installed, run, input) = (self.installed.clone(), self.run.clone(), input.clone());
        let work = move || match job.code? {
            Code::Builtin(context, _) => {
                let context = run.enlist(context, cut.map(Duration::from_secs));
                Ok(context.builtin().react(&input.0, &context))
            }
            Code::Script(stored) => script::react(&installed, &stored, &input.0, &input.1),
        };
        within(time.saturating_sub(TIME_TO_REPLY), work)
            .unwrap_or_else(|error| failed(pack, Some(event), &in_full(&error)))
    }
}

fn is_stop(event: &Event) -> bool {
    matches!(event.name.as_str(), STOP | SUBAGENT_STOP)
}

/// Does the work on a thread of its own, so that a panic or a hang costs only this pack's reply.
fn within(
    time: Duration,
    work: impl FnOnce() -> anyhow::Result<Reply> + Send + 'static,
) -> anyhow::Result<Reply> {
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(STACK_BYTES);
    let worker = worker.spawn(move || drop(sender.send(work())))?;
    match receiver.recv_timeout(time) {
        Ok(result) => result,
        Err(mpsc::RecvTimeoutError::Timeout) => {
            anyhow::bail!("it gave no answer in {:.0} seconds", time.as_secs_f64())
        }
        Err(mpsc::RecvTimeoutError::Disconnected) => {
            let panic = worker.join().err();
            let message = panic.as_ref().and_then(|panic| {
                let owned = panic.downcast_ref::<String>().map(String::as_str);
                owned.or(panic.downcast_ref::<&str>().copied())
            });
            anyhow::bail!(
                "it crashed, which is a bug in hookpack: {}",
                message.unwrap_or_default()
            )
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
        let crashed = within(Duration::from_mins(1), || panic!("on purpose"));
        assert!(
            crashed
                .unwrap_err()
                .to_string()
                .ends_with("a bug in hookpack: on purpose")
        );
        let hung = within(Duration::ZERO, || {
            loop {
                thread::park();
            }
        });
        assert!(hung.unwrap_err().to_string().contains("no answer"));
    }
}
