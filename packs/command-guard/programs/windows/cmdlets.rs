//! PowerShell's cmdlets for files and text, in terms of the commands that do the same elsewhere.

use super::parameters::Parameters;
use crate::command_guard::effect::{Change, Find, Source, Test};
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::{self, DOWNLOAD};
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};

const TRUE: &str = "True";

pub fn cmdlet(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced<Option<Outcome>> {
    let mut given = Parameters::of(call.args);
    if given.named.iter().any(|(name, _)| name == "whatif") {
        return Ok(Some(Outcome::unknown()));
    }
    Ok(Some(match call.program {
        "remove-item" | "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" => {
            remove_item(tracer, given, call.input)?
        }
        method if any_of("*io.{directory,file}?::*", method) => file_method(tracer, method, given)?,
        "test-path" if tracer.exists(given.take_path().unwrap_or_default()) => {
            Outcome::success(TRUE)
        }
        "-not" | "!" => Outcome::ending((call.args == [TRUE]).then_some(false)),
        "get-childitem" | "gci" | "ls" | "dir" => child_items(tracer, given),
        "get-item" | "gi" | "resolve-path" => {
            Outcome::printing(all_paths(tracer, &mut given, "")?.join("\n"))
        }
        "get-content" | "gc" | "cat" | "type" => on_paths(tracer, &["cat"], given, call.input)?,
        "select-string" | "sls" if !given.has("quiet") => {
            let pattern = given.take(&["pattern"]).unwrap_or_default();
            match call.input {
                text if !text.is_empty() && tracer.as_listing(text).is_none() => {
                    tracer.run_as(&["grep", "-E", "-e", pattern], &[], text)?
                }
                files => on_paths(tracer, &["grep", "-E", "-e", pattern], given, files)?,
            }
        }
        "copy-item" | "cpi" | "copy" | "cp" => relocate(tracer, "cp", given)?,
        "move-item" | "mi" | "move" | "mv" | "rename-item" | "ren" => {
            relocate(tracer, "mv", given)?
        }
        "set-content" | "sc" | "out-file" | "add-content" | "ac" | "clear-content" | "clc"
        | "new-item" | "ni" => put_content(tracer, call, given)?,
        "set-location" | "sl" | "cd" | "chdir" | "push-location" | "pushd" => {
            let folder = tracer.windows_glob(given.take_path().unwrap_or("~"))?;
            tracer.change_folder(&folder[0])
        }
        "start-process" | "saps" => start_program(tracer, call.args)?,
        "pop-location" => tracer.go_back(),
        "get-location" => Outcome::printing(tracer.state().cwd()),
        "join-path" => {
            let (parent, child) = (given.values("path"), given.values("childpath"));
            Outcome::printing([parent, given.positional, child].concat().join("/"))
        }
        "split-path"
            if given
                .named
                .iter()
                .all(|(name, _)| any_of("parent|path", name)) =>
        {
            Outcome::printing(format!(
                "{}/..",
                given.take_path().unwrap_or(symbolic::UNKNOWN)
            ))
        }
        "write-output" | "echo" => Outcome::printing(call.args.join("\n")),
        "write-host" => {
            tracer.show(&call.args.concat());
            Outcome::default()
        }
        "invoke-expression" | "iex" | "[scriptblock]::create" => {
            tracer.source(&[&given.positional.join(" "), call.input].concat(), "")?
        }
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => {
            web_request(tracer, &mut given)?
        }
        "where-object" | "where" | "?" => filter_items(tracer, call),
        "select-object" | "select" | "sort-object" | "out-string" | "out-host" => {
            Outcome::printing(call.input)
        }
        "convertfrom-json" | "convertto-json" | "format-list" | "format-table" => {
            Outcome::printing(symbolic::filtered(call.input))
        }
        _ => return Ok(None),
    }))
}

/// What `Start-Process` does not know as a parameter of its own belongs to the program.
fn start_program(tracer: &mut Tracer<'_>, args: &[String]) -> Traced {
    let (mut args, mut line) = (args.iter(), String::new());
    while let Some(arg) = args.next() {
        if any_of("-workingdirectory|-verb|-windowstyle|-redirect*", arg) {
            args.next();
        } else if !any_of(
            "-filepath|-argumentlist|-args|-nonewwindow|-wait|-passthru",
            arg,
        ) {
            line.extend([arg, " "]);
        }
    }
    tracer.in_child(|child| child.source(&line, ""))
}

fn file_method(tracer: &mut Tracer<'_>, method: &str, mut given: Parameters<'_>) -> Traced {
    let paths = tracer.windows_glob(given.take_path().unwrap_or_default())?;
    match method.rsplit("::").next().unwrap_or_default() {
        "delete" => tracer.run_as(&["rm", "-r", "--"], &paths, ""),
        name if name.starts_with("readall") => tracer.run_as(&["cat"], &paths, ""),
        name if name.starts_with("writeall") => {
            tracer.run_as(&["tee"], &paths, &given.positional.concat())
        }
        _ => Ok(Outcome::unknown()),
    }
}

/// One comparison of a name is worked out. A test of age or size may let anything through.
fn filter_items(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let test = call
        .args
        .join(" ")
        .to_lowercase()
        .replace(['{', '}', '\'', '"'], "")
        .replace("$_.", "");
    let (operator, value) = match test.split_whitespace().collect::<Vec<_>>()[..] {
        ["name" | "extension" | "fullname", operator, value] => (operator, value),
        [
            property @ ("length" | "lastwritetime"),
            operator @ ("-gt" | "-ge" | "-lt" | "-le"),
            value,
        ] => {
            let test = by_size_or_age(property, operator.starts_with("-g"), value);
            return match (test, tracer.as_listing(call.input).as_deref()) {
                (Some(test), Some(listing))
                    if let Source::Find(find) = &listing.source
                        && listing.filters.is_empty() =>
                {
                    let test = Test::All(vec![test, find.test.clone()]);
                    Outcome::printing(tracer.listing(Source::Find(Find {
                        test,
                        ..find.clone()
                    })))
                }
                _ => Outcome::unknown(),
            };
        }
        _ if any_of("*name*|*extension*|*match*", &test) => return Outcome::unknown(),
        _ => return Outcome::printing(call.input),
    };
    let pattern = match operator {
        "-match" | "-notmatch" => value.to_owned(),
        _ => regex_lite::escape(value).replace("\\*", ".*") + "$",
    };
    Outcome::printing(tracer.lines_matching(call.input, &pattern, !operator.starts_with("-n")))
}

/// `Length -gt 100MB`, or `LastWriteTime -lt (Get-Date).AddDays(-30)`, in lower case.
fn by_size_or_age(property: &str, is_greater: bool, value: &str) -> Option<Test> {
    let side = |limit: u64, is_above| if is_above { limit..u64::MAX } else { 0..limit };
    if property == "length" {
        let digits = value.trim_end_matches(char::is_alphabetic);
        let power = ["", "kb", "mb", "gb"]
            .iter()
            .position(|unit| *unit == &value[digits.len()..])?;
        return Some(Test::Size(side(
            u64::from(digits.parse::<u32>().ok()?) << (10 * power),
            is_greater,
        )));
    }
    let days: u32 = value
        .strip_prefix("(get-date).adddays(-")?
        .strip_suffix(')')?
        .parse()
        .ok()?;
    Some(Test::Age(side(u64::from(days) * 24 * 60 * 60, !is_greater)))
}

/// The paths given by name, by position or through the pipe.
fn all_paths<'a>(
    tracer: &mut Tracer<'_>,
    given: &mut Parameters<'a>,
    input: &'a str,
) -> Traced<Vec<String>> {
    let mut written = Vec::from_iter(given.take_path());
    written.append(&mut given.positional);
    if written.is_empty() {
        written.extend(input.lines());
    }
    let paths = written.into_iter().map(|path| tracer.windows_glob(path));
    Ok(paths.collect::<Traced<Vec<_>>>()?.concat())
}

