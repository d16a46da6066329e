//! `hookpack hook PACK`: stdin to an event, to the pack's verdict, to stdout.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::ExitCode;

use hookpack_packs::Builtin;
use hookpack_packs::protocol::{Event, Home};

use crate::app::App;

pub struct Invocation(Vec<String>);

impl Invocation {
    pub fn recognise(mut args: impl Iterator<Item = OsString>) -> Option<Self> {
        (args.next()? == "hook")
            .then(|| Self(args.map(|arg| arg.to_string_lossy().into()).collect()))
    }

    pub fn run(self) -> ExitCode {
        let _ = self.answer();
        ExitCode::SUCCESS
    }

    fn answer(self) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        let event = Event::parse(&bytes)?;
        let app = App {
            home: Home::from_env()?,
            cwd: event.cwd.clone(),
        };
        let scope = self
            .0
            .get(2)
            .and_then(|scope| scope.parse().ok())
            .unwrap_or_default();
        let context = app.scoped_context(&self.0[0], scope)?;
        let reply = Builtin::named(&self.0[0]).map(|pack| pack.react(&event, &context));
        if let Some(json) = reply.and_then(|reply| reply.to_json(Some(&event))) {
            writeln!(std::io::stdout(), "{json}")?;
        }
        Ok(())
    }
}
