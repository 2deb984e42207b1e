"""Calls that `closure break --instance` passes over, and `closure step` against plain steps."""

from collections.abc import Iterator
from pathlib import Path

from ..harness import HERE, Harness, Session, Step, stop_in
from ..table import Row

PASSED_OVER = 1001
"""The calls of the other closure that the programs make."""


def _break_at(source: str, marker: str, options: str = "") -> Step:
    return Step(f'breakpoint set --file {source} --source-pattern-regexp "// {marker}" {options}')


def _hits(harness: Harness, host: str, name: str, program: Path, source: str) -> Iterator[Row]:
    def session(label: str, breakpoint: Step, expect: str) -> Session:
        steps = [harness.load, *stop_in(program, source), _break_at(source, "end"), breakpoint]
        steps.append(Step("process continue", label, expect))
        # A condition that LLDB cannot evaluate stops at once, in the wrong closure.
        if label == "--condition":
            steps.append(Step("frame variable step", expect="= 7"))
        return Session(harness.hosts[host], steps)

    bare = "auto-continued breakpoint"
    sessions = [
        session("ours", Step("closure break --instance wanted"), "// body"),
        session(bare, _break_at(source, "body", "--auto-continue true"), "// end"),
    ]
    goals = {bare: 1.1}
    if source.endswith(".cpp"):
        goals["--condition"] = 0.5
        sessions.append(session("--condition", _break_at(source, "body", "-c step==7"), "// body"))
    time = {label: total / PASSED_OVER for label, total in harness.measure(*sessions).items()}
    for against, goal in goals.items():
        what = f"hit passed over, {name}"
        yield Row(what, host, time["ours"], against, time[against], max_ratio=goal)


def _step(harness: Harness, host: str, name: str, program: Path, source: str) -> Iterator[Row]:
    lldb, stop = harness.hosts[host], stop_in(program, source)
    # By default `step` never enters the standard library, and so never gets to the body.
    enter = Step("settings set target.process.thread.step-avoid-regexp ^$")
    lines = (HERE / "programs" / source).read_text("utf-8").splitlines()
    body = f"{source}:{next(n for n, text in enumerate(lines, 1) if text.endswith('// body'))}:"
    time = harness.measure(
        Session(lldb, [harness.load, *stop, Step("closure step", "ours", body)]),
        Session(lldb, [harness.load, *stop, enter, Step("step", "step", body, until=True)]),
    )
    yield Row(f"closure step, {name}", host, time["ours"], "step", time["step"], max_ratio=1)


def rows(harness: Harness) -> Iterator[Row]:
    cxx = harness.compile("calls.cpp", "calls_clang", "clang++-19", "-std=c++20", "-g")
    yield from _hits(harness, "stock", "std::function", cxx, "calls.cpp")
    yield from _hits(harness, "stock", "Swift", harness.swift("calls"), "calls.swift")
    yield from _step(harness, "stock", "std::function", cxx, "calls.cpp")
    if harness.swift_lldb:
        for name, conditions in (("Swift", []), ("Swift, 200 thunks", ["THUNKS"])):
            yield from _step(
                harness, "Swift", name, harness.swift("calls", *conditions), "calls.swift"
            )
