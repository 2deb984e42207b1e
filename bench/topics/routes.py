"""The heap commands by other routes than the prompt of a live process, and Ctrl-C."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from tests.python.programs import Program
from tests.python.terminal import terminal

from ..harness import HERE, Harness, Session, Step, run, stop_in
from ..table import Row
from .heap import MILLION, programs

LEAKED = str(MILLION // 10)


def _core(harness: Harness, program: Path, source: str) -> Path:
    core = harness.folder / f"{program.name}.core"
    lines = (HERE / "programs" / source).read_text("utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("// stop here"))
    commands = f"break {source}:{line}", "run", f"gcore {core}"
    run(
        "gdb", "-nx", "-batch", *(word for each in commands for word in ("-ex", each)), str(program)
    )
    return core


def _slowest_interrupt(harness: Harness, program: Path, source: str) -> tuple[float, float]:
    """Presses Ctrl-C ever later, until a scan ends first. Also returns the time of that scan."""
    setup = [harness.load.command, f"settings set target.env-vars COUNT={4 * MILLION}"]
    setup += [step.command for step in stop_in(program, source)[1:]]
    waits = []
    with terminal(harness.stock_lldb, Program(Path(source), program), *setup[:-1]) as person:
        person.enter("run", "stop reason = breakpoint")
        for delay in itertools.count(0.03, 0.07):
            start = time.perf_counter()
            person.press("closure cycles\n")
            time.sleep(delay)
            pressed = time.perf_counter()
            person.press("\x03")
            shown = person.wait_for("closure cycles") + person.wait_for("(lldb) ")
            if "error: interrupted" not in shown:
                break
            waits.append(time.perf_counter() - pressed)
        scan = time.perf_counter() - start
        # The last Ctrl-C came at the prompt, and would take what is typed next with it.
        time.sleep(0.5)
    return max(waits), scan


def rows(harness: Harness) -> Iterator[Row]:
    for language, (program, source) in programs(harness, "heap").items():
        core = _core(harness, program, source)
        call = "lldb_closure.cycles(frame)[0].count"
        live = [
            harness.import_package,
            *stop_in(program, source),
            Step("closure cycles", "text", LEAKED, repeat=3),
            Step("closure cycles --json", "JSON", LEAKED, repeat=3),
            Step(call, "Python", LEAKED, repeat=3, is_python=True),
            Step("closure show open[5]", "live show", "Socket"),
        ]
        dead = [
            harness.load,
            Step(f'target create "{program}" --core "{core}"'),
            Step("closure cycles", "a core", LEAKED, repeat=3),
            Step("closure show open[5]", "core show", "Socket"),
        ]
        times = harness.measure(*(Session(harness.stock_lldb, steps) for steps in (live, dead)))
        core.unlink()
        for route in "JSON", "Python", "a core":
            what = f"cycles, 1M {language} closures, {route}"
            yield Row(what, "stock", times[route], "text, live", times["text"])
        yield Row(
            f"show, {language}, a core", "stock", times["core show"], "live", times["live show"]
        )
        wait, scan = _slowest_interrupt(harness, program, source)
        yield Row(
            f"slowest Ctrl-C, 4M {language} closures", "stock", wait, "cycles", scan, max_ms=200
        )
