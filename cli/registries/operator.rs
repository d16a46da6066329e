//! The `--keys` flag, and the passwords of the keys in that folder.

use std::cell::OnceCell;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use hookpack_registry::{KeyDir, KeyRole};

use super::variable;

const PASSWORD_VARIABLE: &str = "HOOKPACK_KEY_PASSWORD";
/// Lets a scheduled job hold a password that does not open the root key.
const INDEX_PASSWORD_VARIABLE: &str = "HOOKPACK_INDEX_KEY_PASSWORD";

#[derive(clap::Args)]
pub struct Keys {
    /// The folder of signing keys. Their password is asked for, or read from HOOKPACK_KEY_PASSWORD
    #[arg(long = "keys", value_name = "KEYDIR")]
    pub folder: PathBuf,
}

impl Keys {
    pub fn open(&self) -> KeyDir {
        self.asking(false)
    }

    /// For a command that makes keys: a typed password is asked for twice.
    pub fn open_to_generate(&self) -> KeyDir {
        self.asking(true)
    }

    fn asking(&self, generating: bool) -> KeyDir {
        let typed = OnceCell::new();
        KeyDir::new(self.folder.clone(), move |role| {
            let own = variable(INDEX_PASSWORD_VARIABLE).filter(|_| role == KeyRole::Index);
            match own.or_else(|| variable(PASSWORD_VARIABLE)) {
                Some(password) => Ok(password),
                None => typed.get_or_init(|| prompt(role, generating)).clone(),
            }
        })
    }
}

fn prompt(role: KeyRole, generating: bool) -> Result<String, String> {
    if !stdin().is_terminal() {
        let or_else = if generating {
            ", or pass --no-password"
        } else {
            ""
        };
        return Err(format!(
            "the {role} key needs a password, and there is no terminal to ask at; set {PASSWORD_VARIABLE}{or_else}"
        ));
    }
    let ask = |words| {
        rpassword::prompt_password(words)
            .map_err(|error| format!("cannot read the password: {error}"))
    };
    let password = ask("Password for the signing keys: ")?;
    if generating && password.is_empty() {
        return Err("the password is empty; for keys without one, pass --no-password".to_owned());
    }
    if generating && ask("Once more: ")? != password {
        return Err("the two passwords differ".to_owned());
    }
    Ok(password)
}
