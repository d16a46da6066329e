"""Throwaway projects, and timing commands in them side by side."""

from __future__ import annotations

import json
import os
import shlex
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 5


@dataclass(frozen=True)
class Tools:
    plain: Path
    static: Path
    hyperfine: Path
    rival: Path


class Project:
    """A git repository with a home of its own."""

    def __init__(self, tools: Tools, folder: Path, files: Mapping[str, str]) -> None:
        self.tools = tools
        self.home = folder
        self.root = folder / "project"
        self.stdin = folder / "stdin"
        self.env = {
            "PATH": f"{tools.plain.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "HOOKPACK_HOME": str(folder / ".hookpack"),
            "CLAUDE_PROJECT_DIR": str(self.root),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.write({"../.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n"})
        self.write({"../stdin": "", **files})
        self.sh("git init -q -b main && git add -A && git commit -q --allow-empty -m start")

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def sh(self, script: str) -> str:
        with self.stdin.open() as stdin:
            done = subprocess.run(
                script,
                shell=True,
                cwd=self.root,
                env=self.env,
                stdin=stdin,
                capture_output=True,
                text=True,
                check=False,
            )
        if done.returncode:
            raise SystemExit(f"{script[:200]} failed:\n{done.stderr}")
        return done.stdout

    def entry(self, event: str) -> str:
        """The packs that the installed entry for an event names."""
        (group,) = json.loads((self.root / ".claude/settings.json").read_text())["hooks"][event]
        return str(group["hooks"][0]["command"]).removeprefix("hookpack hook ").split(" || ")[0]

    def fire(self, pack: str, event: str, **fields: object) -> str:
        """Runs a hook once. Its payload stays as the input of whatever is timed next."""
        common = {"session_id": "bench", "prompt_id": "turn", "permission_mode": "default", "cwd": str(self.root)}
        self.stdin.write_text(json.dumps({**common, "hook_event_name": event, **fields}))
        return self.sh(f"hookpack hook {pack}")

    def fire_quiet(self, pack: str, event: str, **fields: object) -> None:
        """As `fire`, but makes sure that what will be timed is the path with nothing to say."""
        if reply := self.fire(pack, event, **fields):
            raise SystemExit(f"{pack} was not quiet at {event}: {reply}")

    def both(self, args: str) -> list[str]:
        return [f"{shlex.quote(str(binary))} {args}" for binary in (self.tools.plain, self.tools.static)]

    def time(self, commands: Sequence[str], runs: int, prepare: str | None = None) -> list[float]:
        """Each command's median in seconds. They take turns, so that drift touches all alike."""
        report = self.home / "times.json"
        argv = [str(self.tools.hyperfine), "-N", f"--input={self.stdin}", f"--export-json={report}"]
        argv += [f"--runs={runs}", f"--warmup={runs // 10 + 1}"]
        argv += [f"--prepare=sh -c {shlex.quote(prepare)}"] if prepare else []
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(ROUNDS):
            self.sh(shlex.join([*argv, *commands]))
            for kept, result in zip(times, json.loads(report.read_text())["results"], strict=True):
                kept += result["times"]
        return [statistics.median(kept) for kept in times]

    def peak_megabytes(self, command: str, prepare: str | None = None) -> float:
        report = self.home / "peak"
        self.sh(f"{prepare or ':'}; /usr/bin/time -f %M -o {shlex.quote(str(report))} {command}")
        return int(report.read_text()) * 1024 / 1e6
