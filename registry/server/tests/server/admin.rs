//! The shop's API.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use serde_json::json;

use crate::shop::{PAID, Shop, TOKEN, eventually};
use crate::web::Web;

const LIST: &str = "/v1/admin/licenses";

/// The same order, sent many times at once to each of these.
pub fn one_licence_for_an_order(webs: &[&Web]) {
    let terms = json!({"expires": "2999-01-31", "label": "order 7"});
    let replies: Vec<_> = thread::scope(|scope| {
        let senders = webs.iter().cycle().take(12);
        let sent: Vec<_> = senders
            .map(|web| scope.spawn(|| web.admin("", "order-7", &terms)))
            .collect();
        sent.into_iter()
            .map(|reply| reply.join().unwrap())
            .collect()
    });
    assert_eq!(
        replies.iter().filter(|(status, _)| *status == 201).count(),
        1
    );
    let keys: BTreeSet<_> = replies
        .iter()
        .map(|(_, body)| body["key"].as_str().unwrap())
        .collect();
    assert_eq!(keys.len(), 1);
    assert_eq!(webs[0].status(PAID, keys.first().unwrap()), 200);
    assert_eq!(
        webs[0].admin("", "order-7", &json!({"expires": "never"})).0,
        409
    );
    assert_eq!(
        webs[0]
            .json(LIST, TOKEN)
            .to_string()
            .matches("order 7")
            .count(),
        1
    );
}

#[test]
fn a_retried_request_never_issues_twice() {
    let shop = Shop::new();
    one_licence_for_an_order(&[&shop.serve().web, &shop.serve().web]);
}

#[test]
fn a_shop_issues_extends_and_revokes() {
    let shop = Shop::new();
    let server = shop.serve();
    let (web, terms) = (&server.web, json!({"expires": "2001-01-01"}));
    let (_, issued) = web.admin("", "order-1", &terms);
    let (id, key) = (
        issued["id"].as_str().unwrap(),
        issued["key"].as_str().unwrap(),
    );
    assert_eq!(web.status(PAID, key), 403);
    let (_, extended) = web.admin(
        &format!("/{id}/extend"),
        "",
        &json!({"expires": "2999-01-31"}),
    );
    assert_eq!(extended["expires"], "2999-01-31T23:59:59Z");
    assert_eq!(web.status(PAID, key), 200);
    assert_eq!(web.admin("", "order-1", &terms).1["key"], key);
    assert_eq!(
        web.admin(&format!("/{id}/revoke"), "", &json!({})).1["status"],
        "revoked"
    );
    assert_eq!(web.status(PAID, key), 403);

    assert_eq!(web.admin("/lic_none/revoke", "", &json!({})).0, 404);
    assert_eq!(web.admin("", "", &terms).0, 400);
    // A slip of the pen must not make a lifetime licence.
    for terms in [
        json!({}),
        json!({"expiry": "2030-01-01"}),
        json!({"expires": null}),
        json!({"expires": "soon"}),
    ] {
        assert_eq!(web.admin("", "order-2", &terms).0, 400, "{terms}");
    }
}

#[test]
fn the_api_needs_its_token_and_is_off_without_one() {
    let mut shop = Shop::new();
    let server = shop.serve();
    for token in ["", "wrong", &shop.issue(&[])] {
        assert_eq!(server.web.status(LIST, token), 401);
    }
    eventually(|| (server.web.status(LIST, "wrong") == 429).then_some(()));

    shop.variables.clear();
    assert_eq!(shop.serve().web.status(LIST, TOKEN), 404);
    shop.variables
        .push(("HOOKPACK_ADMIN_TOKEN", "short".to_owned()));
    shop.server_command(&["serve", "../site", "--listen", "127.0.0.1:0"])
        .fails("at least 32 characters");
}

#[test]
fn a_kill_loses_no_licence_that_was_acknowledged() {
    let shop = Shop::new();
    let (mut server, keys) = (shop.serve(), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for till in 0..4 {
            let (web, keys) = (&server.web, &keys);
            scope.spawn(move || {
                let orders = (0..u32::MAX).map(|order| format!("{till}-{order}"));
                for (_, body) in orders
                    .map_while(|order| web.try_admin("", &order, &json!({"expires": "never"})).ok())
                {
                    keys.lock()
                        .unwrap()
                        .push(body["key"].as_str().unwrap().to_owned());
                }
            });
        }
        eventually(|| (keys.lock().unwrap().len() >= 30).then_some(()));
        server.child.kill().unwrap();
    });
    let restarted = shop.serve();
    for key in keys.into_inner().unwrap() {
        assert_eq!(restarted.web.status(PAID, &key), 200);
    }
}
