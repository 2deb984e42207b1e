"""`v`, synthetic children and an editor's pane, against LLDB alone.

LLDB keeps a summary until the process runs, so each sample is taken at a new stop.
"""

import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from tests.python.dap import adapter_beside, editor
from tests.python.programs import Program

from ..harness import HERE, BenchError, Harness, Session, Step, run, stop_in
from ..table import Row

SOURCE = "formatters.cpp"
STOPS = 9


def _compile(harness: Harness) -> Path:
    return harness.compile(SOURCE, "formatters", "clang++-19", "-std=c++20", "-stdlib=libc++", "-g")


def _session(harness: Harness, name: str, load: list[Step], expect: str) -> Session:
    steps = [*load, *stop_in(_compile(harness), SOURCE)]
    for stop in range(STOPS + 1):
        when = "" if stop else "first "
        steps += [
            Step("frame select 1"),
            Step("v", f"{when}plain {name}", "visits"),
            Step("frame select 0"),
            Step("v handlers", f"{when}vector {name}", expect),
            Step("v fn", f"{when}one {name}", expect),
        ]
        if name == "package":
            steps.append(Step("v other.total", f"{when}child", "total"))
        steps.append(Step("continue"))
    return Session(harness.stock_lldb, steps)


def rows(harness: Harness) -> Iterator[Row]:
    time = harness.measure(
        _session(harness, "alone", [], "Lambda in File"),
        _session(harness, "plugin", [harness.load], "total = "),
        _session(harness, "package", [harness.import_package], "total = "),
    )
    comparisons = [
        ("v, no closures", "plain", 1.05),
        ("first v, no closures", "first plain", 1.05),
        ("v of 256 std::functions", "vector", 1),
        ("first v of 256 std::functions", "first vector", 1),
        ("v of one std::function", "one", None),
    ]
    for what, label, goal in comparisons:
        for name in ("plugin", "package"):
            ours, alone = time[f"{label} {name}"], time[f"{label} alone"]
            yield Row(f"{what}, {name}", "stock", ours, "LLDB alone", alone, max_ratio=goal)
    yield Row("v of a capture, package", "stock", time["child"], "v fn, alone", time["one alone"])


def _bare_provider(harness: Harness) -> list[str]:
    """What LLDB spends on entering Python, for a provider of children that does nothing."""
    return [
        harness.load.command,
        f'command script import "{HERE / "idle_provider.py"}"',
        'type synthetic add -w closure -l idle_provider.Provider -x "^std::__1::function<.+>$"',
    ]


def _prompt_times(harness: Harness, expect: str, *commands: str) -> list[float]:
    """The stopwatch keeps LLDB in Python, which hides the cost of entering it. This does not."""
    clock = "script print('clock', __import__('time').perf_counter())"
    lines = [*commands, *(step.command for step in stop_in(_compile(harness), SOURCE))]
    lines += [clock, "v handlers", clock, "continue"] * STOPS
    output = run(harness.stock_lldb, "-x", "-b", *(word for line in lines for word in ("-o", line)))
    if expect not in output:
        raise BenchError(f"`v handlers` did not print {expect!r}:\n{output}")
    clocks = [float(number) for number in re.findall(r"(?m)^clock (\S+)", output)]
    return [end - start for start, end in zip(clocks[::2], clocks[1::2], strict=True)]


def prompt_rows(harness: Harness) -> Iterator[Row]:
    alone, idle, ours = [], [], []
    for _ in range(harness.runs):
        alone += _prompt_times(harness, "Lambda in File")
        idle += _prompt_times(harness, "index = 255", *_bare_provider(harness))
        ours += _prompt_times(harness, "index = 255", harness.import_package.command)
    for against, times, goal in ("LLDB alone", alone, 1), ("an idle provider", idle, None):
        what = "v of 256 std::functions at the prompt, package"
        yield Row(what, "stock", statistics.median(ours), against, statistics.median(times), goal)


def _pane_times(harness: Harness, expect: str, *commands: str) -> list[tuple[float, float]]:
    """For each stop, the seconds to expand the vector, and then one of its elements."""
    program = Program(HERE / "programs" / SOURCE, _compile(harness))
    times = []
    adapter = adapter_beside(harness.stock_lldb, harness.folder)
    with editor(adapter, program, ["pane"], *commands) as pane:
        for _ in range(STOPS):
            handlers = pane.locals()["handlers"]
            start = time.perf_counter()
            last = pane.expand(handlers)["[255]"]
            middle = time.perf_counter()
            pane.expand(last)
            times.append((middle - start, time.perf_counter() - middle))
            if expect not in last["value"]:
                raise BenchError(f"lldb-dap showed {last['value']!r}, without {expect!r}")
            pane.resume()
    return times


def editor_rows(harness: Harness) -> Iterator[Row]:
    alone, idle, plugin, package = [], [], [], []
    for _ in range(harness.runs):
        alone += _pane_times(harness, "Lambda in File")
        idle += _pane_times(harness, "index = 255", *_bare_provider(harness))
        plugin += _pane_times(harness, "index = 255", harness.load.command)
        package += _pane_times(harness, "index = 255", harness.import_package.command)
    for what, index, ours, against, theirs in [
        ("lists 256 std::functions, plugin", 0, plugin, "LLDB alone", alone),
        ("lists 256 std::functions, package", 0, package, "LLDB alone", alone),
        ("lists 256 std::functions, package", 0, package, "an idle provider", idle),
        ("expands one, package", 1, package, "LLDB alone", alone),
    ]:
        medians = [statistics.median(sample[index] for sample in each) for each in (ours, theirs)]
        yield Row(f"lldb-dap {what}", "stock", medians[0], against, medians[1])
