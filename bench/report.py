"""The figures as Markdown tables and a chart."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from html import escape

from cases import Growth, Ratio


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def misses(ratio: Ratio) -> bool:
    return ratio.target is not None and ratio.plain > ratio.target


def ratios(measured: Iterable[Ratio]) -> str:
    def row(ratio: Ratio) -> list[str]:
        target = "" if ratio.target is None else f"{ratio.target:g}{', **missed**' if misses(ratio) else ''}"
        return [
            ratio.what,
            f"`{ratio.baseline}`",
            f"{ratio.plain:.2f}",
            f"{ratio.static:.2f}",
            target,
            f"{ratio.megabytes:.1f}",
        ]

    return table(["Path", "Against", "Plain", "Static", "Target", "Peak MB"], map(row, measured))


def others(measured: Iterable[tuple[str, float]]) -> str:
    return table(["The same harmless call", "Times `/bin/true`"], ([what, f"{times:.0f}"] for what, times in measured))


def growth(measured: Iterable[Growth]) -> str:
    rows = ([g.what, *(f"{ms:.1f} ms, {mb:.1f} MB" for ms, mb in (g.usual, g.tenfold))] for g in measured)
    return table(["Input", "At that size", "At ten times"], rows)


def chart(own: Sequence[tuple[str, float]], other: Sequence[tuple[str, float]]) -> str:
    """Bars on a logarithmic scale that starts at `/bin/true`."""
    left, decade, pitch = 300, 170, 24
    bars = [(*bar, "#1a7f5a") for bar in own] + [(*bar, "#8c959f") for bar in other]
    bottom = 40 + pitch * len(bars)
    parts = [
        '<text x="12" y="24" font-weight="600">A call with nothing to say, in multiples of /bin/true (log scale)</text>'
    ]
    for tick in (1, 2, 10, 100):
        x = left + decade * math.log10(tick)
        parts.append(f'<path d="M{x:.0f} 36V{bottom}" stroke="#d0d7de"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for number, (what, times, colour) in enumerate(bars):
        y, width = 40 + pitch * number, max(decade * math.log10(times), 1)
        parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{escape(what)}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{width:.0f}" height="16" fill="{colour}"/>')
        parts.append(
            f'<text x="{left + max(width, decade * 0.31) + 6:.0f}" y="{y + 13}">{times:.{1 if times < 10 else 0}f}</text>'
        )
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 28}" font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
