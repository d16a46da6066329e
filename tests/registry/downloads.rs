//! HTTP: servers that misbehave, retries, ETags, proxies, and where a licence key goes.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::fixture::{Asked, Host, TestRegistry, respond};
use super::forgery::{ARCHIVE, INSTALL, assert_refused, with_lint};
use crate::support::{Ran, Sandbox};

fn is_archive(asked: &Asked) -> bool {
    asked.path[1..] == *ARCHIVE
}

fn on_archive(registry: &TestRegistry, handler: impl Fn(&mut TcpStream) + Send + Sync + 'static) {
    let handle =
        move |asked: &Asked, stream: &mut _| is_archive(asked).then(|| handler(stream)).is_some();
    registry.host.intercept(handle);
}

fn install_with(sandbox: &Sandbox, variable: &str, value: &str) -> Ran {
    sandbox.finish(sandbox.hookpack(INSTALL).env(variable, value), b"")
}

#[test]
fn a_server_that_stalls_or_drips() {
    const HEAD: &str = "HTTP/1.1 200 OK\r\n\r\n";
    for (head, drips, words) in [
        ("", false, "stalled"),
        (HEAD, false, "stalled"),
        (HEAD, true, "too slowly"),
    ] {
        let sandbox = Sandbox::new();
        let registry = with_lint(&sandbox);
        registry.host.intercept(move |_, stream| {
            stream.write_all(head.as_bytes()).unwrap();
            while drips && stream.write_all(b"x").is_ok() {
                thread::sleep(Duration::from_millis(20));
            }
            let _ = stream.read(&mut [0]);
            true
        });
        let before = sandbox.snapshot();
        install_with(&sandbox, "HOOKPACK_HTTP_TIMEOUT", "1").fails(words);
        assert_eq!(sandbox.snapshot(), before);
    }
}

#[test]
fn a_reply_that_never_ends() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    on_archive(&registry, |stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(&[0; 8192]).is_ok() {}
    });
    assert_refused(&sandbox, "is larger than");
}

#[test]
fn passing_failures_are_retried_no_sooner_than_asked() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let (tries, told) = (AtomicUsize::new(0), Mutex::new(Instant::now()));
    registry.host.intercept(move |asked, stream| {
        if !is_archive(asked) {
            return false;
        }
        match tries.fetch_add(1, Ordering::SeqCst) {
            0 => stream
                .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut")
                .unwrap(),
            1 => {
                *told.lock().unwrap() = Instant::now();
                respond(stream, 429, "Retry-After: 1\r\n", b"");
            }
            _ if told.lock().unwrap().elapsed() < Duration::from_secs(1) => {
                respond(stream, 400, "", b"");
            }
            _ => return false,
        }
        true
    });
    sandbox.run(INSTALL).ok();
}

#[test]
fn retries_end_and_a_lasting_failure_gets_none() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    for (status, headers, tries, words) in [
        (500, "", 4, "answered 500"),
        (522, "", 4, "answered 522"),
        (400, "", 1, "answered 400"),
        (503, "Retry-After: 3600\r\n", 1, "try again in 3600 s"),
        (
            503,
            "Retry-After: Tue, 01 Jan 2999 00:00:00 GMT\r\n",
            1,
            "try again in",
        ),
        (
            302,
            "Location: /packs/lint/1.0.0.tar.gz\r\n",
            6,
            "redirects too many times",
        ),
        (302, "Location: file:///nowhere\r\n", 1, "is not https"),
    ] {
        on_archive(&registry, move |stream| {
            respond(stream, status, headers, b"");
        });
        assert_refused(&sandbox, words);
        let requests = registry.host.take_requests();
        assert_eq!(
            requests.into_iter().filter(is_archive).count(),
            tries,
            "{words}"
        );
    }
}

