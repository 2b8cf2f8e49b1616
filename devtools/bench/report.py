"""The tables and chart of docs/performance.md."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from devtools.bench import results
from devtools.bench.results import Row, Timing, Verdict
from devtools.bench.workload import GROUPS, OURS, Workload

COLUMNS = ["Contender", "Median", "Spread", "Peak memory", "headrace is", "Target"]
_PAGE_COLUMNS = ["Workload", "headrace", "Memory", "Fastest peer", "Target"]
_MEASURED = re.compile(r"(?<=<!-- measured -->\n).*(?=<!-- end -->)", re.DOTALL)
_CAPTION = "Times as fast as the peer. A tick marks the target; orange misses it."


def _number(value: float) -> str:
    """Three significant digits, with no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def _median(timing: Timing) -> str:
    if timing.samples is not None:
        return f"{_number(timing.samples / timing.seconds)} samples/s"
    scale, unit = (1e3, "ms") if timing.seconds >= 1e-5 else (1e9, "ns")
    return f"{_number(timing.seconds * scale)} {unit}"


def _against(verdict: Verdict) -> str:
    return f"{verdict.ours.removeprefix(OURS)} against {verdict.peer}".lstrip(", ")


def _outcomes(workload: Workload, row: Row, shown: str) -> str:
    """A target that is not for headrace against the `shown` peer comes with its own ratio."""
    return "; ".join(
        ("" if (v.ours, v.peer) == (OURS, shown) else f"{_against(v)} {_number(v.ratio)}x of ")
        + f"{v.target:g}x{'' if v.outcome == 'met' else ', ' + v.outcome}"
        for v in row.verdicts(workload.targets)
    )


def cells(workload: Workload, row: Row) -> list[list[str]]:
    """A line of COLUMNS for each contender."""
    return [
        [
            name,
            _median(timing),
            f"{timing.spread:.0%}",
            f"{timing.peak_bytes / 1e6:,.0f} MB",
            "" if name == OURS else f"{_number(row.ratio(name))}x",
            _outcomes(workload, row, row.fastest_peer()) if name == OURS else "",
        ]
        for name, timing in row.timings.items()
    ]


def _table_line(texts: list[str]) -> str:
    return "| " + " | ".join(re.sub(r"([|*<\\])", r"\\\1", text) for text in texts) + " |"


def _tables(workloads: Mapping[str, Workload], rows: Mapping[str, Row]) -> str:
    machines = list(dict.fromkeys(row.machine for row in rows.values()))
    libraries = {timing.library for row in rows.values() for timing in row.timings.values()}
    marks = {m: f" ({i})" if len(machines) > 1 else "" for i, m in enumerate(machines, 1)}
    lines = ["", "![Each workload's speed as a multiple of its peer's](performance.svg)", ""]
    lines += [f"- Machine{marks[machine]}: {machine}." for machine in machines]
    lines += [f"- Versions: {', '.join(sorted(libraries, key=str.lower))}."]
    for group in GROUPS:
        members = [name for name in rows if workloads[name].group == group]
        if members:
            lines += ["", f"## {group.title}", "", _table_line(_PAGE_COLUMNS)]
            lines += ["|---|--:|--:|--:|---|"]
        for name in members:
            row, peer = rows[name], rows[name].fastest_peer()
            _, median, _, memory, _, outcomes = cells(workloads[name], row)[0]
            title = f"`{name}`: {workloads[name].title}{marks[row.machine]}"
            lead = f"{_number(row.ratio(peer))}x {peer}" if peer else ""
            lines.append(_table_line([title, median, memory, lead, outcomes]))
    return "\n".join([*lines, "", ""])


def _chart(workloads: Mapping[str, Workload], rows: Mapping[str, Row]) -> str:
    """A bar for each target, from 1x to the measured ratio, on a logarithmic axis."""
    bars = [(name, v) for name, row in rows.items() for v in row.verdicts(workloads[name].targets)]
    values = [1.0, *(value for _, v in bars for value in (v.ratio, v.target))]
    low, high = min(min(values), 0.5), max(max(values), 10)
    left, span, top, step = 390, 440, 52, 20
    bottom = top + step * len(bars)

    def at(ratio: float) -> float:
        return round(left + span * math.log(ratio / low) / math.log(high / low), 1)

    def text(x: float, y: float, content: str, anchor: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(content)}</text>'

    def line(x: float, y1: float, y2: float, colour: str, width: int) -> str:
        return f'<path d="M{x} {y1}V{y2}" stroke="{colour}" stroke-width="{width}"/>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {bottom + 12}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(left + span / 2, 18, _CAPTION, "middle"),
    ]
    for mark in (10**power for power in range(math.floor(math.log10(high)) + 1)):
        parts += [
            line(at(mark), top - 6, bottom, "#d0d7de", 1),
            text(at(mark), 40, f"{mark}x", "middle"),
        ]
    for i, (name, verdict) in enumerate(bars):
        y = top + step * i
        start, end = sorted([at(1), at(verdict.ratio)])
        length = end - start
        colour = "#e69f00" if verdict.outcome == "missed" else "#3b8ec9"
        parts += [
            text(left - 10, y + 12, f"{name}, {_against(verdict)}", "end"),
            f'<rect x="{start}" y="{y + 2}" width="{length:.1f}" height="12" fill="{colour}"/>',
            line(at(verdict.target), y, y + 16, "#1f2328", 2),
            text(max(end, at(verdict.target)) + 6, y + 12, f"{_number(verdict.ratio)}x", "start"),
        ]
    return "\n".join([*parts, "</svg>\n"])


def update(page: Path, workloads: Mapping[str, Workload], measured: Mapping[str, Row]) -> None:
    """Puts `measured` on the page, its chart and its data file. Other rows stay as they are."""
    stored = results.load(page.with_suffix(".json")) | dict(measured)
    ordered = sorted(workloads, key=lambda name: GROUPS.index(workloads[name].group))
    rows = {name: stored[name] for name in ordered if name in stored}
    text, found = _MEASURED.subn(lambda _: _tables(workloads, rows), page.read_text())
    if not found:
        raise ValueError(f"{page} has lost its '<!-- measured -->' or '<!-- end -->' line")
    chart = _chart(workloads, rows)
    page.with_suffix(".json").write_text(results.to_json(rows))
    page.with_suffix(".svg").write_text(chart)
    page.write_text(text)
