//! The buyer's path.

use std::fs;

use serde_json::json;

use crate::shop::Shop;

/// Issue, login, install a licensed pack, revoke, download refused, hook still works.
pub fn from_sale_to_revocation(shop: &Shop, url: &str) {
    shop.add(url);
    shop.hookpack(&["install", "free", "--yes"]).ok("free");
    shop.hookpack(&["install", "paid", "--yes"])
        .fails("not logged in");

    let key = shop.issue(&["--expires", "2999-01-31"]);
    shop.hookpack(&["login", &key]).ok("expires on 2999-01-31");
    shop.hookpack(&["install", "paid", "--yes"]).ok("paid");

    shop.publish("paid", "1.1.0", &["--licensed"]);
    shop.license(&["revoke", &key]).ok("revoked");
    shop.hookpack(&["upgrade", "paid", "--yes"])
        .fails("has been revoked");
    shop.hookpack(&["whoami"]).fails("has been revoked");

    let project = shop.root.path().join("project");
    let payload = json!({"hook_event_name": "Stop", "session_id": "s", "cwd": project});
    shop.hookpack_with(&["hook", "paid"], &payload.to_string())
        .ok("paid ran");
    shop.hookpack(&["install", "--locked"]).ok("");
}

#[test]
fn a_sale_on_sqlite() {
    let shop = Shop::new();
    let server = shop.serve();
    from_sale_to_revocation(&shop, &server.web.url);
}

#[test]
fn login_stores_only_a_key_in_force_and_never_shows_it() {
    let shop = Shop::new();
    let server = shop.serve();
    shop.add(&server.web.url);
    let (expired, revoked) = (shop.issue(&["--expires", "2001-01-01"]), shop.issue(&[]));
    shop.license(&["revoke", &revoked]).ok("");
    for (key, words) in [
        ("", "no licence key was given"),
        ("secret", "not a valid licence key"),
        ("hk_wrong", "not valid for this registry"),
        (&expired, "has expired"),
        (&revoked, "has been revoked"),
    ] {
        let ran = shop.hookpack_with(&["login"], key);
        assert!(!ran.fails(words).output.contains(key) || key.is_empty());
        shop.hookpack(&["whoami"]).fails("not logged in");
    }

    let key = shop.issue(&[]);
    let login = shop.hookpack_with(&["login"], &format!("\u{feff}{key}\r\n"));
    for ran in [login, shop.hookpack(&["whoami"])] {
        assert!(!ran.ok("never expires").output.contains(&key));
    }
    let file = shop.root.path().join("home/hookpack/licenses.json");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777,
        0o600
    );

    shop.hookpack(&["logout"]).ok("Logged out");
    assert!(!fs::read_to_string(file).unwrap().contains(&key));
    shop.hookpack(&["whoami"]).fails("not logged in");
}

#[test]
fn the_variable_serves_ci() {
    let mut shop = Shop::new();
    let server = shop.serve();
    shop.add(&server.web.url);
    shop.variables
        .push(("HOOKPACK_LICENSE_KEY", shop.issue(&[])));
    shop.hookpack(&["install", "paid", "--yes"]).ok("paid");
    shop.hookpack(&["whoami"])
        .ok("comes from HOOKPACK_LICENSE_KEY");
}
