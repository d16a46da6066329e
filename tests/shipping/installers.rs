//! What `install.sh` and `install.ps1` both promise.

use std::fs;
use std::process::Command;

use super::fixture::{
    CHECKOUT, Newcomer, add_to_registry, archive_stem, provided, release_of, serve, small_release,
};
use crate::registry::fixture::{Host, respond};
use crate::support::{Ran, Sandbox};

#[derive(Clone, Copy)]
pub enum Installer {
    Sh,
    PowerShell,
}

impl Installer {
    fn file(self) -> &'static str {
        match self {
            Self::Sh => "install.sh",
            Self::PowerShell => "install.ps1",
        }
    }

    fn shell(self, user: &Newcomer, sh: &str, powershell: &str) -> Command {
        let (program, args) = match self {
            Self::Sh => ("sh".into(), vec!["-c".to_owned(), sh.to_owned()]),
            Self::PowerShell => {
                // Its own way of showing an error wraps the words.
                let script = format!("try {{ {powershell} }} catch {{ \"$_\"; exit 1 }}");
                let args = ["-NoProfile", "-Command", &script].map(String::from);
                (provided("HOOKPACK_TEST_PWSH"), args.into())
            }
        };
        let mut command = user.command(program);
        command
            .args(args)
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
            .env("POWERSHELL_UPDATECHECK", "Off");
        command
    }

    /// The line that the manual gives, for the script at `url`.
    pub fn piped(self, user: &Newcomer, url: &str) -> Command {
        self.shell(
            user,
            &format!("curl -fsSL {url} | sh"),
            &format!("irm {url} | iex"),
        )
    }

    fn served(self, user: &Newcomer, host: &Host) -> Command {
        self.piped(user, &format!("{}/{}", host.url(), self.file()))
    }

    /// Runs the checkout's copy.
    fn unconfigured(self, user: &Newcomer, download_url: &str) -> Ran {
        let path = format!("'{CHECKOUT}/{}'", self.file());
        let mut command = self.shell(user, &format!("sh {path}"), &format!("& {path}"));
        user.finish(command.env("HOOKPACK_DOWNLOAD_URL", download_url))
    }

    fn installs_and_adds_the_registry(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        let registry = serve(&operator, &small_release(&operator));
        registry.publish_script("lint", "1.0.0", "true");
        for _first_and_over_itself in 0..2 {
            let ran = user.finish(&mut self.served(&user, &registry.host)).ok();
            ran.says("Added acme").says("as the default");
            assert!(!ran.to_string().contains("PATH"), "{ran}");
            assert_eq!(user.installed(), ["hookpack"]);
        }
        user.bash("hookpack install && hookpack install lint --yes")
            .ok()
            .says("lint 1.0.0");
        user.assert_gates_work();
    }

    fn says_when_path_will_not_find_it(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        let registry = serve(&operator, &small_release(&operator));
        let folder = "it's [my] $bin";
        let mut elsewhere = self.served(&user, &registry.host);
        elsewhere.env("HOOKPACK_INSTALL_DIR", folder);
        let ran = user.finish(&mut elsewhere).ok();
        ran.says(&format!("[ROOT]/project/{folder} is not on PATH"));
        assert!(user.sandbox.exists(format!("{folder}/hookpack")));

        user.finish(&mut self.served(&user, &registry.host)).ok();
        let ran = user.finish(&mut elsewhere).ok();
        ran.says("will run [ROOT]/home/.local/bin/hookpack instead");
    }

    fn keeps_the_old_binary_when_the_new_is_bad(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        let registry = serve(&operator, &release_of(&operator, "exit 126"));
        user.sandbox.write(user.bin.join("hookpack"), "old");
        let refused = |words: &str| {
            user.finish(&mut self.served(&user, &registry.host))
                .fails(words);
            assert_eq!(user.installed(), ["hookpack"]);
            assert_eq!(user.sandbox.read(user.bin.join("hookpack")), "old");
        };
        refused("does not run here");

        let name = format!("{}.tar.gz", archive_stem());
        let served = registry.dir.join("bin").join(&name);
        let other = release_of(&operator, "touch \"$HOME/ran\"").join(name);
        fs::copy(other, &served).unwrap();
        refused("damaged or altered");
        assert!(!user.sandbox.home.join("ran").exists());

        fs::remove_file(served).unwrap();
        refused("404");

        registry.host.intercept(|asked, stream| {
            let is_archive = asked.path.starts_with("/bin/");
            if is_archive {
                respond(stream, 200, "", b"<html>Sign in</html>");
            }
            is_archive
        });
        refused("damaged or altered");
    }

    fn runs_nothing_when_cut_off(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        let registry = serve(&operator, &small_release(&operator));
        let script = operator.read(registry.dir.join(self.file()));
        let last_brace = script.rfind('}').unwrap();
        let line_ends = script[..last_brace].match_indices('\n').map(|(at, _)| at);
        for cut in line_ends.chain(last_brace - 20..=last_brace) {
            user.sandbox.write(format!("cut/{cut}"), &script[..cut]);
        }
        let mut run_each = self.shell(
            &user,
            "for part in cut/*; do sh <$part; done; true",
            "Get-ChildItem cut | ForEach-Object { try { Get-Content -Raw $_ | iex } catch {} }; exit 0",
        );
        assert_eq!(user.finish(&mut run_each).ok().stdout, "");
        assert!(registry.host.take_requests().is_empty());
        assert!(!user.bin.exists());

        user.sandbox.write("cut/whole", script);
        user.finish(&mut run_each).says("Installed hookpack");
    }

    fn without_a_registry_needs_an_address(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        self.unconfigured(&user, "").fails("HOOKPACK_DOWNLOAD_URL");
        let release = small_release(&operator);
        let host = Host::serve(&release);
        self.unconfigured(&user, &host.url().replace("http", "ftp"))
            .fails("not download from");

        let sums = operator.read("release/SHA256SUMS");
        let others = sums.lines().filter(|line| !line.contains(&archive_stem()));
        operator.write("release/SHA256SUMS", others.collect::<Vec<_>>().join("\n"));
        self.unconfigured(&user, &host.url())
            .fails("has no hookpack for");
        assert!(user.installed().is_empty());

        let from_windows = sums.replace("  ", " *").replace('\n', "\r\n");
        operator.write("release/SHA256SUMS", from_windows);
        for url in [host.url(), format!("file://{}/", release.display())] {
            self.unconfigured(&user, &url).ok();
        }
        user.bash("hookpack registry list")
            .says("You have no registries");
    }

    fn takes_the_address_as_text(self) {
        let (operator, user) = (Sandbox::new(), Newcomer::new());
        let release = small_release(&operator);
        let registry = serve(&operator, &release);
        let folder = "$(id)$HOME&;[1-2]";
        let url = format!("{}/{folder}", registry.host.url());
        let how = ["acme", &url, &registry.key];
        add_to_registry(&operator, &release, &registry.dir, how).ok();
        std::os::unix::fs::symlink(".", registry.dir.join(folder)).unwrap();
        user.finish(&mut self.served(&user, &registry.host))
            .ok()
            .says(&format!("Added acme at {url},"));
    }

    fn never_replaces_a_trusted_key(self) {
        let (operator, other, user) = (Sandbox::new(), Sandbox::new(), Newcomer::new());
        let release = small_release(&operator);
        let (first, second) = (serve(&operator, &release), serve(&other, &release));
        user.finish(&mut self.served(&user, &first.host)).ok();
        user.finish(&mut self.served(&user, &second.host))
            .fails("with another key");
        user.bash("hookpack registry list").says(&first.key);
    }
}

