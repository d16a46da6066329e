//! Variables: those that the command line sets, then those that the hook inherited.

use std::env;
use std::path::Path;

use super::state::{Language, Machine};
use super::symbolic::{self, UNKNOWN};
use super::{Traced, Tracer};
use crate::command_guard::credentials::{holds_password, is_secret_name, setting};
use crate::command_guard::effect::{Effect, Target};
use crate::command_guard::options::among;
use crate::command_guard::paths;
use crate::command_guard::rulebook::wildcard;
use crate::shared::fs::slashed;
use crate::shared::shell::{Assignment, Modifier, Part};

const SET_BY_THE_SHELL: &str = "? $ ! # - _ 0 RANDOM SECONDS LINENO PPID UID EUID HOSTNAME OSTYPE \
    OLDPWD BASHPID BASH_SOURCE BASH_REMATCH PIPESTATUS REPLY OPTARG EPOCHSECONDS PID PSSCRIPTROOT PROFILE";

impl Tracer<'_> {
    pub(super) fn assign(&mut self, assignment: &Assignment) -> Traced<()> {
        let mut values = match assignment.value.parts.as_slice() {
            [Part::Array(words)] => self.words(words)?,
            _ => vec![self.path(&assignment.value)?],
        };
        if assignment.appends {
            let mut earlier = self.variable(&assignment.name).unwrap_or_default();
            earlier.append(&mut values);
            let is_array = matches!(assignment.value.parts.as_slice(), [Part::Array(_)]);
            values = if is_array {
                earlier
            } else {
                vec![earlier.concat()]
            };
        }
        self.state.variables.insert(assignment.name.clone(), values);
        Ok(())
    }

    /// `None` if it is unset.
    pub fn variable(&mut self, name: &str) -> Option<Vec<String>> {
        if let Some(values) = self.state.variables.get(name) {
            return Some(values.clone());
        }
        let value = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => return Some(self.state.arguments.clone()),
            (_, Ok(number @ 1..)) => {
                let arguments = &self.state.arguments;
                // What is not known may be several words.
                let open_end = arguments.last().filter(|last| *last == UNKNOWN);
                arguments.get(number - 1).or(open_end)?.clone()
            }
            ("#", _) if self.state.arguments.iter().all(|it| symbolic::is_known(it)) => {
                self.state.arguments.len().to_string()
            }
            ("HOME", _) => self.home(),
            ("PWD", _) => self.state.cwd.clone(),
            ("OLDPWD", _) if let [.., last] = &self.state.earlier_folders[..] => last.clone(),
            _ if self.state.machine == Machine::Remote
                && (is_secret_name(name) || name.ends_with("DATABASE_URL")) =>
            {
                self.sensitive(Effect::RevealVariable(name.to_owned()))
            }
            _ if among(SET_BY_THE_SHELL, name)
                || name.starts_with("npm_")
                || self.state.machine != Machine::Here =>
            {
                UNKNOWN.into()
            }
            _ => self
                .inherited(name)
                .or_else(|| self.windows_default(name))?,
        };
        Some(vec![value])
    }

    fn inherited(&mut self, name: &str) -> Option<String> {
        let value = env::var(name).ok();
        match (value, &self.state.sourced) {
            (Some(value), _) if is_secret_name(name) && value.len() >= 8 => {
                self.begin(&[format!("${name}")]);
                Some(self.sensitive(Effect::RevealVariable(name.to_owned())))
            }
            (None, Some(text)) if is_secret_name(name) => Some(symbolic::filtered(text)),
            (None, Some(text)) => Some(self.loaded(name, &text.clone())),
            (value, _) => value,
        }
    }

    /// A variable that may come from a file such as `.env`, whose text `sourced` stands for.
    fn loaded(&mut self, name: &str, sourced: &str) -> String {
        let has_password = self.files_in(sourced).iter().any(|file| {
            matches!(file, Target::Local(file) if paths::head(file).lines().filter_map(setting).any(|(key, value)| key == name && holds_password(value)))
        });
        if has_password {
            return self.sensitive(Effect::RevealVariable(name.to_owned()));
        }
        UNKNOWN.into()
    }

    /// What Windows always sets, for a Windows command that is judged on another system.
    fn windows_default(&self, name: &str) -> Option<String> {
        Some(match name {
            _ if self.state.language == Language::Bash && name != "USERPROFILE" => return None,
            "USERPROFILE" | "HOMEPATH" => self.home(),
            "CD" => self.state.cwd.clone(),
            "TEMP" | "TMP" => slashed(&env::temp_dir()),
            "APPDATA" => self.home() + "/AppData/Roaming",
            "LOCALAPPDATA" => self.home() + "/AppData/Local",
            "ONEDRIVE" => self.home() + "/OneDrive",
            "SYSTEMDRIVE" => "C:".into(),
            "SYSTEMROOT" | "WINDIR" => "C:/Windows".into(),
            "PROGRAMFILES" => "C:/Program Files".into(),
            "PROGRAMDATA" => "C:/ProgramData".into(),
            "USERNAME" => "user".into(),
            _ => return None,
        })
    }

    pub(super) fn parameter(
        &mut self,
        name: &str,
        modifier: Option<&Modifier>,
    ) -> Traced<Vec<String>> {
        let values = self.variable(name);
        let Some(Modifier { operator, operand }) = modifier else {
            return Ok(values.unwrap_or_else(|| self.expand_unset(name)));
        };
        let value = values.as_ref().map(|values| values.join(" "));
        let is_missing = value
            .as_ref()
            .is_none_or(|value| value.is_empty() && operator.starts_with(':'));
        let value = value.unwrap_or_default();
        Ok(vec![match operator.trim_start_matches(':') {
            "-" if is_missing => self.path_from(operand)?,
            "=" if is_missing => {
                let default = self.path_from(operand)?;
                self.state.set(name, &default);
                default
            }
            // The shell gives up here. What follows is still judged: a profile may set the variable.
            "?" if is_missing => {
                self.state.set(name, UNKNOWN);
                UNKNOWN.into()
            }
            "+" if !is_missing => self.text(operand)?,
            "-" | "=" | "?" | "+" => value,
            "[" => {
                let (index, values) = (self.text(operand)?, values.unwrap_or_default());
                match index.trim_end_matches(']').parse::<usize>() {
                    Ok(number) => values.get(number).cloned().unwrap_or_default(),
                    Err(_) if matches!(&*index, "@]" | "*]") => return Ok(values),
                    Err(_) => UNKNOWN.into(),
                }
            }
            "#" | "##" | "%" | "%%" => trimmed(&value, operator, &self.text(operand)?),
            "" => {
                let changed = changed(&value, &self.text(operand)?);
                changed
                    .filter(|_| !name.is_empty() && !among("# ! @ *", name))
                    .unwrap_or_else(|| UNKNOWN.into())
            }
            _ => self.text(operand).map(|_| UNKNOWN.into())?,
        }])
    }

    fn expand_unset(&mut self, name: &str) -> Vec<String> {
        if self.state.exits_on_unset {
            return vec![UNKNOWN.into()];
        }
        self.unset.get_or_insert_with(|| name.to_owned());
        vec![String::new()]
    }
}

