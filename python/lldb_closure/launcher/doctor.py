"""`doctor`: what works in each LLDB of this machine, and the remedy for what does not."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from .. import PLUGIN
from . import debuggers, lldbinit
from .debuggers import BATCH, Lldb, before_target, run_tool
from .errors import LauncherError
from .loading import load_everything, load_plugin, quote
from .tracing import attach_restriction


class Check(NamedTuple):
    #: A note is a limit that leaves the commands usable.
    outcome: Literal["ok", "note", "FAILED"]
    text: str


def _run(lldb: Lldb, *commands: str) -> tuple[str, str | None]:
    """LLDB's output and, if a command failed, the reason."""
    result = run_tool(lldb.program, *BATCH, *before_target(commands))
    if result.returncode == 0:
        return result.stdout, None
    errors = re.findall(r"(?m)^error: (.*)", result.stderr)
    return result.stdout, " ".join(errors).rstrip(".") or f"exit status {result.returncode}"


def _plugin_checks(lldb: Lldb) -> Iterator[Check]:
    if failure := _run(lldb, load_plugin())[1]:
        yield Check(
            "FAILED",
            f"The plugin does not load: {failure}. It needs LLDB 14 or later; `ldd {PLUGIN}` "
            "shows whether it was built for a newer system, in which case build it here",
        )
        return
    yield Check("ok", "The plugin loads")
    output, failure = _run(lldb, *load_everything(), "closure setup")
    if failure:
        yield Check("FAILED", f"The Python package does not load: {failure}. Install it again")
    for line in output.partition("(lldb) closure setup\n")[2].splitlines():
        yield Check("note" if ": none" in line else "ok", line)


def _launch_check(lldb: Lldb) -> Check:
    launch = [f"target create {quote(Path(sys.executable))}", "process launch --stop-at-entry"]
    if not (failure := _run(lldb, *launch, "process kill")[1]):
        return Check("ok", "A process can be debugged")
    keep_aslr = "settings set target.disable-aslr false"
    if not _run(lldb, keep_aslr, *launch, "process kill")[1]:
        remedy = f"Add to ~/.lldbinit: {keep_aslr}"
    elif "lldb-server" in failure:
        remedy = "Set LLDB_DEBUGSERVER_PATH to the lldb-server of this LLDB"
    else:
        remedy = (
            "In a container, start it with --cap-add=SYS_PTRACE --security-opt "
            "seccomp=unconfined. Core files work without"
        )
    return Check("FAILED", f"A process cannot be debugged: {failure}. {remedy}")


def _checks(path: Path) -> tuple[Lldb | None, list[Check]]:
    try:
        lldb = debuggers.start(path)
    except LauncherError as error:
        return None, [Check("FAILED", str(error))]
    checks = [Check("ok", lldb.version)]
    if lldb.program != path:
        text = f"It lacks its libpython, so it starts only through lldb-closure or {lldb.program}"
        checks.append(Check("note", text))
    return lldb, [*checks, *_plugin_checks(lldb), _launch_check(lldb)]


def _machine_checks() -> Iterator[Check]:
    yield Check("ok", f"Plugin: {PLUGIN}")
    yield Check("ok", f"Launcher's Python: {sys.version.split()[0]}, {sys.executable}")
    try:
        if lldbinit.is_installed():
            yield Check("ok", "~/.lldbinit loads this copy")
        else:
            yield Check("note", "For plain `lldb` to load it, run: lldb-closure install")
    except (LauncherError, OSError) as error:
        yield Check("FAILED", str(error))
    if restriction := attach_restriction():
        yield Check("note", restriction)
    if not shutil.which("dot"):
        yield Check("note", "`closure graph` writes only .dot files until you install graphviz")


def _show(title: str, checks: list[Check]) -> bool:
    print(title)
    for check in checks:
        print(f"  {check.outcome:<7} {check.text}", flush=True)
    return all(check.outcome != "FAILED" for check in checks)


def diagnose() -> int:
    """Fails for a fault of the installation or of the LLDB that `lldb-closure` would start."""
    load_plugin()
    is_sound = _show("lldb-closure", list(_machine_checks()))
    chosen = None
    for path in debuggers.candidates():
        lldb, checks = _checks(path)
        works = _show(f"\n{path}", checks)
        if lldb and not chosen:
            chosen, is_sound = lldb, is_sound and works
    if not chosen:
        print(f"\nlldb-closure {debuggers.NONE_STARTS}.")
        return 1
    print(f"\nlldb-closure starts {chosen.path}", end="")
    print(
        ", which the variable LLDB names."
        if os.environ.get("LLDB")
        else ". Set LLDB to choose another."
    )
    return 0 if is_sound else 1
