//! Handing a message to the desktop or to the user's command. It is never part of a script's text.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, ensure};

use super::{Kind, Messenger};
use crate::shared::process::{self, Limits, run_with_input};
use crate::shared::secrets::excerpt;

const TIME: Duration = Duration::from_secs(30);
const APPLESCRIPT: &str =
    "on run {message}\ndisplay notification message with title \"hookpack\"\nend run";
const POWERSHELL: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
    $icon = New-Object Windows.Forms.NotifyIcon -Property @{Icon = [Drawing.SystemIcons]::Information; Visible = $true}; \
    $icon.ShowBalloonTip(8000, 'hookpack', $env:HOOKPACK_MESSAGE, 'None'); Start-Sleep 8; $icon.Dispose()";

pub(super) fn send(messenger: &Messenger, kind: Kind, message: &str) -> anyhow::Result<()> {
    let mut command = command(&messenger.config.run, message)?;
    let kind = match kind {
        Kind::Failed => "failed",
        Kind::Waiting => "waiting",
        Kind::Done => "done",
    };
    command
        .envs([
            ("HOOKPACK_MESSAGE", message),
            ("HOOKPACK_KIND", kind),
            ("HOOKPACK_SESSION", &messenger.session),
        ])
        .env("HOOKPACK_PROJECT", &messenger.root);
    let output = run_with_input(
        &mut command,
        b"",
        Limits {
            time: TIME,
            ..Limits::default()
        },
    )?;
    let said = excerpt(String::from_utf8_lossy(&output.stderr).trim(), 300);
    ensure!(output.status.success(), "{}: {said}", output.status);
    Ok(())
}

fn command(run: &str, message: &str) -> anyhow::Result<Command> {
    let find = |name| {
        which::which(name).with_context(|| {
            format!("{name} is not on PATH; install it, or set `run` in [config.notify]")
        })
    };
    let (program, args) = if !run.trim().is_empty() {
        (process::bash()?, vec!["-c", run])
    } else if cfg!(target_os = "macos") {
        (find("osascript")?, vec!["-e", APPLESCRIPT, "--", message])
    } else if cfg!(windows) {
        (
            find("powershell")?,
            vec!["-NoProfile", "-Command", POWERSHELL],
        )
    } else {
        // As the title, since a body is read as markup.
        (
            find("notify-send")?,
            vec!["--app-name=hookpack", "--", message],
        )
    };
    let mut command = process::command(program);
    command.args(args);
    Ok(command)
}
