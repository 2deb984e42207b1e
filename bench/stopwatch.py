"""The half that runs in LLDB's own Python, so that no pipe or prompt is part of a time."""

import ctypes
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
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


def _writable(process: int) -> Iterator[range]:
    for line in Path(f"/proc/{process}/maps").read_text("utf-8").splitlines():
        span, permissions = line.split()[:2]
        if "w" in permissions:
            yield range(*(int(bound, 16) for bound in span.split("-")))


def _bare_read(process: int) -> float:
    """Reads all writable memory through one buffer that stays in the cache, and keeps nothing."""
    buffer, read = ctypes.create_string_buffer(1 << 20), ctypes.CDLL(None).process_vm_readv
    span, one, flags = ctypes.c_size_t * 2, ctypes.c_ulong(1), ctypes.c_ulong(0)
    here, regions = span(ctypes.addressof(buffer), len(buffer)), list(_writable(process))
    start = time.perf_counter()
    for region in regions:
        for address in region[:: len(buffer)]:
            size = min(len(buffer), region.stop - address)
            if read(process, here, one, span(address, size), one, flags) != size:
                raise RuntimeError(f"cannot read {address:#x}")
    return time.perf_counter() - start


PROBES: dict[str, Callable[[int], float]] = {
    "@bare read": _bare_read,
    "@writable bytes": lambda process: sum(map(len, _writable(process))),
    "@peak bytes": lambda _: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
}


def _probe(debugger: Any, name: str, _expect: str) -> float:
    return PROBES[name](debugger.GetSelectedTarget().GetProcess().GetProcessID())


def run(debugger: Any, plan: str, results: str) -> None:
    """Runs the steps in the file `plan`, and writes each one's median seconds to `results`."""
    debugger.SetAsync(False)
    medians = []
    for step in json.loads(Path(plan).read_text("utf-8")):
        command = step["command"]
        if "{sp}" in command:
            thread = debugger.GetSelectedTarget().GetProcess().GetSelectedThread()
            command = command.replace("{sp}", hex(thread.GetSelectedFrame().GetSP()))
        timer: Callable[[Any, str, str], float]
        timer = _time_python if step["is_python"] else _time_until if step["until"] else _time
        timer = _probe if command in PROBES else timer
        times = [timer(debugger, command, step["expect"]) for _ in range(step["repeat"])]
        medians.append(statistics.median(times))
    debugger.GetSelectedTarget().GetProcess().Kill()
    Path(results).write_text(json.dumps(medians), "utf-8")
