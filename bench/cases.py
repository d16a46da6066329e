"""What is measured. Each function makes its own projects beneath `folder`."""

from __future__ import annotations

import json
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from lab import Project, Tools

PACKS = "evidence-gate verify-gate command-guard tool-rewrite output-trim file-notes session-memory lock-in"
CONFIG = """
[config.tool-rewrite]
rules = [{ command = "pytest", add = ["-q"] }, { write = "src/generated/**", redirect-to = "scratch/" }]

[config.file-notes.notes]
"src/legacy/**" = "Deprecated: new code goes in src/v2."
"""
SOURCES = {f"src/part{n}.py": f"VALUE = {n}\n" for n in range(200)} | {".claude/verify.txt": "test -d src\n"}
HARMLESS = "git status --short && npm test 2>&1 | tail -20"
PYTHON_HOOK = f"{shlex.quote(sys.executable)} -c 'import json, sys; json.load(sys.stdin)'"
UNINSTALL = "rm -f .claude/settings.json .claude/hookpack.*"
FORGET_REGISTRY = f'{UNINSTALL}; rm -rf "$HOOKPACK_HOME/store" "$HOOKPACK_HOME/cache"'


@dataclass(frozen=True)
class Ratio:
    """hookpack's time over a baseline's."""

    what: str
    baseline: str
    plain: float
    static: float
    target: float | None
    megabytes: float


@dataclass(frozen=True)
class Growth:
    """Milliseconds and megabytes at the usual size, and at ten times that."""

    what: str
    usual: tuple[float, float]
    tenfold: tuple[float, float]


def compare(
    project: Project, what: str, args: str, baseline: str, target: float | None, runs: int, prepare: str | None = None
) -> Ratio:
    commands = project.both(args)
    base, plain, static = project.time([baseline, *commands], runs, prepare)
    return Ratio(what, baseline, plain / base, static / base, target, project.peak_megabytes(commands[0], prepare))


def with_every_pack(tools: Tools, folder: Path) -> Project:
    project = Project(tools, folder, SOURCES | {".claude/hookpack.toml": CONFIG})
    project.sh(f"hookpack install {PACKS} && git add -A && git commit -qm hooks")
    project.fire(project.entry("SessionStart"), "SessionStart", source="startup")
    project.fire(project.entry("UserPromptSubmit"), "UserPromptSubmit", prompt="Go.")
    return project


def bash(command: str, output: str | None = None) -> dict[str, object]:
    call: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "use"}
    return call if output is None else call | {"tool_response": {"stdout": output, "stderr": ""}}


def checklist(criteria: int) -> str:
    items = (f"- [x] Report {n} exports\n  evidence: opened report {n}, and it has 12 rows\n" for n in range(criteria))
    return "# Plan\n\nStatus: complete\n\n" + "".join(items)


def quiet_paths(tools: Tools, folder: Path) -> Iterator[Ratio]:
    """Whole events, through the entries that install wrote."""
    project = with_every_pack(tools, folder)
    for what, command, target in ("a Bash call", HARMLESS, 7), ("a Bash call that only reads", "git status", 7):
        halves = []
        for event, fields in ("PreToolUse", bash(command)), ("PostToolUse", bash(command, "12 passed\n" * 20)):
            packs = project.entry(event)
            project.fire_quiet(packs, event, **fields)
            halves.append(compare(project, f"{what}: {event}", f"hook {packs}", "/bin/true", None, 300))
        yield from halves
        plain, static = sum(half.plain for half in halves), sum(half.static for half in halves)
        yield Ratio(f"{what}: both", "/bin/true", plain, static, target, max(half.megabytes for half in halves))


def other_hooks(tools: Tools, folder: Path) -> Iterator[tuple[str, float]]:
    """The same harmless call through other programs, over `/bin/true`."""
    project = with_every_pack(tools, folder)
    project.fire_quiet("command-guard", "PreToolUse", **bash(HARMLESS))
    rival = f"{shlex.quote(str(tools.rival))} hook --coding-cli"
    base, python, node = project.time(["/bin/true", PYTHON_HOOK, rival], 20)
    yield "a Python hook that only reads its payload", python / base
    yield "cc-safety-net 2.4.5", node / base


@contextmanager
def registry_of(project: Project, releases: int) -> Iterator[None]:
    """Publishes that many releases, ten to a pack, and serves them on loopback as `big`."""
    pack = 'name = "pack-{}"\nversion = "1.{}.0"\ndescription = "Checks something"\n[run]\ncommand = ["true"]\n'
    hook = '[[hooks]]\nevent = "Stop"\n'
    project.write({f"../p/{n}/pack.toml": pack.format(*divmod(n, 10)) + hook for n in range(releases)})
    project.sh(
        "cd ~ && hookpack registry init site --keys keys --no-password && hookpack publish p/* --to site --keys keys"
    )

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(project.home / "site"))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        project.sh(
            f'hookpack registry add big http://127.0.0.1:{server.server_port} --key "$(tail -n 1 ~/keys/root.pub)"'
        )
        yield
        server.shutdown()


