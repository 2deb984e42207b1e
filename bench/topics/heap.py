"""The heap commands on a million closures, against a bare read and LeakSanitizer."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from ..harness import Harness, Session, Step, run, stop_in
from ..table import Row

MILLION = 1_000_000
CLOSURES_PER_OWNER = {"heap": 1, "mixed": 4}


def _leak_sanitizer(harness: Harness, program: Path) -> float:
    """Seconds for its check alone. It is spared the time of naming the leaks' stacks."""
    library = run("g++", "-print-file-name=liblsan.so").strip()
    command = "env", f"LD_PRELOAD={library}", "LSAN_OPTIONS=symbolize=0", str(program)
    return statistics.median(
        float(run(*command).rpartition("seconds ")[2]) for _ in range(harness.runs)
    )


def _steps(harness: Harness, program: Path, source: str, count: int) -> list[Step]:
    owners = count // CLOSURES_PER_OWNER[Path(source).stem]
    last = owners - (owners // 10) - 1
    return [
        harness.load,
        Step(f"settings set target.env-vars COUNT={count}"),
        *stop_in(program, source),
        Step("@peak bytes", f"before {count}"),
        Step("closure list", f"list {count}", str(owners)),
        Step("closure cycles", f"cycles {count}", f"{owners // 10} leaked"),
        Step(f"closure why open[{last}]", f"why {count}", "global open"),
        Step("closure check", f"check {count}", "No dead captures"),
        Step("@peak bytes", f"after {count}"),
        Step("closure report", f"report {count}", f"{owners // 10} leaked"),
        Step("@bare read", f"read {count}", repeat=3),
        Step("@writable bytes", f"bytes {count}"),
    ]


def programs(harness: Harness, name: str) -> dict[str, tuple[Path, str]]:
    """Each language's program and source."""
    return {
        "Swift": (harness.swift(name), f"{name}.swift"),
        "C++": (harness.compile(f"{name}.cpp", f"{name}_cxx", "g++", "-g", "-O1"), f"{name}.cpp"),
    }


def _rows(harness: Harness, name: str) -> Iterator[Row]:
    for language, (program, source) in programs(harness, name).items():
        subject = language if name == "heap" else f"{name} {language}"
        counts = MILLION, MILLION // 10
        sessions = (_steps(harness, program, source, count) for count in counts)
        time = harness.measure(*(Session(harness.stock_lldb, steps) for steps in sessions))
        sanitizer = "LeakSanitizer", _leak_sanitizer(harness, program)
        for command, (against, baseline), goal in [
            ("list", ("bare read", time[f"read {MILLION}"]), 3),
            ("cycles", sanitizer, 0.5),
            ("why", sanitizer, 0.5),
            ("check", sanitizer, None),
            ("report", sanitizer, None),
        ]:
            what = f"{command}, 1M {subject} closures"
            yield Row(what, "stock", time[f"{command} {MILLION}"], against, baseline, goal)
        many, few = (time[f"cycles {count}"] for count in counts)
        yield Row(f"cycles, 1M {subject} closures", "stock", many, "100,000", few, 12)
        extra = time[f"after {MILLION}"] - time[f"before {MILLION}"]
        heap = time[f"bytes {MILLION}"]
        yield Row(f"extra memory, {subject}", "stock", extra, "the heap", heap, 0.5, unit="MB")


def rows(harness: Harness) -> Iterator[Row]:
    return _rows(harness, "heap")


def untyped_rows(harness: Harness) -> Iterator[Row]:
    """Closures that only a search of bare words finds."""
    for language, (program, source) in programs(harness, "untyped").items():
        steps = [
            harness.load,
            *stop_in(program, source),
            Step("closure list", "list", str(MILLION // 2)),
            Step("closure cycles", "cycles", "No cycles"),
            Step("@bare read", "read", repeat=3),
        ]
        time = harness.measure(Session(harness.stock_lldb, steps))
        what = f"500,000 untyped {language} closures"
        yield Row(f"list, {what}", "stock", time["list"], "bare read", time["read"], 3)
        sanitizer = _leak_sanitizer(harness, program)
        yield Row(f"cycles, {what}", "stock", time["cycles"], "LeakSanitizer", sanitizer, 0.5)


def mixed_rows(harness: Harness) -> Iterator[Row]:
    return _rows(harness, "mixed")
