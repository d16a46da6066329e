//! Telling output that the agent asked for as content from a log.

use crate::shared::shell::{self, Command, CommandKind, Pipeline, Redirect, RedirectKind};
use crate::shared::shell::{Call, CommandName};

/// Commands that print a file, a diff, a listing or what they were given.
const READERS: &str = "ag,awk,base64,bat,cat,column,comm,curl,cut,diff,egrep,fd,fgrep,find,grep,\
    head,hexdump,jq,less,ls,man,more,nl,od,paste,pdftotext,rg,sed,sort,strings,tac,tail,tr,tree,\
    uniq,xxd,yq,zcat,zgrep,\
    git blame,git cat-file,git diff,git diff-tree,git grep,git log,git ls-files,git ls-tree,\
    git range-diff,git show,git stash show,git status,\
    gh api,gh issue view,gh pr diff,gh pr view,\
    Get-ChildItem,Get-Content,Select-Object,Select-String,gc,type";

/// Whether any part of the line prints content. Its output cannot be told from the other parts'.
pub(super) fn is_asked_for(line: &str, more_readers: &[CommandName]) -> bool {
    let readers = READERS.split(',');
    let more = more_readers.iter().map(CommandName::as_str);
    let readers: Vec<&str> = readers.chain(more).collect();
    shell::parse(line).is_ok_and(|script| {
        let mut pipelines = script.pipelines().into_iter();
        pipelines.any(|pipeline| prints_content(pipeline, &readers))
    })
}

/// Every stage has to be a reader: `make | tail` prints a log, and so does `cat input | make`.
fn prints_content(pipeline: &Pipeline, readers: &[&str]) -> bool {
    pipeline.commands.iter().all(|stage| reads(stage, readers))
}

fn reads(command: &Command, readers: &[&str]) -> bool {
    let CommandKind::Simple(simple) = &command.kind else {
        return false;
    };
    let call = Call::of(simple);
    let has = |options: &[&str]| call.texts.iter().any(|it| options.contains(&it.as_str()));
    let is_mute = command.redirects.iter().any(diverts_stdout)
        || has(&["--quiet"])
        || (call.is("sed") && has(&["-i", "-i.bak", "--in-place"]))
        || (call.is("grep") && has(&["-q"]))
        || (call.is("curl") && has(&["-o", "-O"]));
    let is_reader = readers.iter().any(|reader| call.is(reader))
        || (call.is("xargs") && has(readers))
        || has(&["--help"]);
    is_reader && !is_mute
}

fn diverts_stdout(redirect: &Redirect) -> bool {
    matches!(redirect.kind, RedirectKind::Write | RedirectKind::Append)
        && redirect.descriptor.is_none_or(|number| number == 1)
}

#[cfg(test)]
mod tests {
    use super::is_asked_for;

    #[test]
    fn files_diffs_and_searches_are_content() {
        for line in [
            "cat big.txt 2>/dev/null",
            "cd api && git --no-pager -C . diff HEAD~1 | head -n 900",
            "sudo /bin/cat a | sed -n 1,900p",
            "for f in *.rs; do echo \"$f\"; cat \"$f\"; done",
            "find . -name '*.md' | xargs cat",
            "make >log 2>&1; tail -n 900 log",
            "ffmpeg --help",
            "Get-Content big.txt",
        ] {
            assert!(is_asked_for(line, &[]), "{line}");
        }
    }

    #[test]
    fn a_log_stays_a_log_whatever_filters_it() {
        for line in [
            "cargo test 2>&1 | cat",
            "npm test | tail -n 900",
            "cat input | python run.py",
            "cat >a.py <<E\nprint(1)\nE\npython a.py",
            "sed -i s/a/b/ x.c && make",
            "git diff --quiet || make",
            "find . | xargs pytest",
            "./build 'cat x' $(cat flags)",
            "git push",
        ] {
            assert!(!is_asked_for(line, &[]), "{line}");
        }
    }
}
