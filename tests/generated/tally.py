"""Adds verdicts up, and prints the table and the cases behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .compare import Verdict


@dataclass(frozen=True)
class Case:
    seed: int
    source: Path
    verdict: Verdict


@dataclass
class Tally:
    cases: list[Case] = field(default_factory=list)

    @property
    def captures(self) -> int:
        return sum(case.verdict.captures for case in self.cases)

    @property
    def values_right(self) -> float:
        """The share of captures whose type and value are right all the way down."""
        right = sum(case.verdict.values_right for case in self.cases)
        return right / self.captures if self.captures else 1.0

    @property
    def names_right(self) -> float:
        """The share of closures whose line and every capture's name are right."""
        return sum(case.verdict.named for case in self.cases) / len(self.cases)

    @property
    def unknown(self) -> int:
        """How many closures have a gap but nothing wrong."""
        return sum(bool(case.verdict.findings) for case in self.cases) - self.wrong

    @property
    def wrong(self) -> int:
        return sum(case.verdict.wrong for case in self.cases)

    def details(self) -> Iterator[str]:
        """Every finding, with the wrong closures last, where a terminal leaves them in view."""
        for case in sorted(self.cases, key=lambda case: case.verdict.wrong):
            if case.verdict.findings:
                yield f"seed {case.seed}, {case.verdict.path} in {case.source}"
            for finding in case.verdict.findings:
                grade = "WRONG  " if finding.wrong else "unknown"
                yield f"  {grade} {'.'.join(finding.where) or 'the closure'}: {finding.message}"


def table(tallies: Mapping[str, Tally]) -> str:
    rows = [
        [
            "Build",
            "Closures",
            "Captures",
            "Values right",
            "Names and lines right",
            "Unknown",
            "WRONG",
        ]
    ]
    for build, tally in tallies.items():
        shares = f"{tally.values_right:.2%}", f"{tally.names_right:.2%}"
        cells = build, len(tally.cases), tally.captures, *shares, tally.unknown, tally.wrong
        rows.append([str(cell) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)
