//! What is served, to whom, and with which headers.

use std::fs;

use crate::shop::{FREE, PAID, Shop, eventually};
use crate::web::{Web, header};

pub const SPELLINGS: [&str; 16] = [
    "//packs/paid/1.0.0.tar.gz",
    "/packs//paid/1.0.0.tar.gz",
    "/packs/./paid/1.0.0.tar.gz",
    "/packs/free/../paid/1.0.0.tar.gz",
    "/packs/free/1.0.0.tar.gz/../../paid/1.0.0.tar.gz",
    "/bin/%2e%2e/packs/paid/1.0.0.tar.gz",
    "/bin/..%5cpacks%5cpaid%5c1.0.0.tar.gz",
    "/packs/%70aid/1.0.0.tar.gz",
    "/packs%2Fpaid%2F1.0.0.tar%2Egz",
    "/packs/PAID/1.0.0.TAR.GZ",
    "/packs/paid/1.0.0.tar.gz/",
    "/packs/paid/1.0.0.tar.gz.",
    "/packs/paid/1.0.0.tar.gz%0a",
    "/packs/paid/1.0.0.tar.gz%00.minisig",
    "/packs/paid/1.0.0.tar.gz?.minisig",
    "/packs/paid/1.0.0.tar.gz#.minisig",
];

/// Holds for the server alone, and for nginx in front of it.
pub fn files_and_headers(shop: &Shop, web: &Web) {
    fs::create_dir_all(shop.site.join("bin")).unwrap();
    let large = "x".repeat(3 << 20);
    for (path, text) in [
        ("install.sh", "sh"),
        ("install.ps1", "ps"),
        ("bin/hookpack-linux", &large),
    ] {
        fs::write(shop.site.join(path), text).unwrap();
    }
    let key = shop.issue(&[]);
    let paid_signature = format!("{PAID}.minisig");
    for (path, file, key, caching) in [
        ("/", "/index.html", "", "no-cache"),
        ("/catalogue/paid.html", "", "", "no-cache"),
        ("/catalogue/site.css", "", "", "no-cache"),
        ("/keys.minisig", "", "", "no-cache"),
        ("/index.minisig", "", "", "no-cache"),
        ("/install", "/install.sh", "", "no-cache"),
        ("/install.ps1", "", "", "no-cache"),
        ("/bin/hookpack-linux", "", "", "no-cache"),
        ("/index/3.json", "", "", "immutable"),
        (&paid_signature, "", "", "immutable"),
        (FREE, "", "", "immutable"),
        (FREE, "", "hk_wrong", "immutable"),
        (PAID, "", &key, "private, no-store"),
    ] {
        let response = web.get(path, key);
        assert_eq!(response.status(), 200, "{path}");
        assert!(
            header(&response, "cache-control").ends_with(caching),
            "{path}"
        );
        let again = web
            .request(path, key)
            .header("if-none-match", header(&response, "etag"));
        assert_eq!(again.send().unwrap().status(), 304, "{path}");
        let file = if file.is_empty() { path } else { file };
        assert!(
            response.bytes().unwrap() == fs::read(shop.site.join(&file[1..])).unwrap(),
            "{path}"
        );
    }
    let size = fs::metadata(shop.site.join(&FREE[1..])).unwrap().len();
    assert_eq!(header(&web.head(FREE), "content-length"), size.to_string());
    assert_eq!(web.head(PAID).status(), 401);
    let conditional = web.request(PAID, "").header("if-none-match", "*");
    assert_eq!(conditional.send().unwrap().status(), 401);

    // What a killed publish leaves, and what an operator might.
    let strays = [
        "packs/paid/2.0.0.tar.gz",
        "packs/paid/.tmpA1b2C3",
        "licenses.db",
        ".lock",
    ];
    for stray in strays {
        fs::write(shop.site.join(stray), "private").unwrap();
        assert_eq!(web.status(&format!("/{stray}"), &key), 404, "{stray}");
    }
}

