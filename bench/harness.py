"""Compiles programs, and times LLDB commands in fresh processes."""

import json
import shlex
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 120


class BenchError(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Step:
    command: str
    """`{sp}` stands for the selected frame's stack pointer. `@NAME` is a probe of the stopwatch."""
    label: str | None = None
    """The name of its time. A step with none only prepares for the next."""
    expect: str = ""
    """Text that it must print, so that a fast failure never counts as a fast answer."""
    repeat: int = 1
    until: bool = False
    """Runs it until it prints `expect`, and times all of those runs together."""
    is_python: bool = False
    """The command is a Python expression, which may use `frame` and any imported module."""


@dataclass(frozen=True)
class Session:
    """One LLDB process, from its start to its end."""

    lldb: str
    steps: Sequence[Step]


def stop_in(program: Path, source: str) -> list[Step]:
    """Runs a program to the line of `source` that is marked `// stop here`."""
    return [
        Step(f'target create "{program}"'),
        Step(f'breakpoint set --file {source} --source-pattern-regexp "// stop here"'),
        Step("process launch --no-stdio", expect="stop reason = breakpoint"),
    ]


@dataclass(frozen=True)
class Harness:
    stock_lldb: str
    swift_lldb: str | None
    plugin: Path
    folder: Path
    runs: int

    @property
    def hosts(self) -> dict[str, str]:
        return {"stock": self.stock_lldb} | ({"Swift": self.swift_lldb} if self.swift_lldb else {})

    @property
    def load(self) -> Step:
        return Step(f'plugin load "{self.plugin}"', "plugin load")

    @property
    def import_package(self) -> Step:
        package = self.plugin.parents[1] / "python/lldb_closure"
        return Step(f'command script import "{package}"', "command script import")

    def compile(self, source: str, name: str, *compiler: str) -> Path:
        """Builds a file of bench/programs, unless the program called `name` is up to date."""
        path, program = HERE / "programs" / source, self.folder / name
        if not program.exists() or program.stat().st_mtime < path.stat().st_mtime:
            run(*compiler, str(path), "-o", str(program))
        return program

    def swift(self, name: str, *conditions: str) -> Path:
        flags = [f"-D{condition}" for condition in conditions]
        program = "_".join([name, *conditions]).lower()
        return self.compile(f"{name}.swift", program, "swiftc", "-Onone", "-g", *flags)

    def measure(self, *sessions: Session) -> dict[str, float]:
        """The median seconds of each label. Sessions take turns, so a busy spell slows them all."""
        samples = defaultdict(list)
        for _ in range(self.runs):
            for session in sessions:
                for step, seconds in zip(session.steps, self._time(session), strict=True):
                    if step.label:
                        samples[step.label].append(seconds)
        return {label: statistics.median(times) for label, times in samples.items()}

    def _time(self, session: Session) -> list[float]:
        plan, results = self.folder / "plan.json", self.folder / "results.json"
        plan.write_text(json.dumps([asdict(step) for step in session.steps]), "utf-8")
        results.unlink(missing_ok=True)
        load = f'command script import "{HERE / "stopwatch.py"}"'
        start = f"script stopwatch.run(lldb.debugger, {str(plan)!r}, {str(results)!r})"
        output = run(session.lldb, "--no-lldbinit", "--batch", "-o", load, "-o", start)
        if not results.exists():
            raise BenchError(f"{session.lldb} measured nothing:\n{output}")
        times: list[float] = json.loads(results.read_text("utf-8"))
        return times


def run(*command: str) -> str:
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(str(error)) from error
    if result.returncode:
        raise BenchError(f"{shlex.join(command)} exited with {result.returncode}:\n{result.stdout}")
    return result.stdout
