//! A licence database as it was released still opens. The fixture is never made again.

use std::fs;

use crate::shop::{PAID, Shop};

/// Each licence's key, the status that a download with it gets, and what `login` says.
const LICENSES: [(&str, u16, &str); 4] = [
    (
        "hk_d373f2501fa4fab019c2d756d368cb6b30c9ee8f",
        200,
        "never expires",
    ),
    (
        "hk_77fb1a8ec80ecc684245976684a64955b53522d9",
        200,
        "expires on 2999",
    ),
    (
        "hk_5da87e7ef676a296bbe9f70a479368f292a313e8",
        403,
        "expired",
    ),
    (
        "hk_5b1cc6e13b4f25de3ed8b2c2257557690ee927f5",
        403,
        "revoked",
    ),
];

#[test]
fn a_database_of_format_1_opens() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("licenses.db");
    fs::write(&database, include_bytes!("format-1/licenses.db")).unwrap();
    let shop = Shop::at(None, Some(format!("sqlite://{}", database.display())));

    let list = shop.license(&["list"]);
    list.ok("2999-01-31T23:59:59Z  dated");
    assert_eq!(list.stdout.matches("lic_").count(), LICENSES.len());
    let server = shop.serve();
    shop.add(&server.web.url);
    for (key, status, words) in LICENSES {
        assert_eq!(server.web.status(PAID, key), status, "{key}");
        let code = i32::from(status != 200);
        shop.hookpack(&["login", key]).ends(code, words);
    }
    assert_eq!(server.web.status(PAID, &shop.issue(&[])), 200);
}
