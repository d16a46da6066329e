//! `registry add`, `remove` and `list`.

use super::fixture::{TestRegistry, respond};
use super::forgery::with_lint;
use crate::support::Sandbox;

#[test]
fn add_list_and_remove() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let run = |args: &str| {
        let shown = sandbox.run(&args.replace("KEY", &registry.key)).to_string();
        format!(
            "$ {args}\n{}",
            shown.replace(&registry.key, &format!("{:.<56}", "RW"))
        )
    };
    let steps = [
        "registry add acme https://packs.example.com/ --key KEY --default",
        "registry list",
        "registry remove acne",
        "registry remove acme",
        "registry list",
        "login hk_a",
    ];
    insta::assert_snapshot!(steps.map(run).concat(), @r"
    $ registry add acme https://packs.example.com/ --key KEY --default
    exit 0
    Added acme at https://packs.example.com, as the default
    $ registry list
    exit 0
    NAME  URL                        KEY
    acme  https://packs.example.com  RW......................................................  default
    $ registry remove acne
    exit 1
    --- stderr
    error: no registry is named acne
    hint: did you mean acme?
    $ registry remove acme
    exit 0
    Removed acme
    $ registry list
    exit 0
    You have no registries; add one with `hookpack registry add NAME URL --key PUBLIC_KEY`.
    $ login hk_a
    exit 1
    --- stderr
    error: you have added no registry
    hint: add one with `hookpack registry add NAME URL --key PUBLIC_KEY`
    ");
}

#[test]
fn what_cannot_be_trusted_is_not_added() {
    let sandbox = Sandbox::new();
    let (registry, other) = (
        TestRegistry::new(&sandbox, "acme"),
        TestRegistry::new(&sandbox, "other"),
    );
    let (key, before) = (registry.key.as_str(), sandbox.run("registry list").stdout);
    for (name, url, key, words) in [
        ("new", "http://packs.example.com", key, "only on loopback"),
        (
            "new",
            "http://localhost.example.com",
            key,
            "only on loopback",
        ),
        ("new", "ftp://packs.example.com", key, "has the scheme ftp"),
        ("new", "./folder", key, "is not valid"),
        ("new", "https://me:pw@packs.example.com", key, "a password"),
        (
            "new",
            "https://packs.example.com",
            "RWshort",
            "not a public key",
        ),
        (
            "../new",
            "https://packs.example.com",
            key,
            "not a registry name",
        ),
        (
            "acme",
            "https://packs.example.com",
            &other.key,
            "with another key",
        ),
    ] {
        sandbox
            .run(&format!("registry add {name} {url} --key {key}"))
            .fails(words);
    }
    assert_eq!(sandbox.run("registry list").stdout, before);
}

#[test]
fn a_folder_serves_as_a_registry() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let moved = sandbox.root.join("a folder");
    std::fs::rename(&registry.dir, &moved).unwrap();
    sandbox
        .run(&format!(
            "registry add acme 'file://{}' --key {} --default",
            moved.display(),
            registry.key
        ))
        .ok();
    sandbox.run("install lint@^1 --yes").ok();
    sandbox
        .run("login hk_any")
        .fails("does not check licence keys");
}

#[test]
fn a_licence_key_does_not_follow_a_name_to_another_url() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.host.intercept(|_, stream| {
        respond(stream, 200, "", br#"{"id": "lic_\u001b[2J"}"#);
        true
    });
    let login = sandbox.run("login hk_secret").ok();
    assert!(!login.stdout.contains('\x1b'));
    let (url, key) = (registry.host.url(), &registry.key);
    sandbox
        .run(&format!("registry add acme {url}/elsewhere --key {key}"))
        .ok();
    sandbox.run("whoami").fails("not logged in");
    assert!(
        !sandbox
            .read(sandbox.hookpack_home().join("licenses.json"))
            .contains("hk_secret")
    );
}

#[test]
fn a_second_name_for_one_key_is_pointed_out() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let add = format!(
        "registry add mirror https://packs.example.com --key {}",
        registry.key
    );
    sandbox.run(&add).ok().says("acme has the same key");
}
