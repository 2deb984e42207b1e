"""Swift and C++ closures in LLDB, as typed Python values.

    fn = lldb_closure.show(frame, "fn")
    fn.closure.function.line, fn["total"].value

In LLDB, `command script import` of this package loads the plugin, and adds synthetic children and
completion. Importing it in Python does neither, and needs no `lldb` module until the first call.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._calls import (
    called,
    census,
    check,
    closures,
    current,
    cycles,
    query,
    returned,
    run,
    show,
    stored_at,
    why,
)
from ._native import PLUGIN
from .errors import ClosureError, MissingError
from .results import (
    Census,
    Closure,
    Coverage,
    Cycle,
    Cycles,
    Edge,
    Finding,
    Findings,
    Fix,
    Function,
    Group,
    Object,
    Path,
    Paths,
    RefCounts,
    Root,
    Value,
)

if TYPE_CHECKING:
    import lldb

__all__ = [
    "PLUGIN",
    "Census",
    "Closure",
    "ClosureError",
    "Coverage",
    "Cycle",
    "Cycles",
    "Edge",
    "Finding",
    "Findings",
    "Fix",
    "Function",
    "Group",
    "MissingError",
    "Object",
    "Path",
    "Paths",
    "RefCounts",
    "Root",
    "Value",
    "called",
    "census",
    "check",
    "closures",
    "current",
    "cycles",
    "load",
    "query",
    "returned",
    "run",
    "show",
    "stored_at",
    "why",
]


def load(debugger: lldb.SBDebugger) -> None:
    """Gives a debugger the commands and formatters, as `command script import` does."""
    command = f"command script import {_native.quote(str(PLUGIN.parent))}"
    with _native.LOADING:
        result = _native.execute(debugger, command)
    if not result.Succeeded():
        raise ClosureError(result.GetError().strip())


def __lldb_init_module(debugger: lldb.SBDebugger, _session: object) -> None:
    from . import _children
    from ._completion import add_completion

    _native.add_commands(debugger)
    _native.api().lldb_closure_add_children(_native.pointer(debugger), _children.__name__.encode())
    add_completion(debugger)
