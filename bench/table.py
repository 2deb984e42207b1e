"""The results, as a Markdown table that also reads well in a terminal."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    host: str
    seconds: float
    against: str
    baseline: float
    max_ratio: float | None = None
    max_ms: float | None = None
    unit: str = "ms"
    """With "MB", the two amounts are bytes."""

    def cells(self) -> list[str]:
        ratio = self.seconds / self.baseline
        goal = ""
        if self.max_ratio is not None:
            goal = _goal(f"ratio <= {self.max_ratio:g}", ratio <= self.max_ratio)
        elif self.max_ms is not None:
            goal = _goal(f"< {self.max_ms:g} ms", self.seconds * 1000 < self.max_ms)
        times = _amount(self.seconds, self.unit), self.against, _amount(self.baseline, self.unit)
        return [self.what, self.host, *times, f"{ratio:.2f}", goal]


def _goal(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else 'MISSED'}"


def _amount(number: float, unit: str) -> str:
    scaled = number * {"ms": 1e3, "MB": 1e-6}[unit]
    return f"{scaled:.{0 if scaled >= 100 else 1 if scaled >= 10 else 2}f} {unit}"


def table(rows: Iterable[Row]) -> str:
    lines = [["What", "LLDB", "Ours", "Against", "Theirs", "Ratio", "Goal"], *map(Row.cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    aligned = (map("{:{}{}}".format, line, "<<><>><", widths) for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in aligned)
