//! A throwaway registry in a sandbox, and a static host for it on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use hookpack_registry::Digest;

use crate::support::{Ran, Sandbox};

/// ```text
/// let registry = TestRegistry::new(&sandbox, "acme");   // made, served and added
/// registry.publish_script("lint", "1.0.0", "echo hello");
/// sandbox.run("install lint --registry acme --yes").ok();
/// ```
pub struct TestRegistry<'a> {
    sandbox: &'a Sandbox,
    pub name: String,
    pub dir: PathBuf,
    pub keys: PathBuf,
    /// The root key, as `registry add --key` takes it.
    pub key: String,
    pub host: Host,
}

impl<'a> TestRegistry<'a> {
    /// Makes a registry, serves it, and adds it to the sandbox's user.
    pub fn new(sandbox: &'a Sandbox, name: &str) -> Self {
        let dir = sandbox.root.join(name);
        let keys = sandbox.root.join(format!("{name}-keys"));
        let mut init = sandbox.hookpack("registry init --no-password");
        sandbox
            .finish(init.arg(&dir).arg("--keys").arg(&keys), b"")
            .ok();
        let public = sandbox.read(keys.join("root.pub"));
        let registry = Self {
            sandbox,
            name: name.to_owned(),
            key: public.lines().nth(1).unwrap().to_owned(),
            host: Host::serve(&dir),
            dir,
            keys,
        };
        registry.add_to(sandbox, "");
        registry
    }

    /// Adds it for a sandbox's user, with flags such as `--default`.
    pub fn add_to(&self, sandbox: &Sandbox, flags: &str) {
        let (name, url, key) = (&self.name, self.host.url(), &self.key);
        sandbox
            .run(&format!("registry add {name} {url} --key {key} {flags}"))
            .ok();
    }

    /// Runs an operator's command that ends where the registry's folder goes: `yank a@1.0.0 --in`.
    pub fn operate(&self, args: &str) -> Ran {
        let mut command = self.sandbox.hookpack(args);
        command.arg(&self.dir).arg("--keys").arg(&self.keys);
        self.sandbox.finish(&mut command, b"")
    }

    /// Publishes a folder, by a path that is absolute or from the project.
    #[track_caller]
    pub fn publish(&self, folder: impl AsRef<Path>) {
        self.operate(&format!("publish '{}' --to", folder.as_ref().display()))
            .ok();
    }

    /// Writes a pack's folder outside the project. `rest` follows the description in `pack.toml`.
    pub fn author(&self, name: &str, version: &str, rest: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = self.sandbox.root.join(format!("authored/{name}-{version}"));
        let head =
            format!("name = {name:?}\nversion = {version:?}\ndescription = \"The {name} pack\"");
        self.sandbox
            .write(folder.join("pack.toml"), format!("{head}\n{rest}"));
        for (path, text) in files {
            self.sandbox.write(folder.join(path), text);
        }
        folder
    }

    /// Publishes a pack that runs a shell script on Stop.
    #[track_caller]
    pub fn publish_script(&self, name: &str, version: &str, script: &str) {
        let rest = "[run]\ncommand = [\"sh\", \"run.sh\"]\n[[hooks]]\nevent = \"Stop\"\n";
        self.publish(self.author(name, version, rest, &[("run.sh", script)]));
    }
}

/// A request as the host saw it.
#[derive(Debug, Clone)]
pub struct Asked {
    pub path: String,
    head: Vec<String>,
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.head.iter().filter_map(|line| line.split_once(':'));
        let (_, value) = fields.find(|(field, _)| field.eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }
}

/// Says whether it has dealt with the request.
type Interceptor = Arc<dyn Fn(&Asked, &mut TcpStream) -> bool + Send + Sync>;

/// Serves a folder with ETags, until it is dropped. It speaks HTTP by hand so that it can misbehave.
pub struct Host {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    folder: PathBuf,
    log: Mutex<Vec<Asked>>,
    interceptor: Mutex<Option<Interceptor>>,
    stopped: AtomicBool,
}

impl Host {
    pub fn serve(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Self {
            address: listener.local_addr().unwrap(),
            shared: Arc::new(Shared {
                folder: folder.to_owned(),
                log: Mutex::default(),
                interceptor: Mutex::default(),
                stopped: AtomicBool::new(false),
            }),
        };
        let shared = host.shared.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.stopped.load(Ordering::SeqCst) {
                    break;
                }
                let shared = shared.clone();
                thread::spawn(move || shared.answer(stream));
            }
        });
        host
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Asked> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }

    /// Offers each request to `handler`, which returns false to have it served as usual.
    pub fn intercept(
        &self,
        handler: impl Fn(&Asked, &mut TcpStream) -> bool + Send + Sync + 'static,
    ) {
        *self.shared.interceptor.lock().unwrap() = Some(Arc::new(handler));
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn answer(&self, mut stream: TcpStream) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
            return;
        };
        let asked = Asked {
            path: path.to_owned(),
            head,
        };
        self.log.lock().unwrap().push(asked.clone());
        let interceptor = self.interceptor.lock().unwrap().clone();
        if interceptor.is_some_and(|handler| handler(&asked, &mut stream)) {
            return;
        }
        // As S3 reads it.
        let file = asked.path.replace('+', " ").replace("%2B", "+");
        let Ok(body) = fs::read(self.folder.join(file.trim_start_matches('/'))) else {
            return respond(&mut stream, 404, "", b"");
        };
        let etag = format!("\"{}\"", Digest::of(&body));
        if asked.header("if-none-match") == Some(&etag) {
            respond(&mut stream, 304, "", b"");
        } else {
            respond(&mut stream, 200, &format!("ETag: {etag}\r\n"), &body);
        }
    }
}

/// Each line of `headers` ends in CRLF.
pub fn respond(stream: &mut TcpStream, status: u16, headers: &str, body: &[u8]) {
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
    );
    // The client may rightly have hung up.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}
