//! A temporary home and project, and a sealed environment to run programs in.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use tempfile::TempDir;

pub const HOOKPACK: &str = env!("CARGO_BIN_EXE_hookpack");

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

/// A finished process. It displays with the sandbox's paths masked, ready for a snapshot.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    root: PathBuf,
}

impl Sandbox {
    /// A project that is not under git.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("hookpack-")
            .tempdir()
            .unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        for dir in [&home, &project, &root.join("tmp")] {
            fs::create_dir(dir).unwrap();
        }
        let config = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        Self {
            _folder: folder,
            root,
            home,
            project,
        }
    }

    /// A git repository with these files in its first commit.
    pub fn with_repo(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox.sh("git init -q --template= && git add -A && git commit -q --allow-empty -m start");
        sandbox
    }

    /// Writes a file, by a path that is absolute or from the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    pub fn hookpack_home(&self) -> PathBuf {
        self.home.join(".hookpack")
    }

    /// The search path, with the binary under test first.
    pub fn path() -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let built = Path::new(HOOKPACK).parent().unwrap().to_owned();
        env::join_paths([built].into_iter().chain(env::split_paths(&inherited))).unwrap()
    }

    /// The search path of a real client: the binary under test, and the system's programs.
    pub fn client_path() -> String {
        let built = Path::new(HOOKPACK).parent().unwrap().display();
        format!("{built}:/usr/local/bin:/usr/bin:/bin")
    }

    /// A program to run in the project, seeing nothing of the real user's environment.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .envs(env::var_os("SystemRoot").map(|value| ("SystemRoot", value)))
            .env("PATH", Self::path())
            .env("HOME", &self.home)
            .env("CLAUDE_CONFIG_DIR", self.home.join(".claude"))
            .env("HOOKPACK_HOME", self.hookpack_home())
            .env("TMPDIR", self.root.join("tmp"))
            .env("LANG", "C.UTF-8")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.root);
        command
    }

    /// `hookpack` with these arguments, split as a shell would, not yet started.
    pub fn hookpack(&self, args: &str) -> Command {
        let mut command = self.command(HOOKPACK);
        command.args(shlex::split(args).unwrap());
        command
    }

    /// Runs `hookpack` with these arguments and no input.
    pub fn run(&self, args: &str) -> Ran {
        self.finish(&mut self.hookpack(args), b"")
    }

    /// Runs a shell command that has to succeed, and returns its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.finish(self.command("sh").args(["-c", script]), b"")
            .ok()
            .stdout
    }

    pub fn finish(&self, command: &mut Command, stdin: &[u8]) -> Ran {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program may rightly exit without reading.
            scope.spawn(move || input.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
            root: self.root.clone(),
        }
    }

    /// Every file in the project outside `.git`, to show that nothing changed.
    pub fn snapshot(&self) -> Vec<(PathBuf, Option<String>)> {
        let walk = walkdir::WalkDir::new(&self.project)
            .sort_by_file_name()
            .into_iter();
        let entries = walk
            .filter_entry(|entry| entry.file_name() != ".git")
            .map(Result::unwrap);
        let text = |path: &Path| {
            fs::read(path)
                .ok()
                .map(|bytes| bytes.escape_ascii().to_string())
        };
        entries
            .map(|entry| (entry.path().to_owned(), text(entry.path())))
            .collect()
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self}");
        self
    }

    /// Asserts exit status 1, and these words in the output.
    #[track_caller]
    pub fn fails(&self, words: &str) -> &Self {
        assert_eq!(self.code, 1, "{self}");
        self.says(words)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.to_string().contains(words), "no {words:?} in:\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let divider = if self.stderr.is_empty() {
            ""
        } else {
            "--- stderr\n"
        };
        let text = format!(
            "exit {}\n{}{divider}{}",
            self.code, self.stdout, self.stderr
        );
        let text = text.replace(HOOKPACK, "[HOOKPACK]");
        f.write_str(&text.replace(&*self.root.to_string_lossy(), "[ROOT]"))
    }
}
