"""Swift and C++ closures in LLDB, as typed Python values."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import lldb

PLUGIN = Path(__file__).absolute().with_name("liblldb_closure.so")


def __lldb_init_module(debugger: lldb.SBDebugger, _session: object) -> None:
    import lldb

    result = lldb.SBCommandReturnObject()
    debugger.GetCommandInterpreter().HandleCommand(f'plugin load "{PLUGIN}"', result)
