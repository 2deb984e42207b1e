"""Completion of variable names, which LLDB offers only to commands written in Python.

Each command that takes a variable becomes a Python command that passes its text on, untouched, to
the plugin's own.
"""

from __future__ import annotations

import json
from typing import ClassVar

import lldb

from ._native import api, execute, pointer, take

NATIVE = "_closure"


class Forwarder:
    """LLDB makes a command from the name of a class, so each command has a subclass."""

    command: ClassVar[dict[str, str]]

    def __init__(self, _debugger: lldb.SBDebugger, _session: object) -> None:
        pass

    def __call__(
        self,
        debugger: lldb.SBDebugger,
        arguments: str,
        context: lldb.SBExecutionContext,
        result: lldb.SBCommandReturnObject,
    ) -> None:
        line = f"{NATIVE} {self.command['name']} {arguments}"
        debugger.GetCommandInterpreter().HandleCommand(line, context, result)

    def get_short_help(self) -> str:
        return self.command["summary"]

    def get_long_help(self) -> str:
        return self.command["help"]

    def get_repeat_command(self, _line: str) -> str:
        return ""


def add_completion(debugger: lldb.SBDebugger) -> None:
    """In an LLDB that cannot complete for a script, the plugin's own commands stay."""
    if "--completion-type" not in (execute(debugger, "help command script add").GetOutput() or ""):
        return
    handed = take(api().lldb_closure_hand_over_commands(pointer(debugger), NATIVE.encode()))
    for command in json.loads(handed)["commands"]:
        name = f"Forwarder_{command['name']}"
        globals()[name] = type(name, (Forwarder,), {"command": command})
        options = f"--class {__name__}.{name} --completion-type variable-path -s current"
        line = f"command script add {options} closure {command['name']}"
        if not execute(debugger, line).Succeeded():
            api().lldb_closure_add_commands(pointer(debugger))
            return
