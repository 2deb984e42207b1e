"""A typed Python call, against the command that it runs."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step, stop_in
from ..table import Row
from .repeated import REPEAT


def rows(harness: Harness) -> Iterator[Row]:
    stop = stop_in(harness.swift("small"), "small.swift")
    command = "closure show --json fn"
    steps = [
        harness.load,
        *stop,
        Step(command, "command", "total", REPEAT),
        harness.import_package,
        Step("lldb_closure.show(frame, 'fn')", "call", "total", REPEAT, is_python=True),
        Step(command, "completing command", "total", REPEAT),
    ]
    for host, lldb in harness.hosts.items():
        time = harness.measure(Session(lldb, steps))
        base = time["command"]
        yield Row("lldb_closure.show", host, time["call"], command, base)
        yield Row("what Python adds", host, time["call"] - base, command, base, max_ms=0.2)
        yield Row("the command, with completion", host, time["completing command"], command, base)