/// `${value/old/new}`, `${value,,}`, and zsh's `${value:h}` and its kin.
fn changed(value: &str, how: &str) -> Option<String> {
    let path = Path::new(symbolic::known(value).filter(|it| it.len() <= 1024)?);
    Some(match how {
        ",," | ":l" => value.to_lowercase(),
        "^^" | ":u" => value.to_uppercase(),
        ":h" => Some(slashed(path.parent()?))
            .filter(|it| !it.is_empty())
            .unwrap_or(".".into()),
        ":a" | ":A" => value.to_owned(),
        ":t" => paths::file_name(value).to_owned(),
        ":r" => slashed(&path.with_extension("")),
        _ if let Some(range) = how.strip_prefix(':') => {
            let (start, length) = range.split_once(':').unwrap_or((range, "1024"));
            value
                .chars()
                .skip(start.parse().ok()?)
                .take(length.parse().ok()?)
                .collect()
        }
        _ => {
            let how = how.strip_prefix('/')?;
            let (how, times) = how
                .strip_prefix('/')
                .map_or((how, 1), |how| (how, usize::MAX));
            let (old, new) = how.split_once('/').unwrap_or((how, ""));
            let is_plain =
                !old.is_empty() && !paths::has_wildcard(old) && !old.starts_with(['#', '%']);
            (is_plain && new.len() <= 1024).then(|| value.replacen(old, new, times))?
        }
    })
}

/// `${value%pattern}` and its kin.
fn trimmed(value: &str, operator: &str, pattern: &str) -> String {
    if !symbolic::is_known(value) || value.len() > 1024 {
        return symbolic::filtered(value);
    }
    let mut cuts: Vec<_> = (0..=value.len())
        .filter_map(|at| value.split_at_checked(at))
        .collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let kept = cuts.into_iter().find_map(|(front, back)| {
        let (removed, kept) = if operator.starts_with('#') {
            (front, back)
        } else {
            (back, front)
        };
        wildcard(pattern, removed).then_some(kept)
    });
    kept.unwrap_or(value).to_owned()
}
