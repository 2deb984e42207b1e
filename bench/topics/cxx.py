"""A lambda in a libc++ std::function, the one wrapper of which LLDB's own `v` says anything."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step, stop_in
from ..table import Row
from .repeated import REPEAT


def rows(harness: Harness) -> Iterator[Row]:
    program = harness.compile("function.cpp", "function", "clang++-19", "-stdlib=libc++", "-g")
    stop = stop_in(program, "function.cpp")

    def looks(command: str, what: str, expect: str) -> list[Step]:
        first = Step(command, f"first {what}", expect)
        return [*stop, first, Step(command, f"repeated {what}", expect, REPEAT)]

    time = harness.measure(
        Session(harness.stock_lldb, [harness.load, *looks("closure show fn", "show", "visits")]),
        Session(harness.stock_lldb, looks("v fn", "v", "fn")),
    )
    show, baseline = time["first show"], time["first v"]
    yield Row("first show, std::function", "stock", show, "first v", baseline, max_ratio=0.5)
    show, baseline = time["repeated show"], time["repeated v"]
    yield Row("repeated show, std::function", "stock", show, "repeated v", baseline, max_ms=1)