#[test]
fn an_unchanged_registry_costs_two_conditional_requests_and_offline_none() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    sandbox.run(INSTALL).ok();
    sandbox.run("uninstall lint").ok();
    registry.host.take_requests();

    sandbox.run(&format!("{INSTALL} --offline")).ok();
    sandbox.run("uninstall lint").ok();
    assert!(registry.host.take_requests().is_empty());

    sandbox.run(INSTALL).ok();
    let requests = registry.host.take_requests();
    let paths: Vec<_> = requests.iter().map(|asked| asked.path.as_str()).collect();
    assert_eq!(paths, ["/keys.minisig", "/index.minisig"]);
    assert!(
        requests
            .iter()
            .all(|asked| asked.header("if-none-match").is_some())
    );
}

#[test]
fn offline_says_what_is_missing() {
    let sandbox = Sandbox::new();
    let _registry = with_lint(&sandbox);
    let offline = format!("{INSTALL} --offline");
    sandbox.run(&offline).fails("its index is not cached");
    sandbox.run("search lint").ok();
    sandbox.run(&offline).fails("it is not in the store");
}

#[test]
fn a_proxy_is_used_except_for_loopback() {
    let sandbox = Sandbox::new();
    let (registry, proxy) = (with_lint(&sandbox), Host::serve(&sandbox.project));
    install_with(&sandbox, "ALL_PROXY", &proxy.url()).ok();
    assert!(proxy.take_requests().is_empty());

    // The name is only ever spoken to the proxy, which turns it down.
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!(
            "registry add acme https://packs.invalid --key {}",
            registry.key
        ))
        .ok();
    install_with(&sandbox, "HTTPS_PROXY", &proxy.url())
        .fails("cannot reach")
        .says("SSL_CERT_FILE");
    assert_eq!(proxy.take_requests()[0].path, "packs.invalid:443");

    let socks = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", socks.local_addr().unwrap());
    let greeting = thread::spawn(move || {
        let mut version = [0];
        socks.accept().unwrap().0.read_exact(&mut version).unwrap();
        version
    });
    install_with(&sandbox, "ALL_PROXY", &address).fails("cannot reach");
    assert!(greeting.is_finished(), "the proxy was not asked");
    assert_eq!(greeting.join().unwrap(), [5]);
}

#[test]
fn a_version_with_a_plus_is_found_on_an_object_store() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0+build5", "");
    sandbox.run("install lint --registry acme --yes").ok();
}

#[test]
fn a_licence_key_goes_only_to_its_own_origin() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let keys_seen = |host: &Host| -> Vec<String> {
        let keyed = host.take_requests().into_iter();
        keyed
            .filter(|asked| asked.header("authorization").is_some())
            .map(|asked| asked.path)
            .collect()
    };
    install_with(&sandbox, "HOOKPACK_LICENSE_KEY", "hk_secret").ok();
    assert!(
        keys_seen(&registry.host).is_empty(),
        "it is not the default registry"
    );

    let (sandbox, mirror) = (Sandbox::new(), Host::serve(&registry.dir));
    registry.add_to(&sandbox, "--default");
    let redirect = format!("Location: {}/{ARCHIVE}\r\n", mirror.url());
    on_archive(&registry, move |stream| {
        respond(stream, 302, &redirect, b"");
    });
    install_with(&sandbox, "HOOKPACK_LICENSE_KEY", "hk_secret").ok();
    assert_eq!(keys_seen(&registry.host), [format!("/{ARCHIVE}")]);
    assert!(keys_seen(&mirror).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_download_shows_a_bar_only_on_a_terminal() {
    for on_terminal in [true, false] {
        let sandbox = Sandbox::new();
        let registry = with_lint(&sandbox);
        let bytes = registry.read(ARCHIVE);
        on_archive(&registry, move |stream| {
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n",
                bytes.len()
            )
            .unwrap();
            for chunk in bytes.chunks(20) {
                stream.write_all(chunk).unwrap();
                thread::sleep(Duration::from_millis(100));
            }
        });
        let install = format!("TERM=xterm hookpack {INSTALL} 2>&1");
        let shown = sandbox.sh(&if on_terminal {
            format!("script -qec '{install}' /dev/null")
        } else {
            install
        });
        assert_eq!(
            shown.contains("Downloading packs/lint"),
            on_terminal,
            "{shown}"
        );
    }
}
