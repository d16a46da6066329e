//! Two servers on a real PostgreSQL, behind a real nginx with TLS and `deploy/nginx.conf`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::shop::{FREE, PAID, Server, Shop, eventually};
use crate::web::Web;
use crate::{admin, buying, serving};

struct Stack {
    servers: Vec<Server>,
    shop: Shop,
    nginx: Web,
    folder: PathBuf,
}

impl Stack {
    fn new() -> Self {
        let given = |name: &str| {
            env::var(format!("HOOKPACK_STACK{name}")).expect("run with .ci/licensed-registry")
        };
        let folder = PathBuf::from(given(""));
        let (site, authority) = (folder.join("site"), folder.join("ca.pem"));
        if site.exists() {
            fs::remove_dir_all(&site).unwrap();
        }
        let mut shop = Shop::at(Some(site), Some(given("_DATABASE")));
        shop.variables
            .push(("SSL_CERT_FILE", authority.display().to_string()));
        let serve = |address| shop.serve_with(&["--listen", address, "--behind-proxy"]);
        Self {
            servers: given("_UPSTREAMS").split(' ').map(serve).collect(),
            nginx: Web::new(given("_URL"), Some(&authority)),
            shop,
            folder,
        }
    }

    fn postgres(&self, verb: &str) {
        assert!(
            Command::new(self.folder.join("postgres"))
                .arg(verb)
                .status()
                .unwrap()
                .success()
        );
    }

    /// The status for a path sent exactly as written.
    fn raw_status(&self, path: &str) -> u16 {
        let mut client = Command::new("openssl");
        client.args([
            "s_client",
            "-quiet",
            "-connect",
            self.nginx.url.trim_start_matches("https://"),
        ]);
        let mut client = client
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        write!(client.stdin.take().unwrap(), "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        str::from_utf8(&client.wait_with_output().unwrap().stdout[9..12])
            .unwrap()
            .parse()
            .unwrap()
    }
}

#[test]
#[ignore = "run with .ci/licensed-registry"]
fn a_sale_through_nginx() {
    let mut stack = Stack::new();
    buying::from_sale_to_revocation(&stack.shop, &stack.nginx.url);
    stack.shop.variables.clear();
    stack.shop.hookpack(&["whoami"]).fails("certificate");
}

#[test]
#[ignore = "run with .ci/licensed-registry"]
fn nginx_serves_and_refuses_as_the_server_does() {
    let stack = Stack::new();
    serving::files_and_headers(&stack.shop, &stack.nginx);
    serving::refusals(&stack.shop, &stack.nginx);
    assert_eq!(stack.raw_status(FREE), 200);
    for path in serving::SPELLINGS {
        assert!(matches!(stack.raw_status(path), 400 | 401 | 404), "{path}");
    }
    eventually(|| (stack.nginx.status(PAID, "hk_guess") == 429).then_some(()));
}

#[test]
#[ignore = "run with .ci/licensed-registry"]
fn two_servers_share_their_licences() {
    let stack = Stack::new();
    let webs = [&stack.nginx, &stack.servers[0].web, &stack.servers[1].web];
    admin::one_licence_for_an_order(&webs);
    let key = stack.shop.issue(&[]);
    assert_eq!(webs.map(|web| web.status(PAID, &key)), [200; 3]);
    stack.shop.license(&["revoke", &key]).ok("revoked");
    assert_eq!(webs.map(|web| web.status(PAID, &key)), [403; 3]);
}

#[test]
#[ignore = "run with .ci/licensed-registry"]
fn when_a_server_or_the_database_is_down_the_rest_goes_on() {
    let mut stack = Stack::new();
    let key = stack.shop.issue(&[]);
    stack.servers.pop();
    assert_eq!([(); 4].map(|()| stack.nginx.status(PAID, &key)), [200; 4]);

    stack.postgres("stop");
    let statuses = [PAID, FREE, "/index.minisig"].map(|path| stack.nginx.status(path, &key));
    let health = stack.nginx.json("/health", "");
    stack.postgres("start");
    assert_eq!(statuses, [503, 200, 200]);
    assert_eq!(health["database"], false);
    assert_eq!(stack.nginx.status(PAID, &key), 200);
}

#[test]
#[ignore = "run with .ci/licensed-registry"]
fn the_stock_minisign_accepts_every_kind_of_signature() {
    let shop = Shop::new();
    for (file, signature) in [
        ("keys/1.json", "keys.minisig"),
        ("index/3.json", "index.minisig"),
        (&PAID[1..], &format!("{}.minisig", &PAID[1..])),
    ] {
        let key = if file.starts_with("index") {
            "index"
        } else {
            "root"
        };
        let mut minisign = Command::new("minisign");
        minisign.args([
            "-Vq",
            "-m",
            file,
            "-x",
            signature,
            "-p",
            &format!("../keys/{key}.pub"),
        ]);
        assert!(
            minisign.current_dir(&shop.site).status().unwrap().success(),
            "{file}"
        );
    }
}
