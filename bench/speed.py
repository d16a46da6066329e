"""Benchmarks hookpack beside its baselines, and exits 1 if a target is missed. Start it with bench/run."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

import cases
import report
from lab import Tools

DOCS = Path(__file__).resolve().parent.parent / "docs"
MARKER = "<!-- figures: written by bench/run --write -->\n"
TOOLS = ("plain", "static", "hyperfine", "rival")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in TOOLS:
        parser.add_argument(f"--{tool}", type=Path, required=True, help="a program's path, which bench/run supplies")
    parser.add_argument("--write", action="store_true", help="update docs/speed.md and its chart")
    args = parser.parse_args()
    tools = Tools(*(getattr(args, tool).absolute() for tool in TOOLS))

    with tempfile.TemporaryDirectory(prefix="hookpack-bench-") as name:
        folder = Path(name).resolve()
        quiet = list(cases.quiet_paths(tools, folder / "quiet"))
        others = list(cases.other_hooks(tools, folder / "others"))
        work = list(cases.real_work(tools, folder / "work"))
        growth = list(cases.growth(tools, folder / "growth"))

    sections = {
        "Nothing to say": f"{report.ratios(quiet)}\n{report.others(others)}",
        "Real work": report.ratios(work),
        "Larger inputs": report.growth(growth),
    }
    figures = "".join(f"\n## {title}\n\n{tables}" for title, tables in sections.items())
    print(figures)
    if args.write:
        before, _, after = (DOCS / "speed.md").read_text().split(MARKER)
        (DOCS / "speed.md").write_text(f"{before}{MARKER}{figures}\n{MARKER}{after}")
        (DOCS / "speed.svg").write_text(report.chart([(ratio.what, ratio.static) for ratio in quiet], others))
    return int(any(map(report.misses, quiet + work)))


if __name__ == "__main__":
    sys.exit(main())