/// Holds for the server alone, and for nginx in front of it.
pub fn refusals(shop: &Shop, web: &Web) {
    let key = shop.issue(&[]);
    let verdict = |key: &str| {
        let response = web.get(PAID, key);
        format!(
            "{} {}",
            response.status().as_u16(),
            header(&response, "hookpack-refusal")
        )
    };
    assert_eq!(verdict(""), "401 missing");
    assert_eq!(verdict("hk_wrong"), "401 unknown");
    shop.license(&["extend", &key, "--expires", "2001-01-01"])
        .ok("expired");
    assert_eq!(verdict(&key), "403 expired");
    shop.license(&["extend", &key, "--expires", "never"])
        .ok("active");
    assert_eq!(web.status(PAID, &key), 200);
    shop.license(&["revoke", &key]).ok("revoked");
    assert_eq!(verdict(&key), "403 revoked");
    shop.license(&["extend", &key, "--expires", "2999-01-01"])
        .ok("stays revoked");
    assert_eq!(verdict(&key), "403 revoked");
}

#[test]
fn each_file_has_its_audience_and_its_caching() {
    let shop = Shop::new();
    files_and_headers(&shop, &shop.serve().web);
}

#[test]
fn a_change_to_a_licence_holds_from_the_next_request() {
    let shop = Shop::new();
    refusals(&shop, &shop.serve().web);
}

#[test]
fn no_spelling_of_a_licensed_path_is_free() {
    let shop = Shop::new();
    let server = shop.serve();
    assert_eq!(server.raw_status(FREE), 200);
    for path in SPELLINGS
        .into_iter()
        .chain(["/../keys/root.key", "/bin/../../keys/root.key"])
    {
        assert!(matches!(server.raw_status(path), 401 | 404), "{path}");
    }
}

#[test]
fn a_new_release_is_served_at_once_and_a_forged_mark_is_ignored() {
    let shop = Shop::new();
    let server = shop.serve();
    let path = "/packs/paid/1.1.0+build.tar.gz";
    assert_eq!(server.web.status(path, ""), 404);
    shop.publish("paid", "1.1.0+build", &["--licensed"]);
    assert_eq!(server.web.status(path, ""), 401);
    assert_eq!(server.web.status(path, &shop.issue(&[])), 200);

    shop.publish("free", "1.1.0", &[]);
    let index = shop.site.join("index/5.json");
    let forged = fs::read_to_string(&index)
        .unwrap()
        .replace("\"licensed\":true", "\"licensed\":false");
    fs::write(index, forged).unwrap();
    assert_eq!(server.web.status(PAID, ""), 401);
    assert_eq!(server.web.json("/health", "")["index"], false);
    shop.server_command(&[
        "serve",
        shop.site.to_str().unwrap(),
        "--listen",
        "127.0.0.1:0",
    ])
    .fails("was altered");
}

#[test]
fn wrong_keys_are_throttled_by_address_and_real_ones_go_on() {
    let shop = Shop::new();
    let key = shop.issue(&[]);
    for (flags, elsewhere) in [(&["--behind-proxy"][..], 401), (&[], 429)] {
        let server = shop.serve_with(&[&["--listen", "127.0.0.1:0"], flags].concat());
        let web = &server.web;
        assert_eq!(web.status(PAID, &key), 200);
        let guess_from = |address: &str| {
            let request = web
                .request(PAID, "hk_guess")
                .header("x-forwarded-for", address);
            request.send().unwrap()
        };
        let throttled =
            eventually(|| Some(guess_from("127.0.0.1")).filter(|reply| reply.status() == 429));
        assert_eq!(header(&throttled, "retry-after"), "1");
        let others = (2..6).map(|host| guess_from(&format!("127.0.0.1, 127.0.0.{host}")).status());
        assert_eq!(others.max().unwrap(), elsewhere);
        assert_eq!((web.status(PAID, &key), web.status(FREE, "")), (200, 200));
    }
}

#[test]
fn a_wrong_address_gets_a_page_in_a_browser_and_json_elsewhere() {
    let shop = Shop::new();
    let server = shop.serve();
    let request = server.web.request("/catalogue/%3Cb%3E.html", "");
    let page = request.header("accept", "text/html,*/*").send().unwrap();
    assert_eq!(page.status(), 404);
    assert!(
        page.text()
            .unwrap()
            .contains(r#"<a href="./../">Search the catalogue</a>"#)
    );
    let data = server.web.get("/packs/none/1.0.0.tar.gz", "");
    assert_eq!(data.text().unwrap(), r#"{"error":"not found"}"#);
}