macro_rules! for_both {
    ($($promise:ident),* $(,)?) => {
        mod sh {
            $(#[test]
            fn $promise() {
                super::Installer::Sh.$promise();
            })*
        }

        mod powershell {
            $(#[test]
            #[ignore = "run with .ci/packaging"]
            fn $promise() {
                super::Installer::PowerShell.$promise();
            })*
        }
    };
}

for_both!(
    installs_and_adds_the_registry,
    says_when_path_will_not_find_it,
    keeps_the_old_binary_when_the_new_is_bad,
    runs_nothing_when_cut_off,
    without_a_registry_needs_an_address,
    takes_the_address_as_text,
    never_replaces_a_trusted_key,
);

#[test]
fn install_sh_picks_the_archive_by_platform() {
    let operator = Sandbox::new();
    operator.write("SHA256SUMS", "");
    let url = format!("file://{}", operator.project.display());
    for (system, machine, words) in [
        ("Linux", "aarch64", "for aarch64-unknown-linux-musl"),
        ("Darwin", "arm64", "for aarch64-apple-darwin"),
        ("MINGW64_NT-10.0", "x86_64", "for x86_64-pc-windows-msvc"),
        ("FreeBSD", "amd64", "no binary for FreeBSD on amd64"),
    ] {
        let user = Newcomer::new();
        let uname = format!("#!/bin/sh\n[ $1 = -s ] && echo {system} || echo {machine}");
        user.sandbox.write(user.bin.join("uname"), uname);
        user.bash("chmod +x ~/.local/bin/uname").ok();
        Installer::Sh.unconfigured(&user, &url).fails(words);
    }
}
