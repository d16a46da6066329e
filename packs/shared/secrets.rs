//! Hiding secrets in commands and output before they are logged.

use crate::shared::text::clip;
use regex_lite::{Captures, Regex};

const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"';&|]+)"#;
const NAME: &str = r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credential|auth|apikey|(?:\b|_)key|(?:\b|_)(?:pass|pw)\b)";
const NAME_CLUES: &str =
    "secret token passw passphrase pwd credential auth key -pass _pass pass= pw=";

/// Each pattern's first group is kept and the rest of its match hidden. Compiling one costs as much
/// as a whole hook, so it waits for one of its clues: lower-case words, parted by spaces.
const PATTERNS: [(&str, &str); 9] = [
    ("-----begin", r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"),
    (
        "bearer authorization: cookie:",
        r#"(?i)(\b(?:bearer|(?:authorization|cookie): *(?:(?:bearer|basic|token) +)?) *)[^\s"']{8,}"#,
    ),
    ("://", r"(://[^\s/:@]*:)[^\s/]+@"),
    ("://", r"(://)[\w-]{20,}@"),
    (NAME_CLUES, r#"(?i)(<name>[\w-]*["']?(?:=|: ?))<value>"#),
    (
        NAME_CLUES,
        r"(?i)((?:--[\w-]*<name>|\b(?:\w*_secret\w*|with password)) +)<value>",
    ),
    (
        "curl mysql mariadb sshpass login redis-cli",
        r#"(\bcurl\b[^|;&]* (?:-u|--user) *["']?[^\s:]+:|\b(?:mysql\w*|mariadb)\b[^|;&]* -p|\b(?:sshpass|login\b[^|;&]*) -p *|\bredis-cli\b[^|;&]* -a +)<value>"#,
    ),
    (
        "hk_ sk- k_live_ k_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ hf_ akia asia aiza",
        r"()\b(?:hk_|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza)[\w-]{12,}",
    ),
    ("eyj", r"()\beyJ[\w-]{8,}\.[\w.-]{8,}"),
];

/// The start of a text, at most `limit` characters long, with its secrets masked.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Masking sees more than is kept, so that no secret is cut into a shape that it would miss.
    clip(&mask(&clip(text, 4 * limit)), limit)
}

pub fn mask(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let likely = PATTERNS
        .iter()
        .filter(|(clues, _)| clues.split(' ').any(|clue| lower.contains(clue)));
    likely.fold(text.to_owned(), |text, (_, pattern)| {
        let pattern = pattern.replace("<name>", NAME).replace("<value>", VALUE);
        let hide = |found: &Captures| {
            if is_code(&found[0][found[1].len()..]) {
                return found[0].to_owned();
            }
            format!(
                "{}***{}",
                &found[1],
                if found[0].ends_with('@') { "@" } else { "" }
            )
        };
        Regex::new(&pattern)
            .expect("the patterns are valid")
            .replace_all(&text, hide)
            .into_owned()
    })
}

/// A keyword, as in `sorted(rows, key=lambda row: row.id)`, is nobody's secret.
fn is_code(value: &str) -> bool {
    let word = value.trim_end_matches([',', ')', ':']);
    let keywords = [
        "lambda", "await", "new", "none", "null", "nil", "true", "false",
    ];
    keywords.iter().any(|it| it.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn secrets_are_hidden() {
        for command in [
            "API_TOKEN=s3cr3tvalue deploy",
            "PGPASSWORD='a s3cr3tvalue' psql",
            "export DB_PASS=s3cr3tvalue",
            "AWS_SECRET_ACCESS_KEY=\"s3cr3tvalue\" aws s3 ls",
            "aws configure set aws_secret_access_key s3cr3tvalue",
            "curl -H 'Authorization: Bearer s3cr3tvalue' https://example.com",
            "curl -H 'X-Api-Key: s3cr3tvalue' https://example.com",
            "curl -s -u me:s3cr3tvalue https://example.com",
            "curl 'https://example.com/?access_token=s3cr3tvalue&page=2'",
            r#"curl -d '{"password": "s3cr3tvalue"}' https://example.com"#,
            "psql postgres://app:p@s3cr3tvalue@db.example.com/shop",
            "mysql -u root -ps3cr3tvalue shop",
            "docker login -u me -p s3cr3tvalue",
            "git clone https://s3cr3tvalue0123456789abcdef@example.com/a.git",
            "echo eyJs3cr3tvalue.s3cr3tvalue.signature",
            "echo '-----BEGIN OPENSSH PRIVATE KEY-----\ns3cr3tvalue\n-----END OPENSSH PRIVATE KEY-----'",
            "KEY=s3cr3tvalue DATABASE_PW=s3cr3tvalue deploy",
            "tool --password s3cr3tvalue",
            "hookpack login hk_s3cr3tvalue0123456789",
        ] {
            assert!(!mask(command).contains("s3cr3t"), "{}", mask(command));
        }
    }

    #[test]
    fn other_text_is_kept() {
        for command in [
            "git push --force origin main",
            "mkdir -p src && cat .env",
            "sorted(rows, key=lambda row: row.id, token=None)",
            "curl https://example.com:8080/a@b",
        ] {
            assert_eq!(mask(command), command);
        }
        assert_eq!(
            mask("psql postgres://app:pw@db/shop"),
            "psql postgres://app:***@db/shop"
        );
    }
}
