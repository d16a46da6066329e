//! Telling a secret from a harmless setting, by its name and by its look. No expression is compiled.

use std::path::Path;

use super::paths::{file_name, head};
use super::rulebook::{any_of, finds};
use crate::shared::fs::slashed;
use crate::shared::git::checkout_top;

const SECRET_NAMES: &str =
    "*_key|*apikey|*_token|*_secret|*password|*_passwd|*_secret_*_key|token|secret";
/// In a file of secrets, a setting is trusted to be harmless only if its name has none of these.
const DOUBTFUL_NAMES: &str =
    "*{key,token,secret,pass,pwd,auth,cred,private,salt,dsn,cert,sign,hook,cookie,session}*";
/// These say how a secret is used, as in `TOKEN_TTL`.
const ABOUT_SECRETS: &str = "*_{ttl,seconds,minutes,hours,days,ms,timeout,expiry,expires_in,lifetime,age,length,rounds,\
enabled,secure,algorithm,driver,provider,domain,mode}";
/// What an environment that cannot be read is taken to hold.
const TYPICAL: &str = "API_KEY=x\nDB_PASSWORD=x\nDATABASE_URL=x\nAWS_SECRET_ACCESS_KEY=x\n\
    GITHUB_TOKEN=x\nPOSTGRES_PASSWORD=x\nSTRIPE_SECRET_KEY=x\nOPENAI_API_KEY=x\nJWT_SECRET=x";
/// How the keys of well-known services begin, and how long the rest is at least.
const KEY_STARTS: [(&str, usize); 11] = [
    ("sk_live_", 16),
    ("rk_live_", 16),
    ("sk-ant-", 24),
    ("sk-proj-", 24),
    ("ghp_", 30),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("npm_", 36),
    ("AKIA", 16),
];
/// A shorter value in `.env` is as likely a plain word as a key.
const SHORTEST_KEY: usize = 12;

pub(super) fn is_secret_name(name: &str) -> bool {
    any_of(SECRET_NAMES, name) && !any_of("*public*|*_cache_key", name)
}

/// Whether a file holds `NAME=value` settings that may be secret.
pub(super) fn is_dotenv(path: &str) -> bool {
    any_of(".env*|*.env|.dev.vars", file_name(path))
}

/// The name and the value in `NAME=value`.
pub(super) fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    Some((
        name.trim().rsplit([' ', '#']).next()?,
        value.trim().trim_matches(['"', '\'']),
    ))
}

fn looks_random(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
        && !any_of(
            "*{example,xxxx,0000,12345,dummy,fake,your,test,placeholder,change}*",
            word,
        )
}

/// Whether a value is an address with a password in it.
pub(super) fn holds_password(value: &str) -> bool {
    any_of("*:*@*|*{password,token,key}=*", value)
}

/// Whether a line of a program's settings, in JSON, TOML, YAML or INI, gives a secret a value.
pub(super) fn sets_secret(line: &str) -> bool {
    let has_login = |address: &str| {
        address
            .split('/')
            .next()
            .is_some_and(|host| any_of("*:[!$]?????*@*", host))
    };
    line.split("://").skip(1).any(has_login)
        || line.split([',', '{']).any(|field| {
            let (name, value) = field.split_once(['=', ':']).unwrap_or_default();
            let [name, value] =
                [name, value].map(|it| it.trim_matches([' ', '\t', '\r', '"', '\'', '}']));
            any_of(
                "*{token,password,secret,api_key,apikey,api-key,secret_key,access_key}",
                name,
            ) && value.len() >= 8
                && !value.starts_with("env:")
                && !value.contains([' ', '$', '<'])
        })
}

/// Whether a line of a file such as `.env` can be shown.
pub(super) fn is_harmless(line: &str) -> bool {
    let Some((name, value)) = setting(line) else {
        return line.trim().is_empty() || line.starts_with('#');
    };
    let mut words = value.split(|c: char| !c.is_ascii_alphanumeric());
    value.is_empty()
        || !((any_of(DOUBTFUL_NAMES, name) && !any_of(ABOUT_SECRETS, name))
            || holds_password(value)
            || name.len() > 64
            || words.any(|word| word.len() >= 20 && looks_random(word)))
}

/// Whether a search could find a secret among variables that are not known.
pub(super) fn may_find_secret(pattern: &str) -> bool {
    any_of(DOUBTFUL_NAMES, pattern) || finds(pattern, TYPICAL)
}

/// Words for a real key in `text` that `file` does not have yet.
pub(super) fn new_key(text: &str, file: &Path, project: &Path) -> Option<String> {
    if text.len() < SHORTEST_KEY {
        return None;
    }
    let project = checkout_top(file).unwrap_or(project);
    let is_new = |key: &str| !head(file).contains(key);
    let settings = head(&project.join(".env"));
    let own = settings.lines().filter_map(setting).find(|(name, value)| {
        value.len() >= SHORTEST_KEY
            && text.contains(value)
            && is_secret_name(name)
            && looks_random(value)
            && is_new(value)
            && !head(&project.join(".env.example")).contains(value)
    });
    if let Some((name, _)) = own {
        return Some(format!("the value of {name} from .env"));
    }
    let known = KEY_STARTS.iter().find(|(start, shortest)| {
        text.split(start).skip(1).any(|after| {
            let key = after
                .split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
                .next();
            key.is_some_and(|key| {
                key.len() >= *shortest
                    && key.contains(char::is_uppercase)
                    && looks_random(key)
                    && is_new(key)
            })
        })
    });
    let private = text.split("PRIVATE KEY-----").nth(1).filter(|body| {
        body.split_whitespace()
            .next()
            .is_some_and(|line| line.len() >= 60 && is_new(line))
    });
    let key = known.map(|(start, _)| format!("a key that begins with {start}"));
    // Tests are where made-up keys belong.
    let is_test = || {
        any_of(
            "*{test,spec,fixture,mock}*",
            &slashed(file.strip_prefix(project).unwrap_or(file)),
        )
    };
    key.or(private.map(|_| "a private key".into()))
        .filter(|_| !is_test())
}
