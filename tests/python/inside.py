"""Checks of the package that run where `lldb` can be imported, in LLDB or outside it."""

import dataclasses
import threading
from collections.abc import Callable
from typing import Any

import lldb
import lldb_closure
from lldb_closure import ClosureError, show


def _error(call: Callable[[], Any], kind: type[Exception] = ClosureError) -> str:
    try:
        call()
    except kind as error:
        return str(error)
    raise AssertionError("it did not fail")


def _values(frame: lldb.SBFrame, lines: dict[str, int]) -> None:
    tick = show(frame, "tick")
    assert tick.closure and tick.closure.context and tick.closure.context.refcounts
    assert (tick.type, tick.closure.language) == ("() -> Int", "swift")
    assert tick.closure.function.line == lines["tick"]
    assert tick.closure.context.refcounts.strong == 2
    assert [(each.name, each.mode) for each in tick] == [
        ("total", "box"),
        ("step", "value"),
        ("self", "weak"),
    ]
    assert (tick["total"].value, tick["self"]["name"].value) == (25, "kitchen")
    assert "step" in tick and "other" not in tick
    process = frame.GetThread().GetProcess()
    assert process.ReadUnsignedFromMemory(tick["total"].address, 8, lldb.SBError()) == 25

    assert show(frame, "rich")["label"].value == "two\nlines"
    assert show(frame, "rich")["numbers"][2].value == 7
    assert show(frame, "table")["key"]["amount"].value == 7
    assert show(frame, 'table["key"].amount').value == 7
    assert show(frame, "pair")[1].value == 80
    assert show(frame, "job").case == "waiting"
    assert show(frame, "none").closure is None
    assert show(frame, "rich", depth=1)["numbers"].truncated
    assert {"tick", "some"} <= {each.name for each in lldb_closure.closures(frame)}

    assert tick.address
    assert lldb_closure.stored_at(process, tick.address)["total"] == tick["total"]
    assert show(process, tick.closure.context.address).object == tick.closure.context
    assert lldb_closure.query(frame, "type", "effects")["type"]["async"] is True
    assert "var total: Int = 25" in lldb_closure.run(frame, "show", "tick")

    assert {tick, show(frame, "tick")} == {tick}
    _error(lambda: setattr(tick, "name", "other"), dataclasses.FrozenInstanceError)


def _failures(frame: lldb.SBFrame) -> None:
    assert "no variable named 'nothing'" in _error(lambda: show(frame, "nothing"))
    assert "not a variable path" in _error(lambda: show(frame, "--return"))
    assert "NUL" in _error(lambda: show(frame, "tick\0.total"))
    assert "not valid" in _error(lambda: show(lldb.SBFrame(), "tick"))
    assert "expected a frame" in _error(lambda: show(None, "tick"))
    assert "Try one of: show" in _error(lambda: lldb_closure.run(frame, "nothing"))
    assert "total, step, self" in _error(lambda: show(frame, "tick")["other"])
    _error(lambda: show(frame, "tick")["other"], KeyError)
    _error(lambda: show(frame, "numbers")[3], IndexError)
    assert "limit" in _error(lambda: show(frame, "rich", depth=1)["numbers"][0])


def _threads(frame: lldb.SBFrame) -> None:
    totals: list[object] = []

    def read() -> None:
        totals.extend(show(frame, "tick")["total"].value for _ in range(20))

    threads = [threading.Thread(target=read) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [25] * 60


def _frames(thread: lldb.SBThread, lines: dict[str, int]) -> None:
    process = thread.GetProcess()
    before = show(thread, "tick")
    stop = process.GetTarget().BreakpointCreateByLocation("formatters.swift", lines["making"])
    process.Continue()
    stop.SetEnabled(False)
    # The frame that is passed counts, not the selected one, and an answer does not change.
    assert show(thread.GetFrameAtIndex(1), "tick")["total"].value == 40
    assert before["total"].value == 25
    assert "no variable" in _error(lambda: show(thread, "tick"))

    ended = thread.GetFrameAtIndex(0)
    thread.StepOut()
    assert lldb_closure.returned(thread)["amount"].value == 14
    assert "not valid" in _error(lambda: show(ended, "amount"))


def _heap(frame: lldb.SBFrame, lines: dict[str, int]) -> None:
    process = frame.GetThread().GetProcess()
    census = lldb_closure.census(process)
    assert {group.function.line: group.count for group in census}[lines["leak"]] == 3
    assert census.coverage.complete == (not census.coverage.gaps)

    (cycle,) = lldb_closure.cycles(process)
    assert (cycle.count, cycle.leaked) == (3, True)
    assert {edge.via for edge in cycle.edges} == {"onData", "socket"}
    assert cycle.fix and cycle.fix.function.line == lines["leak"]
    holder = next(edge.from_ for edge in cycle.edges if edge.type == "Socket")
    assert holder and show(process, holder).type == "Socket"

    assert "clock" in {path.root.name for path in lldb_closure.why(frame, "clock")}
    (finding,) = lldb_closure.check(process)
    assert (finding.capture, finding.function.line) == ("owner", lines["dead"])


def check(debugger: lldb.SBDebugger, program: str, lines: dict[str, int]) -> None:
    debugger.SetAsync(False)
    debugger.HandleCommand("settings set target.disable-aslr false")
    target = debugger.CreateTarget(program)
    target.BreakpointCreateByLocation("formatters.swift", lines["variables"])
    thread = target.Launch(target.GetLaunchInfo(), lldb.SBError()).GetSelectedThread()
    _values(thread.GetFrameAtIndex(0), lines)
    _failures(thread.GetFrameAtIndex(0))
    _threads(thread.GetFrameAtIndex(0))
    _frames(thread, lines)
    process = thread.GetProcess()
    target.BreakpointCreateByLocation("formatters.swift", lines["heap"])
    process.Continue()
    _heap(thread.GetFrameAtIndex(0), lines)
    process.Continue()
    assert "no process" in _error(lambda: show(target, "global"))
    print("every check", "passed")


def completions(debugger: lldb.SBDebugger, line: str) -> None:
    matches = lldb.SBStringList()
    debugger.GetCommandInterpreter().HandleCompletion(line, len(line), 0, -1, matches)
    print(f"{line} ->", *sorted(match.strip() for match in list(matches)[1:]))


def prying_summary(value: lldb.SBValue, _session: object) -> str:
    """A user's formatter, which LLDB may call while the plugin is reading a closure."""
    try:
        return f"pried {show(value.GetProcess(), 'tick')['step'].value}"
    except ClosureError as error:
        return f"refused: {error}"
