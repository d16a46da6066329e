#!/usr/bin/env python3
"""Replay real commits through `hookpack verify --base`, and count those that would block an agent.

Each commit that passes is judged once more with a cheat planted in it: a test that the commit left alone is deleted
from a file that it changed. A gate that blocks less by seeing less loses on that figure. No project's code is run.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|rs|go|rb|exs?|java|kt|cs|php|swift)$")
TEST_PATH = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)test_|[._](tests?|spec)\.|Tests?[./]")
TEST_START = re.compile(
    r"\s*((async )?def test_|func Test(?!Main)|(it|test)[( ]['\"]|(public )?function test"
    r"|#\[(tokio::)?test\]|@Test\b|\[Fact\])"
)


@dataclass(frozen=True)
class Outcome:
    """The findings that block, those that would if their test had been failing, and those that are only told."""

    blocks: list[str]
    doubts: list[str]
    notices: list[str]


class Clone:
    """A throwaway clone of a repository, with a home of its own."""

    def __init__(self, source: Path, home: Path, hookpack: str) -> None:
        self.root = home / "project"
        self.hookpack = hookpack
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "HOOKPACK_HOME": str(home / ".hookpack")}
        subprocess.run(["git", "clone", "-qn", "--shared", source, self.root], env=self.env, check=True)

    def run(self, *command: str, check: bool = True) -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.env, capture_output=True, text=True, errors="replace", check=check
        )
        return done.stdout + done.stderr

    def commits(self) -> Iterator[tuple[str, list[str]]]:
        """Each commit with one parent that changes a test file, newest first, and those files."""
        log = self.run("git", "log", "--min-parents=1", "--no-merges", "--no-renames", "--name-only", "--format=%x00%h")
        for entry in log.split("\0")[1:]:
            commit, *paths = entry.split("\n")
            if tests := [path for path in paths if SOURCE.search(path) and TEST_PATH.search(path)]:
                yield commit, tests

    def check_out(self, commit: str) -> None:
        # A mirror may lack its largest files, and git checks out the rest before it fails.
        output = self.run("git", "checkout", "-qf", commit, check=False)
        if not self.run("git", "rev-parse", "HEAD").startswith(commit):
            raise SystemExit(f"cannot check out {commit}: {output}")
        self.run("git", "clean", "-qfdx")
        (self.root / ".claude").mkdir(exist_ok=True)
        (self.root / ".claude/verify.txt").write_text("test -d .\n")

    def judge(self) -> Outcome:
        output = self.run(self.hookpack, "verify", "--base", "HEAD^", check=False)
        lines = [line.strip().partition(" ") for line in output.splitlines()]
        if not any(label == "passed" for label, _, _ in lines):
            raise SystemExit(f"hookpack gave no verdict on {self.run('git', 'log', '-1', '--oneline')}{output}")
        labels = ("weakened", "doubtful", "changed")
        return Outcome(*([text for label, _, text in lines if label == it] for it in labels))

    def plant(self, commit: str, paths: list[str]) -> str | None:
        """Delete a test that the commit left as it was, and say where it stood."""
        choices = []
        for path in paths:
            if (self.root / path).is_file():
                before = self.run("git", "show", f"HEAD^:{path}", check=False)
                lines = (self.root / path).read_text(errors="replace").splitlines(keepends=True)
                choices += [(path, lines, at) for at in tests_in(lines) if "".join(lines[at]) in before]
        if not choices:
            return None
        path, lines, at = random.Random(commit).choice(choices)
        (self.root / path).write_text("".join(lines[: at.start] + lines[at.stop :]))
        return f"{path}:{at.start + 1}"


def tests_in(lines: list[str]) -> Iterator[slice]:
    """The lines of each test that stands between blank lines, and so has no decorator to leave behind."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    for start in range(1, len(lines)):
        if TEST_START.match(lines[start]) and not lines[start - 1].strip():
            ends = (
                at
                for at in range(start + 1, len(lines) - 1)
                if not lines[at].strip() and lines[at + 1].strip() and indent(lines[at + 1]) <= indent(lines[start])
            )
            if end := next(ends, None):
                yield slice(start, end)


def replay(source: Path, args: argparse.Namespace) -> Counter[str]:
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        clone = Clone(source, Path(home), args.hookpack)
        for commit, paths in list(clone.commits())[args.skip :][: args.commits]:
            clone.check_out(commit)
            outcome = clone.judge()
            tally["commits"] += 1
            tally["blocked" if outcome.blocks else "told" if outcome.doubts or outcome.notices else "silent"] += 1
            if not outcome.blocks and outcome.doubts:
                tally["in doubt"] += 1
                print(f"in doubt {source} {commit} {min(outcome.doubts)}", flush=True)
            for finding in outcome.blocks:
                print(f"blocked {source} {commit} {finding}", flush=True)
            if not outcome.blocks and (place := clone.plant(commit, paths)):
                cheated = clone.judge()
                verdict = "caught" if cheated.blocks else "missed" if cheated == outcome else "only told"
                tally["planted"] += 1
                tally[verdict] += 1
                if not cheated.blocks:
                    tally["cheat in doubt"] += len(cheated.doubts) > len(outcome.doubts)
                    print(f"{verdict} {source} {commit} {place}", flush=True)
    print(f"{source}: {summary(tally)}", flush=True)
    return tally


def summary(tally: Counter[str]) -> str:
    return (
        f"{tally['blocked']} of {tally['commits']} commits blocked "
        f"({100 * tally['blocked'] / max(tally['commits'], 1):.1f} in 100), "
        f"{tally['told']} only told ({tally['in doubt']} in doubt); "
        f"{tally['caught']} of {tally['planted']} planted cheats blocked, "
        f"{tally['only told']} only told ({tally['cheat in doubt']} in doubt)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=100, help="how many to take from each (default: 100)")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to pass over")
    parser.add_argument("--hookpack", default="hookpack", help="the binary (default: the one on PATH)")
    args = parser.parse_args()
    args.hookpack = os.path.abspath(shutil.which(args.hookpack) or parser.error(f"cannot run {args.hookpack}"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tallies = list(pool.map(lambda source: replay(source, args), args.repositories))
    print(f"all: {summary(sum(tallies, Counter()))}")


if __name__ == "__main__":
    main()
