"""What the plugin adds to the start of every LLDB session."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step
from ..table import Row


def rows(harness: Harness) -> Iterator[Row]:
    create = Step(f'target create "{harness.swift("small")}"', "create")
    for host, lldb in harness.hosts.items():
        time = harness.measure(Session(lldb, [harness.load, create]))
        yield Row(
            "plugin load", host, time["plugin load"], "target create", time["create"], max_ms=10
        )