fn on_paths<'a>(
    tracer: &mut Tracer<'_>,
    command: &[&str],
    mut given: Parameters<'a>,
    input: &'a str,
) -> Traced {
    let paths = all_paths(tracer, &mut given, input)?;
    tracer.run_as(command, &paths, "")
}

fn remove_item<'a>(tracer: &mut Tracer<'_>, mut given: Parameters<'a>, input: &'a str) -> Traced {
    let recursive = given.has("recurse") || given.has("rf");
    let mut paths = all_paths(tracer, &mut given, input)?;
    paths.retain(|path| !any_of("env:*|variable:*|alias:*|function:*", path));
    let tests = given.name_tests();
    if !tests.is_empty() {
        let roots: Vec<_> = paths.iter().map(String::as_str).collect();
        let depth = if recursive && given.values("exclude").is_empty() {
            usize::MAX
        } else {
            0
        };
        let test = Test::All([tests, vec![Test::Acts]].concat());
        paths = vec![tracer.found(&roots, 0..depth, test)];
    }
    for path in paths {
        tracer.delete(&path, recursive);
    }
    Ok(Outcome::default())
}

fn child_items(tracer: &mut Tracer<'_>, mut given: Parameters<'_>) -> Outcome {
    let mut tests = given.name_tests();
    tests.extend(given.has("directory").then_some(Test::Folder));
    if given.named.iter().any(|(name, _)| name == "file") {
        tests.push(Test::Not(Box::new(Test::Folder)));
    }
    let path = tracer.with_home(&given.take_path().unwrap_or(".").replace('\\', "/"));
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
    let is_pattern = name.contains('*') || tracer.is_file(&path);
    let names = is_pattern
        .then_some(name)
        .into_iter()
        .chain(given.positional.first().copied());
    tests.extend(names.map(|name| Test::Name(name.into())));
    tests.push(Test::Acts);
    let depth = if given.has("recurse") { usize::MAX } else { 1 };
    let root = if is_pattern {
        &format!("{folder}/")
    } else {
        &path
    };
    Outcome::printing(tracer.found(&[root], 1..depth, Test::All(tests)))
}

