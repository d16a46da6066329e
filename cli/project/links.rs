//! Following symbolic links to the real file, unless a clone brought one that leads outside.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, bail};
use hookpack_packs::internal::git;

use crate::output::failure;

const MOST_LINKS: usize = 40;

/// Where `path` really is. Neither it nor a link's target has to exist.
/// With a `project`, links that its git tracks may only lead to its own files.
pub fn follow(path: &Path, project: Option<&Path>) -> anyhow::Result<PathBuf> {
    let mut links = Vec::new();
    let real = walk(PathBuf::new(), path, &mut links)?;
    let Some(project) = project.filter(|_| !links.is_empty()) else {
        return Ok(real);
    };
    let project = walk(PathBuf::new(), project, &mut Vec::new())?;
    let is_git = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
    if real
        .strip_prefix(&project)
        .is_ok_and(|inside| !inside.components().any(is_git))
    {
        return Ok(real);
    }
    for link in links.iter().filter(|link| link.starts_with(&project)) {
        if is_tracked(link)? {
            return Err(failure(
                format!(
                    "{} leads out of the project, to {}, by a link that git tracks: {}",
                    path.display(),
                    real.display(),
                    link.display()
                ),
                "a link that came with a clone is not followed; replace it with a real file or folder, or untrack it if it is yours",
            ));
        }
    }
    Ok(real)
}

fn walk(mut real: PathBuf, path: &Path, links: &mut Vec<PathBuf>) -> anyhow::Result<PathBuf> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        if let Ok(target) = fs::read_link(&real) {
            if links.len() == MOST_LINKS {
                bail!(
                    "{} is in a loop of symbolic links; remove one of them",
                    real.display()
                );
            }
            links.push(real.clone());
            real.pop();
            real = walk(real, dunce::simplified(&target), links)?;
        }
    }
    Ok(real)
}

fn is_tracked(link: &Path) -> anyhow::Result<bool> {
    let (Some(folder), Some(name)) = (link.parent(), link.file_name()) else {
        return Ok(false);
    };
    if git::checkout_top(folder).is_none() {
        return Ok(false);
    }
    let args = [
        "--literal-pathspecs".as_ref(),
        "ls-files".as_ref(),
        "--".as_ref(),
        name,
    ];
    let listed = git::output(folder, args).with_context(|| {
        format!(
            "cannot tell whether the link {} came with a clone",
            link.display()
        )
    })?;
    Ok(listed.is_some_and(|listed| !listed.is_empty()))
}
