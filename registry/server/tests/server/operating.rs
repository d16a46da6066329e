//! The operator's commands, and the server as a process.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::Value;

use crate::shop::{FREE, PAID, Shop, eventually};

#[test]
fn licences_are_listed_and_revoked_by_id_and_kept_only_as_hashes() {
    let shop = Shop::new();
    let key = shop.issue(&[
        "--expires",
        "2999-01-31",
        "--label",
        "'); DROP TABLE licenses; --",
    ]);
    let list = shop.license(&["list"]);
    list.ok("2999-01-31T23:59:59Z  '); DROP TABLE licenses; --");
    let id = list
        .stdout
        .split_whitespace()
        .find(|word| word.starts_with("lic_"));
    shop.license(&["revoke", id.unwrap()]).ok("revoked");
    shop.license(&["revoke", "hk_unknown"])
        .fails("no licence has that key or id");
    shop.license(&["issue", "--expires", "01/02/2030"])
        .ends(2, "2030-01-31");

    let folder = fs::read_dir(shop.root.path().join("a b%41")).unwrap();
    let stored: Vec<u8> = folder
        .flat_map(|file| fs::read(file.unwrap().path()).unwrap())
        .collect();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains(id.unwrap()) && !stored.contains(&key[3..]));
}

#[test]
fn the_default_database_is_made_once_by_commands_that_race() {
    let shop = Shop::new();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                shop.server_command(&["license", "issue"]).ok("hk_");
            });
        }
    });
    assert_eq!(
        shop.server_command(&["license", "list"])
            .stdout
            .matches("active")
            .count(),
        6
    );
    assert!(shop.root.path().join("home/hookpack/licenses.db").exists());
    shop.server_command(&["license", "list", "--database", "licenses.db"])
        .fails("sqlite://PATH");
}

#[test]
fn settings_after_an_sqlite_path_are_no_part_of_the_file_name() {
    let shop = Shop::new();
    let with_settings = format!("{}?mode=rwc", shop.database);
    shop.server_command(&["license", "issue", "--database", &with_settings])
        .ok("hk_");
    shop.license(&["list"]).ok("active");
}

#[test]
fn with_the_database_down_only_licensed_downloads_stop() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "postgres://shop:hunter2@{}/shop",
        silent.local_addr().unwrap()
    );
    let shop = Shop::at(None, Some(url));
    let server = shop.serve();
    assert_eq!(server.web.status(PAID, "hk_any"), 503);
    assert_eq!(server.web.status(FREE, "hk_any"), 200);
    assert!(!server.log().contains("hunter2"));
}

#[test]
fn the_log_is_json_and_holds_no_key() {
    let shop = Shop::new();
    let (server, key) = (shop.serve(), shop.issue(&[]));
    server.web.get(&format!("/{key}"), "");
    server.web.get(&format!("{PAID}?key={key}"), &key);
    let log =
        eventually(|| Some(server.log()).filter(|log| log.contains(PAID) && log.ends_with('\n')));
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let last = lines.last().unwrap();
    assert_eq!(last["status"], 200);
    assert_eq!(last["license"], server.web.json("/v1/license", &key)["id"]);
    assert!(!log.contains(&key[3..]));
}

#[test]
fn a_client_that_never_finishes_its_request_is_dropped() {
    let shop = Shop::new();
    let server = shop.serve();
    let mut stream = server.connect().unwrap();
    stream
        .set_read_timeout(Some(std::time::Duration::from_mins(1)))
        .unwrap();
    stream.write_all(b"GET /health HTTP/1.1\r\n").unwrap();
    stream
        .read_to_end(&mut Vec::new())
        .expect("the server hangs up");
}

#[cfg(unix)]
#[test]
fn a_stop_lets_a_download_finish() {
    const SIZE: usize = 32 << 20;
    let shop = Shop::new();
    fs::create_dir(shop.site.join("bin")).unwrap();
    fs::write(shop.site.join("bin/large"), vec![0; SIZE]).unwrap();
    let mut server = shop.serve();
    let response = server.web.get("/bin/large", "");
    let signal = format!("kill -TERM {}", server.child.id());
    std::process::Command::new("sh")
        .args(["-c", &signal])
        .status()
        .unwrap();
    eventually(|| server.connect().err());
    assert_eq!(response.bytes().unwrap().len(), SIZE);
    assert!(server.child.wait().unwrap().success());
}