fn relocate(tracer: &mut Tracer<'_>, program: &str, mut given: Parameters<'_>) -> Traced {
    let source = given.take_path().unwrap_or_default();
    let mut paths = tracer.windows_glob(source)?;
    paths.extend(tracer.windows_glob(given.take(&["destination", "newname"]).unwrap_or("."))?);
    tracer.run_as(&[program, "--"], &paths, "")
}

fn put_content(tracer: &mut Tracer<'_>, call: Call<'_>, mut given: Parameters<'_>) -> Traced {
    let makes_new = matches!(call.program, "new-item" | "ni");
    let paths = tracer.windows_glob(given.take_path().unwrap_or_default())?;
    let text = given.take(&["value"]).unwrap_or(call.input);
    let appends = matches!(call.program, "add-content" | "ac") || given.has("append");
    for path in paths.iter().filter(|_| !makes_new || given.has("force")) {
        // Unlike a redirect, a cmdlet may write the file that the pipe was read from.
        if tracer.came_from(text, path) {
            tracer.change(path, Change::Amend(None));
        } else {
            tracer.write(path, text, appends);
        }
    }
    let made = makes_new.then(|| paths.join("\n"));
    Ok(Outcome::printing(made.unwrap_or_default()))
}

fn web_request(tracer: &mut Tracer<'_>, given: &mut Parameters<'_>) -> Traced {
    let mut args = vec![given.take(&["uri"]).unwrap_or(DOWNLOAD).to_owned()];
    for (name, flag) in [
        ("outfile", "-o"),
        ("method", "-X"),
        ("infile", "-T"),
        ("body", "-d"),
    ] {
        if let Some(value) = given.values(name).pop() {
            args.extend([flag.into(), value.replace('\\', "/")]);
        }
    }
    tracer.run_as(&["curl"], &args, "")
}
