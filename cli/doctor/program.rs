//! Whether the hookpack that the entries name is there, and recent enough.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookpack_packs::internal::agent::Agent;

use super::Report;
use crate::project::Project;
use crate::sources::HOOKPACK_VERSION;
use crate::{binary, output};
use hookpack_packs::internal::agent::settings::Entry;

/// Returns the entries whose program can safely be tried.
pub fn check<'a>(project: &Project, entries: &'a [Entry], report: &mut Report) -> Vec<&'a Entry> {
    let programs: BTreeSet<_> = entries
        .iter()
        .map(|entry| entry.command.program.as_str())
        .collect();
    let usable: BTreeSet<_> = programs
        .into_iter()
        .filter(|program| is_usable(project, program, report))
        .collect();
    entries
        .iter()
        .filter(|entry| usable.contains(entry.command.program.as_str()))
        .collect()
}

fn is_usable(project: &Project, program: &str, report: &mut Report) -> bool {
    let own = binary::own_path().unwrap_or_default();
    // Under npx this binary's own folder is a cache, and no fix may name it.
    let fix_or_copy = |fix: String| {
        if binary::in_node_modules(&own) {
            let flag = project.paths.flag();
            return format!("run `hookpack install{flag}`, which offers to make a lasting copy");
        }
        fix
    };
    let file = &project.settings_file.name;
    let path = match (program, binary::on_path()) {
        (binary::BARE, Some(found)) => found,
        (binary::BARE, None) => {
            let fix = format!("add {} to PATH", own.parent().unwrap_or(&own).display());
            report.problem(
                format!(
                    "hookpack is not on PATH, so {} silently skips its hooks",
                    Agent::Claude
                ),
                fix_or_copy(fix),
            );
            return false;
        }
        (path, _) => PathBuf::from(path),
    };
    if path.is_absolute() && !path.is_file() {
        let fix = format!(
            "put it back, or run `hookpack install{}` to point the hooks at this one",
            project.paths.flag()
        );
        report.problem(format!("{file} runs {program}, which does not exist"), fix);
        return false;
    }
    if program == binary::BARE
        && let Err(error) = binary::check_native(&path)
    {
        report.problem(
            error.to_string(),
            output::hint_of(&error).unwrap_or_default(),
        );
        return false;
    }
    let real = dunce::canonicalize(&path).unwrap_or(path.clone());
    if real == own {
        return true;
    }
    // A clone could have brought it, and doctor must not be what runs it.
    if !path.is_absolute() || (program != binary::BARE && real.starts_with(&project.paths.root)) {
        report.notes.push(format!("{file} runs {program}, a path that depends on the project or the shell, so it was not tried"));
        return false;
    }
    if let Some(version) = binary::version_of(&path).filter(|version| *version < *HOOKPACK_VERSION)
    {
        report.problem(
            format!(
                "the hooks run {}, which is hookpack {version} and older than this {}",
                path.display(),
                *HOOKPACK_VERSION
            ),
            fix_or_copy(format!(
                "replace it with {}, or put that first on PATH",
                own.display()
            )),
        );
    }
    true
}