def real_work(tools: Tools, folder: Path) -> Iterator[Ratio]:
    project = with_every_pack(tools, folder / "hooks")
    project.fire_quiet("command-guard", "PreToolUse", **bash("git reset --hard"))
    yield compare(project, "command-guard: a call that consults git", "hook command-guard", "git status", 2, 100)
    project.write({"clean.sh": "git reset --hard\n"})
    project.fire_quiet("command-guard", "PreToolUse", **bash("sh clean.sh"))
    yield compare(project, "command-guard: the same, inside a script", "hook command-guard", "git status", 2, 100)
    project = Project(tools, folder / "evidence", SOURCES)
    project.sh("hookpack install evidence-gate")
    project.write({"CHECKLIST.md": checklist(20)})
    project.fire_quiet("evidence-gate", "Stop")
    yield compare(project, "evidence-gate: judging 20 criteria", "hook evidence-gate", "/bin/true", 3, 300)

    files = {f"src/{n // 100}/{n}.txt": f"{n}\n" for n in range(50_000)}
    large = Project(tools, folder / "large", files | {".claude/verify.txt": "test -d src\n"})
    time.sleep(1)  # Git rereads a file that is as new as its index.
    large.sh("hookpack install verify-gate && git add -A && git commit -qm hooks && git status")
    large.fire_quiet("verify-gate", "UserPromptSubmit", prompt="Go.")
    large.fire_quiet("verify-gate", "Stop")
    yield compare(large, "verify-gate: nothing to run, 50,000 files", "hook verify-gate", "git status", 1.5, 10)

    fresh = Project(tools, folder / "fresh", SOURCES)
    yield compare(fresh, "install: the three gates", "install", "node -e 0", 1, 20, UNINSTALL)
    with registry_of(fresh, 10_000):
        args = "install pack-7 --registry big --yes"
        yield compare(fresh, "install: from an index of 10,000 releases", args, "node -e 0", 3, 10, FORGET_REGISTRY)

    yield from undo_calls(tools, folder / "undo")


def undo_calls(tools: Tools, folder: Path) -> Iterator[Ratio]:
    """Undo alone, before and after a call. The other packs' calls are measured without it."""
    # Making half a million files takes minutes, so that size is run on request.
    for size in (50_000, 500_000) if os.environ.get("HOOKPACK_BENCH_HUGE") else (50_000,):
        project = Project(tools, folder / str(size), {f"src/{n // 100}/{n}.txt": f"{n}\n" for n in range(size)})
        time.sleep(1)  # Git rereads a file that is as new as its index.
        project.sh("hookpack install undo && git add -A && git commit -qm hooks && git repack -adq && git status")
        project.write({f"notes/{n}.md": f"Note {n}\n" for n in range(20)} | {"src/0/0.txt": "edited\n"})
        project.fire_quiet("undo", "UserPromptSubmit", prompt="Go.")
        calls = [(f"a call, {size:,} files", HARMLESS, "git status", 1.5, 5)]
        calls += [("a call that only reads", "git status", "/bin/true", 3, 300)] if size == 50_000 else []
        for what, command, baseline, target, runs in calls:
            project.fire_quiet("undo", "PreToolUse", **bash(command))
            yield compare(project, f"undo: before {what}", "hook undo", baseline, target, runs)
            project.fire_quiet("undo", "PostToolUse", **bash(command, ""))
            edit = None if baseline == "/bin/true" else "date +%N >>src/0/0.txt"
            yield compare(project, f"undo: after {what}", "hook undo", baseline, target, runs, edit)


Cost = tuple[float, float]


def cost(project: Project, args: str, prepare: str | None = None) -> Cost:
    command = project.both(args)[0]
    return project.time([command], 10, prepare)[0] * 1000, project.peak_megabytes(command, prepare)


def settings_of(project: Project, scale: int) -> Cost:
    rules = [f"Bash(tool-{n} --flag:*)" for n in range(300 * scale)]
    project.write({"../settings.json": json.dumps({"permissions": {"allow": rules}}, indent=2)})
    return cost(project, "install", f"{UNINSTALL}; cp ~/settings.json .claude/")


def index_of(project: Project, scale: int) -> Cost:
    with registry_of(project, 100 * scale):
        return cost(project, "install pack-7 --registry big --yes", FORGET_REGISTRY)


def command_of(project: Project, scale: int) -> Cost:
    project.fire_quiet("command-guard", "PreToolUse", **bash(f"{HARMLESS}\n" * 10 * scale))
    return cost(project, "hook command-guard")


def checklist_of(project: Project, scale: int) -> Cost:
    project.write({"CHECKLIST.md": checklist(50 * scale)})
    project.fire_quiet("evidence-gate", "Stop")
    return cost(project, "hook evidence-gate")


def tool_output_of(project: Project, scale: int) -> Cost:
    project.fire("output-trim", "PostToolUse", **bash("make", "compiling a module of the app\n" * 1000 * scale))
    return cost(project, "hook output-trim")


def check_output_of(project: Project, scale: int) -> Cost:
    project.write(
        {".claude/verify.txt": f"yes 'ok - one of many passing tests, as printed' | head -c {scale}000000; false\n"}
    )
    project.fire("verify-gate", "Stop")
    return cost(project, "hook verify-gate", 'rm -rf "$HOOKPACK_HOME/sessions" "$HOOKPACK_HOME/trees"')


def copied_file_of(project: Project, scale: int) -> Cost:
    project.fire_quiet("undo", "PreToolUse", **bash("make"))
    return cost(project, "hook undo", f'rm -rf "$HOOKPACK_HOME/undo"; head -c {4 * scale}000000 /dev/urandom >data.bin')


INPUTS: dict[str, Callable[[Project, int], Cost]] = {
    "install: settings with 300 rules": settings_of,
    "install: an index of 100 releases": index_of,
    "command-guard: a script of 10 lines": command_of,
    "evidence-gate: 50 criteria": checklist_of,
    "output-trim: 30 KB of output": tool_output_of,
    "verify-gate: a red check that prints 1 MB": check_output_of,
    "undo: copying a file of 4 MB": copied_file_of,
}


def growth(tools: Tools, folder: Path) -> Iterator[Growth]:
    for number, (what, measure) in enumerate(INPUTS.items()):
        usual, tenfold = (measure(Project(tools, folder / f"{number}-{scale}", SOURCES), scale) for scale in (1, 10))
        yield Growth(what, usual, tenfold)
