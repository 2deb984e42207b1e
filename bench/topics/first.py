"""The first look at a closure, which pays for whatever has to be indexed."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step, stop_in
from ..table import Row


def rows(harness: Harness) -> Iterator[Row]:
    if not harness.swift_lldb:
        return
    for what, conditions in (("first show", []), ("first show, Foundation", ["FOUNDATION"])):
        stop = stop_in(harness.swift("small", *conditions), "small.swift")
        shows = [
            Session(lldb, [harness.load, *stop, Step("closure show fn", host, "total")])
            for host, lldb in harness.hosts.items()
        ]
        time = harness.measure(
            *shows, Session(harness.swift_lldb, [*stop, Step("v fn", "v", "fn")])
        )
        for host in harness.hosts:
            yield Row(what, host, time[host], "Swift LLDB's first v", time["v"], max_ratio=0.5)
