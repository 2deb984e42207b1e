"""Huge Swift values, against small ones of the same shape."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step, stop_in
from ..table import Row

REPEAT = 21


def _show(path: str, expect: str, label: str | None = None, repeat: int = REPEAT) -> Step:
    return Step(f"closure show {path}", label or path, expect, repeat)


def rows(harness: Harness) -> Iterator[Row]:
    steps = [
        harness.load,
        *stop_in(harness.swift("large"), "large.swift"),
        _show("holdsTen", "numbers"),
        _show("holdsMillions", "numbers"),
        _show("list[9]", "9"),
        _show("list[9999999]", "9999999"),
        _show("wrappedOnce", "offset"),
        _show("chain", "offset", repeat=1),
        Step("settings set target.max-children-count 10"),
        _show("holdsMillions", "numbers", "ten of millions"),
    ]
    comparisons = [
        ("10M-element capture, 10 shown", "ten of millions", "10 elements", "holdsTen", None),
        ("10M-element capture, default limit", "holdsMillions", "10 elements", "holdsTen", None),
        ("list[9999999]", "list[9999999]", "list[9]", "list[9]", None),
        ("20,000 thunks", "chain", "2 thunks", "wrappedOnce", 100),
    ]
    for host, lldb in harness.hosts.items():
        time = harness.measure(Session(lldb, steps))
        for what, huge, against, small, max_ms in comparisons:
            yield Row(what, host, time[huge], against, time[small], max_ms=max_ms)
