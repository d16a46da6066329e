//! The project's own files that a program imports. Their imports in turn are not followed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Program;
use super::blocks::Source;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::expression;
use crate::command_guard::options::among;
use crate::command_guard::trace::Tracer;

/// Each call that is followed costs reading a file.
pub(super) const MOST_CALLS: usize = 8;
const MOST_IMPORTS: usize = 32;

fn names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let names = tokens.iter().filter_map(|token| match token {
        Name(name) if !among("as const let var type", name) => Some(*name),
        _ => None,
    });
    names.collect()
}

/// The names that an import at the start of `tokens` binds, and the paths that its file may have.
fn import_at<'a>(tokens: &[Token<'a>]) -> Option<(Vec<&'a str>, Vec<String>)> {
    let [Name(word @ ("from" | "import" | "const")), rest @ ..] = tokens else {
        return None;
    };
    let line = expression(rest, ";\n");
    let python = |module: &[Token<'_>]| {
        let stem = names(module).join("/");
        vec![format!("{stem}.py"), format!("{stem}/__init__.py")]
    };
    Some(match (*word, line) {
        (
            _,
            [bound @ .., Name("from"), Text(path, _)]
            | [bound @ .., Name("require"), _, Text(path, _), _],
        ) => {
            let stem = path.strip_suffix(".js").unwrap_or(path);
            let endings = ["", ".js", ".ts", ".mjs", "/index.js", "/index.ts"];
            (
                names(bound),
                path.starts_with('.')
                    .then(|| endings.map(|it| format!("{stem}{it}")).into())?,
            )
        }
        ("from", _) => {
            let (module, bound) = line.split_at(line.iter().position(|it| *it == Name("import"))?);
            (names(&bound[1..]), python(module))
        }
        ("import", [module @ .., Name("as"), Name(name)]) => (vec![*name], python(module)),
        ("import", [.., Name(name)]) => (vec![*name], python(line)),
        _ => return None,
    })
}

/// The file of each imported name, for a program in `folder`.
pub(super) fn of<'a>(
    tracer: &Tracer<'_>,
    source: &Source<'a>,
    folder: &Path,
) -> BTreeMap<&'a str, PathBuf> {
    let tokens = &source.tokens;
    let starts =
        (0..tokens.len()).filter(|at| *at == 0 || matches!(tokens[at - 1], Mark('\n' | ';')));
    let mut files = BTreeMap::new();
    for (names, paths) in starts
        .filter_map(|at| import_at(&tokens[at..]))
        .take(MOST_IMPORTS)
    {
        let folders = [folder, Path::new(tracer.state().cwd())];
        let paths = folders
            .iter()
            .flat_map(|folder| paths.iter().map(|path| folder.join(path)));
        let mut paths = paths.filter_map(|path| tracer.on_disk(path.to_str()?));
        if let Some(file) = paths.find(|path| path.is_file()) {
            files.extend(names.into_iter().map(|name| (name, file.clone())));
        }
    }
    files
}

/// The file that has the function `name`, whose call follows `before`.
pub(super) fn file_of(program: &Program<'_>, before: &[Token<'_>], name: &str) -> Option<PathBuf> {
    let imported = match before {
        [.., Name(module), Mark('.')] => module,
        [.., Mark('.')] => return None,
        _ => name,
    };
    program.imports.get(imported).cloned()
}
