//! PowerShell's cmdlets for files and text, in terms of the commands that do the same elsewhere.

use super::parameters::Parameters;
use crate::command_guard::effect::{Change, Test};
use crate::command_guard::rulebook::any_of;
use crate::command_guard::understand::opaque::{self, DOWNLOAD};
use crate::command_guard::understand::{Call, Outcome, Traced, Tracer};

const TRUE: &str = "True";

impl Tracer<'_> {
    pub(crate) fn cmdlet(&mut self, call: Call<'_>) -> Traced<Option<Outcome>> {
        let mut given = Parameters::of(call.args);
        if given.named.iter().any(|(name, _)| name == "whatif") {
            return Ok(Some(Outcome::unknown()));
        }
        Ok(Some(match call.program {
            "remove-item" | "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" => {
                self.remove_item(given, call.input)?
            }
            method if any_of("*io.{directory,file}?::*", method) => {
                self.file_method(method, given)?
            }
            "test-path"
                if self
                    .on_disk(given.take_path().unwrap_or_default())
                    .is_some_and(|path| path.exists()) =>
            {
                Outcome {
                    output: TRUE.into(),
                    succeeds: Some(true),
                }
            }
            "-not" | "!" => Outcome::ending((call.args == [TRUE]).then_some(false)),
            "get-childitem" | "gci" | "ls" | "dir" => self.child_items(given),
            "get-item" | "gi" | "resolve-path" => {
                Outcome::printing(self.all_paths(&mut given, "")?.join("\n"))
            }
            "get-content" | "gc" | "cat" | "type" => self.on_paths(&["cat"], given, call.input)?,
            "select-string" | "sls" if !given.has("quiet") => {
                let pattern = given.take(&["pattern"]).unwrap_or_default();
                match call.input {
                    text if !text.is_empty() && self.as_listing(text).is_none() => {
                        self.run_as(&["grep", "-E", "-e", pattern], &[], text)?
                    }
                    files => self.on_paths(&["grep", "-E", "-e", pattern], given, files)?,
                }
            }
            "copy-item" | "cpi" | "copy" | "cp" => self.relocate("cp", given)?,
            "move-item" | "mi" | "move" | "mv" | "rename-item" | "ren" => {
                self.relocate("mv", given)?
            }
            "set-content" | "sc" | "out-file" | "add-content" | "ac" | "clear-content" | "clc"
            | "new-item" | "ni" => self.put_content(call, given)?,
            "set-location" | "sl" | "cd" | "chdir" | "push-location" | "pushd" => {
                let folder = self.windows_glob(given.take_path().unwrap_or("~"))?;
                self.change_folder(&folder[0])
            }
            "start-process" | "saps" => self.start_program(call.args)?,
            "pop-location" => self.go_back(),
            "get-location" => Outcome::printing(&self.state.cwd),
            "join-path" => Outcome::printing(
                [
                    given.values("path"),
                    given.positional.clone(),
                    given.values("childpath"),
                ]
                .concat()
                .join("/"),
            ),
            "write-output" | "echo" => Outcome::printing(call.args.join("\n")),
            "write-host" => {
                self.show(&call.args.concat());
                Outcome::default()
            }
            "invoke-expression" | "iex" | "[scriptblock]::create" => {
                self.source(&[&given.positional.join(" "), call.input].concat(), "")?
            }
            "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => {
                self.web_request(&mut given)?
            }
            "where-object" | "where" | "?" => self.filter_items(call),
            "select-object" | "select" | "sort-object" | "out-string" | "out-host" => {
                Outcome::printing(call.input)
            }
            "convertfrom-json" | "convertto-json" | "format-list" | "format-table" => {
                Outcome::printing(opaque::filtered(call.input))
            }
            _ => return Ok(None),
        }))
    }

    /// What `Start-Process` does not know as a parameter of its own belongs to the program.
    fn start_program(&mut self, args: &[String]) -> Traced {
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
        self.in_child(|child| child.source(&line, ""))
    }

    fn file_method(&mut self, method: &str, mut given: Parameters<'_>) -> Traced {
        let paths = self.windows_glob(given.take_path().unwrap_or_default())?;
        match method.rsplit("::").next().unwrap_or_default() {
            "delete" => self.run_as(&["rm", "-r", "--"], &paths, ""),
            name if name.starts_with("readall") => self.run_as(&["cat"], &paths, ""),
            name if name.starts_with("writeall") => {
                self.run_as(&["tee"], &paths, &given.positional.concat())
            }
            _ => Ok(Outcome::unknown()),
        }
    }

    /// One comparison of a name is worked out. A test of age or size may let anything through.
    fn filter_items(&mut self, call: Call<'_>) -> Outcome {
        let test = call
            .args
            .join(" ")
            .to_lowercase()
            .replace(['{', '}', '\'', '"'], "")
            .replace("$_.", "");
        let (operator, value) = match test.split_whitespace().collect::<Vec<_>>()[..] {
            ["name" | "extension" | "fullname", operator, value] => (operator, value),
            _ if any_of("*name*|*extension*|*match*", &test) => return Outcome::unknown(),
            _ => return Outcome::printing(call.input),
        };
        let pattern = match operator {
            "-match" | "-notmatch" => value.to_owned(),
            _ => regex_lite::escape(value).replace("\\*", ".*") + "$",
        };
        Outcome::printing(self.lines_matching(call.input, &pattern, !operator.starts_with("-n")))
    }

    /// The paths given by name, by position or through the pipe.
    fn all_paths<'a>(&mut self, given: &mut Parameters<'a>, input: &'a str) -> Traced<Vec<String>> {
        let mut written = Vec::from_iter(given.take_path());
        written.append(&mut given.positional);
        if written.is_empty() {
            written.extend(input.lines());
        }
        let paths = written.into_iter().map(|path| self.windows_glob(path));
        Ok(paths.collect::<Traced<Vec<_>>>()?.concat())
    }

    fn on_paths<'a>(
        &mut self,
        command: &[&str],
        mut given: Parameters<'a>,
        input: &'a str,
    ) -> Traced {
        let paths = self.all_paths(&mut given, input)?;
        self.run_as(command, &paths, "")
    }

    fn remove_item<'a>(&mut self, mut given: Parameters<'a>, input: &'a str) -> Traced {
        let recursive = given.has("recurse") || given.has("rf");
        let mut paths = self.all_paths(&mut given, input)?;
        paths.retain(|path| !any_of("env:*|variable:*|alias:*|function:*", path));
        let tests = given.name_tests();
        if !tests.is_empty() {
            let roots: Vec<_> = paths.iter().map(String::as_str).collect();
            let depth = if recursive && given.values("exclude").is_empty() {
                usize::MAX
            } else {
                0
            };
            paths = vec![self.found(
                &roots,
                0..depth,
                Test::All([tests, vec![Test::Acts]].concat()),
            )];
        }
        for path in paths {
            self.delete(&path, recursive);
        }
        Ok(Outcome::default())
    }

    fn child_items(&mut self, mut given: Parameters<'_>) -> Outcome {
        let mut tests = given.name_tests();
        tests.extend(given.has("directory").then_some(Test::Folder));
        tests.extend(
            given
                .named
                .iter()
                .any(|(name, _)| name == "file")
                .then(|| Test::Not(Box::new(Test::Folder))),
        );
        let path = self.with_home(&given.take_path().unwrap_or(".").replace('\\', "/"));
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
        let is_pattern =
            name.contains('*') || self.on_disk(&path).is_some_and(|path| path.is_file());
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
        Outcome::printing(self.found(&[root], 1..depth, Test::All(tests)))
    }

    fn relocate(&mut self, program: &str, mut given: Parameters<'_>) -> Traced {
        let source = given.take_path().unwrap_or_default();
        let mut paths = self.windows_glob(source)?;
        paths.extend(self.windows_glob(given.take(&["destination", "newname"]).unwrap_or("."))?);
        self.run_as(&[program, "--"], &paths, "")
    }

    fn put_content(&mut self, call: Call<'_>, mut given: Parameters<'_>) -> Traced {
        let makes_new = matches!(call.program, "new-item" | "ni");
        let paths = self.windows_glob(given.take_path().unwrap_or_default())?;
        let text = given.take(&["value"]).unwrap_or(call.input);
        let appends = matches!(call.program, "add-content" | "ac") || given.has("append");
        for path in paths.iter().filter(|_| !makes_new || given.has("force")) {
            // Unlike a redirect, a cmdlet may write the file that the pipe was read from.
            if self
                .target(path)
                .is_some_and(|target| self.files_in(text).contains(&target))
            {
                self.change(path, Change::Amend(None));
            } else {
                self.write(path, text, appends);
            }
        }
        Ok(Outcome::printing(if makes_new {
            paths.join("\n")
        } else {
            String::new()
        }))
    }

    fn web_request(&mut self, given: &mut Parameters<'_>) -> Traced {
        let mut args = vec![given.take(&["uri"]).unwrap_or(DOWNLOAD).to_owned()];
        for (name, flag) in [
            ("outfile", "-o"),
            ("method", "-X"),
            ("infile", "-T"),
            ("body", "-d"),
        ] {
            args.extend(
                given
                    .values(name)
                    .pop()
                    .into_iter()
                    .flat_map(|value| [flag.into(), value.replace('\\', "/")]),
            );
        }
        self.run_as(&["curl"], &args, "")
    }
}
