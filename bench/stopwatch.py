"""The half that runs in LLDB's own Python, so that no pipe or prompt is part of a time."""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import lldb


def _time(debugger: Any, command: str, expect: str) -> float:
    interpreter, result = debugger.GetCommandInterpreter(), lldb.SBCommandReturnObject()
    start = time.perf_counter()
    interpreter.HandleCommand(command, result)
    seconds = time.perf_counter() - start
    output = result.GetOutput() or ""
    if not result.Succeeded() or expect not in output:
        wanted = f" print {expect!r}" if result.Succeeded() else " succeed"
        raise RuntimeError(f"`{command}` did not{wanted}:\n{output}{result.GetError() or ''}")
    return seconds


def _time_python(debugger: Any, expression: str, expect: str) -> float:
    frame = debugger.GetSelectedTarget().GetProcess().GetSelectedThread().GetSelectedFrame()
    code, names = compile(expression, "step", "eval"), {**sys.modules, "frame": frame}
    start = time.perf_counter()
    result = eval(code, names)
    seconds = time.perf_counter() - start
    if expect not in repr(result):
        raise RuntimeError(f"`{expression}` gave {result!r}, without {expect!r}")
    return seconds


def _time_until(debugger: Any, command: str, expect: str) -> float:
    interpreter, result = debugger.GetCommandInterpreter(), lldb.SBCommandReturnObject()
    start = time.perf_counter()
    while expect not in (result.GetOutput() or ""):
        result.Clear()
        interpreter.HandleCommand(command, result)
        if not result.Succeeded():
            raise RuntimeError(f"`{command}` never printed {expect!r}:\n{result.GetError()}")
    return time.perf_counter() - start


def run(debugger: Any, plan: str, results: str) -> None:
    """Runs the steps in the file `plan`, and writes each one's median seconds to `results`."""
    debugger.SetAsync(False)
    medians = []
    for step in json.loads(Path(plan).read_text("utf-8")):
        command = step["command"]
        if "{sp}" in command:
            thread = debugger.GetSelectedTarget().GetProcess().GetSelectedThread()
            command = command.replace("{sp}", hex(thread.GetSelectedFrame().GetSP()))
        timer = _time_python if step["is_python"] else _time_until if step["until"] else _time
        times = [timer(debugger, command, step["expect"]) for _ in range(step["repeat"])]
        medians.append(statistics.median(times))
    debugger.GetSelectedTarget().GetProcess().Kill()
    Path(results).write_text(json.dumps(medians), "utf-8")
