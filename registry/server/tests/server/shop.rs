//! A registry with a free pack and a paid one, its servers, and a buyer.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::web::Web;

const SERVER: &str = env!("CARGO_BIN_EXE_hookpack-server");
pub const TOKEN: &str = "an-admin-token-of-enough-characters";
pub const PAID: &str = "/packs/paid/1.0.0.tar.gz";
pub const FREE: &str = "/packs/free/1.0.0.tar.gz";

pub struct Shop {
    pub root: TempDir,
    pub site: PathBuf,
    pub database: String,
    /// Added to every program's environment.
    pub variables: Vec<(&'static str, String)>,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub output: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(&self, words: &str) -> &Self {
        self.ends(0, words)
    }

    #[track_caller]
    pub fn fails(&self, words: &str) -> &Self {
        self.ends(1, words)
    }

    #[track_caller]
    pub fn ends(&self, code: i32, words: &str) -> &Self {
        assert!(
            self.code == Some(code) && self.output.contains(words),
            "exit {:?}:\n{}",
            self.code,
            self.output
        );
        self
    }
}

impl Shop {
    pub fn new() -> Self {
        Self::at(None, None)
    }

    pub fn at(site: Option<PathBuf>, database: Option<String>) -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("project")).unwrap();
        let shop = Self {
            site: site.unwrap_or_else(|| root.path().join("site")),
            database: database.unwrap_or_else(|| {
                format!("sqlite://{}/a b%41/licenses.db", root.path().display())
            }),
            variables: vec![("HOOKPACK_ADMIN_TOKEN", TOKEN.to_owned())],
            root,
        };
        shop.hookpack(&[
            "registry",
            "init",
            shop.site.to_str().unwrap(),
            "--keys",
            "../keys",
            "--no-password",
        ])
        .ok("Created");
        shop.publish("free", "1.0.0", &[]);
        shop.publish("paid", "1.0.0", &["--licensed"]);
        shop
    }

    pub fn publish(&self, name: &str, version: &str, flags: &[&str]) {
        let folder = self.root.path().join(name);
        let manifest = format!(
            "name = {name:?}\nversion = {version:?}\ndescription = \"A pack\"\n\
             [run]\ncommand = [\"sh\", \"run.sh\"]\n[[hooks]]\nevent = \"Stop\"\n"
        );
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("pack.toml"), manifest).unwrap();
        fs::write(
            folder.join("run.sh"),
            format!("echo '{{\"systemMessage\": \"{name} ran\"}}'"),
        )
        .unwrap();
        let (folder, site) = (folder.to_str().unwrap(), self.site.to_str().unwrap());
        self.hookpack(
            &[
                &["publish", folder, "--to", site, "--keys", "../keys"],
                flags,
            ]
            .concat(),
        )
        .ok("Published");
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root.path().join("project"))
            .env_clear()
            .envs(
                ["PATH", "SystemRoot"]
                    .iter()
                    .filter_map(|name| Some((name, env::var_os(name)?))),
            )
            .env("HOME", self.root.path().join("home"))
            .env("HOOKPACK_HOME", self.root.path().join("home/hookpack"))
            .envs(self.variables.iter().cloned());
        command
    }

    fn run(&self, program: &Path, args: &[&str], input: &str) -> Ran {
        let mut command = self.command(program);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .expect("build both binaries first, as plain `cargo test` does");
        // The program may rightly exit without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Ran {
            code: output.status.code(),
            output: format!("{stdout}{}", String::from_utf8_lossy(&output.stderr)),
            stdout,
        }
    }

    pub fn hookpack(&self, args: &[&str]) -> Ran {
        self.hookpack_with(args, "")
    }

    pub fn hookpack_with(&self, args: &[&str], input: &str) -> Ran {
        let name = format!("hookpack{}", env::consts::EXE_SUFFIX);
        self.run(&Path::new(SERVER).with_file_name(name), args, input)
    }

    pub fn server_command(&self, args: &[&str]) -> Ran {
        self.run(Path::new(SERVER), args, "")
    }

    pub fn license(&self, args: &[&str]) -> Ran {
        self.server_command(&[&["license"], args, &["--database", &self.database]].concat())
    }

    pub fn issue(&self, flags: &[&str]) -> String {
        let issued = self.license(&[&["issue"], flags].concat());
        issued
            .ok("hk_")
            .stdout
            .strip_suffix('\n')
            .unwrap()
            .to_owned()
    }

    pub fn root_key(&self) -> String {
        let public = fs::read_to_string(self.root.path().join("keys/root.pub")).unwrap();
        public.lines().nth(1).unwrap().to_owned()
    }

    /// Makes it the buyer's default registry.
    pub fn add(&self, url: &str) {
        self.hookpack(&[
            "registry",
            "add",
            "acme",
            url,
            "--key",
            &self.root_key(),
            "--default",
        ])
        .ok("Added");
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&["--listen", "127.0.0.1:0"])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        let log = tempfile::NamedTempFile::new_in(&self.root)
            .unwrap()
            .keep()
            .unwrap()
            .1;
        let mut command = self.command(Path::new(SERVER));
        command
            .arg("serve")
            .arg(&self.site)
            .args(["--database", &self.database])
            .args(flags);
        let child = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let mut server = Server {
            child,
            log,
            web: Web::new(String::new(), None),
        };
        let address = eventually(|| {
            assert!(
                server.child.try_wait().unwrap().is_none(),
                "{}",
                server.log()
            );
            let log = server.log();
            let mut lines = log
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find_map(|line| Some(line["address"].as_str()?.to_owned()))
        });
        server.web.url = format!("http://{address}");
        server
    }
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(
            started.elapsed() < Duration::from_mins(1),
            "it never happened"
        );
        thread::sleep(Duration::from_millis(10));
    }
}

pub struct Server {
    pub child: Child,
    pub web: Web,
    log: PathBuf,
}

impl Server {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn connect(&self) -> std::io::Result<TcpStream> {
        TcpStream::connect(self.web.url.trim_start_matches("http://"))
    }

    /// The status for a path sent exactly as written, which an HTTP client would tidy.
    pub fn raw_status(&self, path: &str) -> u16 {
        let (mut stream, mut reply) = (self.connect().unwrap(), Vec::new());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_end(&mut reply).unwrap();
        str::from_utf8(&reply[9..12]).unwrap().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
