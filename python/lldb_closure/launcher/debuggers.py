"""Finding the LLDBs of this machine, and one that starts."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .errors import LauncherError
from .libpython import MissingPython

BATCH = ("--no-lldbinit", "--no-use-colors", "--batch")
NONE_STARTS = (
    "found no LLDB that starts. Install one (apt-get install lldb-19), or name one in the "
    "environment variable LLDB"
)
_PATIENCE_IN_SECONDS = 60


@dataclass(frozen=True)
class Lldb:
    path: Path
    #: What to run: `path`, or a wrapper that lends it a Python.
    program: Path
    version: str


class DoesNotStartError(LauncherError):
    def __init__(self, path: Path, complaint: str) -> None:
        self.missing_python = MissingPython.named_in(complaint)
        if python := self.missing_python:
            complaint = (
                f"it needs {python.library}. Install Python {python.version} from your "
                "distribution, or with pyenv, conda or uv"
            )
        super().__init__(f"{path} does not start: {complaint}")


def run_tool(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """A tool that cannot be run, or never ends, is reported as one that failed."""
    try:
        return subprocess.run(
            arguments,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE_IN_SECONDS,
        )
    except OSError as error:
        return subprocess.CompletedProcess(arguments, 1, "", str(error.strerror))
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(arguments, 1, "", "it did not answer within a minute")


def before_target(commands: Iterable[str]) -> list[str]:
    """The arguments that make LLDB run `commands` before anything else that it is given."""
    return [argument for command in commands for argument in ("-O", command)]


def programs(names: Iterable[str | Path]) -> Iterator[Path]:
    seen = set()
    for name in names:
        if (found := shutil.which(name)) and (real := Path(found).resolve()) not in seen:
            seen.add(real)
            yield Path(found).absolute()


def _swift_names() -> Iterator[str | Path]:
    if compiler := shutil.which("swiftc"):
        # A version manager's swiftc is a shim, so the compiler is asked where its toolchain is.
        try:
            info = json.loads(run_tool(compiler, "-print-target-info").stdout)
            yield Path(info["paths"]["runtimeResourcePath"]).parent.parent / "bin/lldb"
        except (ValueError, KeyError):
            yield Path(compiler).resolve().with_name("lldb")
    yield "swift-lldb"


def _stock_names() -> Iterator[str | Path]:
    yield "lldb"
    folders = filter(Path.is_absolute, map(Path, os.get_exec_path()))
    numbered = [
        (int(found[1]), path)
        for folder in folders
        if os.access(folder, os.R_OK | os.X_OK)
        for path in folder.glob("lldb-*")
        if (found := re.fullmatch(r"lldb-(\d+)", path.name))
    ]
    yield from (path for _, path in sorted(numbered, key=lambda pair: -pair[0]))
    yield "/usr/bin/lldb"


def swift_lldbs() -> list[Path]:
    return list(programs(_swift_names()))


def all_lldbs() -> list[Path]:
    """Swift's first, then plain `lldb`, then the numbered ones from the newest down."""
    return list(programs([*_swift_names(), *_stock_names()]))


def candidates() -> list[Path]:
    """The LLDBs that the launcher may use, the best first."""
    if not (chosen := os.environ.get("LLDB")):
        return all_lldbs()
    if not (found := list(programs([chosen]))):
        raise LauncherError(f"LLDB is set to '{chosen}', which is not a program. Fix or unset it")
    return found


def _probe(path: Path, program: Path) -> Lldb:
    result = run_tool(program, "--version")
    version = re.search(r"lldb(?: version |-)[\w.]+", result.stdout)
    if result.returncode or not version:
        lines = result.stderr.strip().splitlines() or ["it does not print LLDB's version"]
        raise DoesNotStartError(path, lines[-1])
    swift = re.search(r"Swift version [\w.-]+", result.stdout)
    return Lldb(path, program, version[0] + (f", {swift[0]}" if swift else ""))


def _cache_folder(path: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not cache.is_absolute():
        cache = Path.home() / ".cache"
    return cache / "lldb-closure" / hashlib.sha256(bytes(path)).hexdigest()[:12]


def start(path: Path, wrapper_folder: Path | None = None) -> Lldb:
    """Proves that `path` starts, if need be with a borrowed Python."""
    try:
        return _probe(path, path)
    except DoesNotStartError as error:
        if python := error.missing_python:
            folder = wrapper_folder or _cache_folder(path)
            for prefix in python.lenders(folder):
                try:
                    return _probe(path, python.write_wrapper(path, prefix, folder))
                except DoesNotStartError:
                    continue
                except OSError as cause:
                    raise DoesNotStartError(
                        path,
                        f"it needs a wrapper ({cause}). Set XDG_CACHE_HOME to a folder of yours",
                    ) from cause
        raise


def first_that_starts(paths: Iterable[Path], wrapper_folder: Path | None = None) -> Lldb:
    reasons = []
    for path in paths:
        try:
            return start(path, wrapper_folder)
        except DoesNotStartError as error:
            reasons.append(f"\n  {error}")
    raise LauncherError(NONE_STARTS + "".join(reasons))


def choose() -> Lldb:
    return first_that_starts(candidates())
