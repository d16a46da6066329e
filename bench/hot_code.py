"""Rewrites cli/hot-code.ld from a profile of the calls that have nothing to say. Needs valgrind.

CARGO_PROFILE_RELEASE_STRIP=none cargo build --release --package hookpack
python3 -B bench/hot_code.py target/release/hookpack
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cases
from lab import Project, Tools

SCRIPT = Path(__file__).resolve().parent.parent / "cli" / "hot-code.ld"
HEADER = "/* Written by bench/hot_code.py. A line that no longer matches costs speed and nothing else. */"
START_UP = "*crt1.o(.text) *crtbegin*.o(.text)"
LONGEST_PATTERN = 160


def function_sizes(binary: Path) -> dict[str, int]:
    listing = subprocess.check_output(["nm", "--print-size", binary], text=True)
    return {name: int(size, 16) for size, name in re.findall(r"^\w+ (\w+) [tTwW] (\S+)$", listing, re.MULTILINE)}


def functions_run(project: Project, pack: str) -> set[str]:
    profile = project.home / "callgrind.out"
    options = f"--tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file='{profile}'"
    project.sh(f"valgrind {options} hookpack hook {pack}")
    return set(re.findall(r"^fn=([^'\s]+)", profile.read_text(), re.MULTILINE))


def pattern(symbol: str) -> str:
    """A symbol less its hashes, which change from build to build."""
    symbol = re.sub(r"(17h[0-9a-f]{16}E)?(\.llvm)?(\.\d+)?$", lambda end: "17h" if end[1] else "", symbol)
    if symbol.startswith("_R"):
        symbol = re.sub(r"(Cs)[0-9a-zA-Z]{8,12}_|(B)[0-9a-zA-Z]{0,2}_", r"\1\2*_", symbol)
    return f"{symbol[:LONGEST_PATTERN].rstrip('*')}*"


def main(binary: Path) -> None:
    sizes = function_sizes(binary)
    with tempfile.TemporaryDirectory(prefix="hookpack-bench-") as folder:
        project = cases.with_every_pack(Tools(binary, binary, binary, binary), Path(folder).resolve())
        calls = [functions_run(project, pack) & sizes.keys() for pack, _ in cases.quiet_calls(project)]

    users: defaultdict[str, set[int]] = defaultdict(set)
    for number, functions in enumerate(calls):
        for function in functions:
            users[pattern(function)].add(number)
    # A pattern also takes in the other instances of a generic function, so the widest go last.
    unused: Counter[str] = Counter()
    for function in sizes.keys() - set().union(*calls):
        unused[pattern(function)] += sizes[function]

    def place(name: str) -> tuple[int, int, list[int], str]:
        return unused[name] // 4096, -len(users[name]), sorted(users[name]), name

    lines = "".join(f"*(.text*.{name})\n" for name in sorted(users, key=place))
    SCRIPT.write_text(f"{HEADER}\nSECTIONS {{ .text.hot : {{\n{START_UP}\n{lines}}} }} INSERT BEFORE .text;\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
