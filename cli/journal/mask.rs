//! Hiding secrets in commands and output before they are logged.

use std::sync::LazyLock;

use regex_lite::Regex;

const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"';&|]+)"#;
const SECRET_WORD: &str =
    r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credential|auth|api[-_]?key|[-_]key|[-_]pass\b)";

/// In each, the first group is kept and the rest of the match is hidden.
static PATTERNS: LazyLock<[Regex; 9]> = LazyLock::new(|| {
    [
        r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*".to_owned(),
        r#"(?i)(\b(?:bearer|basic|(?:authorization|cookie): *(?:(?:bearer|basic|token) +)?) *)[^\s"']{8,}"#.to_owned(),
        r"(://[^\s/:@]*:)[^\s/]+@".to_owned(),
        r"(://)[\w-]{20,}@".to_owned(),
        format!(r#"(?i)({SECRET_WORD}[\w-]*["']?(?:=|: ?)){VALUE}"#),
        format!(r"(?i)((?:--[\w-]*{SECRET_WORD}|\b(?:\w*_secret\w*|identified by|with password)) +){VALUE}"),
        format!(r#"((?:\bcurl\b[^|;&]* (?:-u|--user) *["']?[^\s:]+:|\b(?:mysql\w*|mariadb)\b[^|;&]* -p|\b(?:sshpass|login\b[^|;&]*) -p *|\bredis-cli\b[^|;&]* -a +)){VALUE}"#),
        r"()\b(?:hk_|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza)[\w-]{12,}".to_owned(),
        r"()\beyJ[\w-]{8,}\.[\w.-]{8,}".to_owned(),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the patterns are valid"))
});

pub fn secrets(text: &str) -> String {
    PATTERNS.iter().fold(text.to_owned(), |text, pattern| {
        let hide = |found: &regex_lite::Captures| {
            format!(
                "{}***{}",
                &found[1],
                if found[0].ends_with('@') { "@" } else { "" }
            )
        };
        pattern.replace_all(&text, hide).into_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::secrets;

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
            "tool --password s3cr3tvalue",
            "hookpack login hk_s3cr3tvalue0123456789",
        ] {
            assert!(!secrets(command).contains("s3cr3t"), "{}", secrets(command));
        }
    }

    #[test]
    fn other_text_is_kept() {
        for command in [
            "git push --force origin main",
            "mkdir -p src && cat .env",
            "curl https://example.com:8080/a@b",
        ] {
            assert_eq!(secrets(command), command);
        }
        assert_eq!(
            secrets("psql postgres://app:pw@db/shop"),
            "psql postgres://app:***@db/shop"
        );
    }
}
