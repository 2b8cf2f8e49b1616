"""Measurements, and what follows from them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from devtools.bench.workload import FASTEST, FLOOR, OURS, Targets

_FORMAT_VERSION = 1
_NEAR_FLOOR = 1.25


@dataclass(frozen=True)
class Timing:
    library: str
    seconds: float  # The median, for a call or a pass.
    spread: float  # The interquartile range, as a share of the median.
    peak_bytes: int
    samples: int | None  # In a pass, for a loader.


@dataclass(frozen=True)
class Verdict:
    ours: str
    peer: str
    ratio: float
    target: float
    outcome: str


@dataclass(frozen=True)
class Row:
    machine: str
    timings: dict[str, Timing]

    def ratio(self, contender: str, ours: str = OURS) -> float:
        """How many times as fast as `contender` headrace is."""
        return self.timings[contender].seconds / self.timings[ours].seconds

    def fastest_peer(self) -> str:
        """It is empty if none has run."""
        return min(filter(_is_peer, self.timings), key=self.ratio, default="")

    def verdicts(self, targets: Targets) -> list[Verdict]:
        """One for each target whose contenders have run."""
        floors = [name for name in self.timings if name.startswith(FLOOR)]
        at_floor = bool(floors) and min(map(self.ratio, floors)) >= 1 / _NEAR_FLOOR
        verdicts = []
        for key, target in targets.items():
            ours, name = (OURS, key) if isinstance(key, str) else key
            peer = self.fastest_peer() if name == FASTEST else name
            if ours in self.timings and peer in self.timings:
                ratio = self.ratio(peer, ours)
                outcome = "met" if ratio >= target else "at the floor" if at_floor else "missed"
                verdicts.append(Verdict(ours, peer, ratio, target, outcome))
        return verdicts


def _is_peer(contender: str) -> bool:
    return not contender.startswith((OURS, FLOOR))


def load(path: Path) -> dict[str, Row]:
    if not path.exists():
        return {}
    stored = json.loads(path.read_text())
    if stored["version"] != _FORMAT_VERSION:
        raise ValueError(f"{path} has version {stored['version']}, not {_FORMAT_VERSION}")
    return {
        name: Row(row["machine"], {who: Timing(**fields) for who, fields in row["timings"].items()})
        for name, row in stored["rows"].items()
    }


def to_json(rows: dict[str, Row]) -> str:
    stored = {"version": _FORMAT_VERSION, "rows": {name: asdict(row) for name, row in rows.items()}}
    return json.dumps(stored, indent=1) + "\n"
