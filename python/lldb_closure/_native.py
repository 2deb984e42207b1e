"""The plugin's C API, which plugin/c_api.cpp describes."""

from __future__ import annotations

import ctypes
import functools
import threading
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import ClosureError

if TYPE_CHECKING:
    import lldb

PLUGIN = Path(__file__).absolute().with_name("liblldb_closure.so")

# Held while a debugger is given the plugin. Until then the plugin's functions cannot call LLDB's,
# and two of LLDB's interpreters that start together can leave `sys.stdout` broken.
LOADING = threading.RLock()

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "free": (None, c_void_p),
    "run": (c_void_p, c_void_p, c_char_p, POINTER(c_char_p), c_size_t, POINTER(c_bool)),
    "hand_over_commands": (c_void_p, c_void_p, c_char_p),
    "add_commands": (None, c_void_p),
    "add_children": (None, c_void_p, c_char_p),
    "count_children": (c_uint32, c_void_p),
    "child_at": (None, c_void_p, c_uint32, c_void_p),
    "child_index": (c_int64, c_void_p, c_char_p),
    "carried_type": (c_void_p, c_void_p),
    "carried_number": (None, c_void_p, c_void_p),
}


@functools.cache
def api() -> ctypes.CDLL:
    """The copy of the plugin that LLDB loaded first, since that one owns the formatters."""
    library = ctypes.CDLL(None)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"lldb_closure_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def is_loaded() -> bool:
    try:
        api()
    except AttributeError:
        return False
    return True


def load_plugin(debugger: lldb.SBDebugger) -> None:
    """LLDB must be the one to load it: only then can it find LLDB's own functions."""
    if not PLUGIN.exists():
        raise ClosureError(f"{PLUGIN} is missing. Install the package again, or run scripts/build")
    result = execute(debugger, f"plugin load {quote(str(PLUGIN))}")
    if not is_loaded():
        raise ClosureError(f"LLDB did not load {PLUGIN}: {result.GetError()}".strip())


def add_commands(debugger: lldb.SBDebugger) -> None:
    with LOADING:
        if is_loaded():
            api().lldb_closure_add_commands(pointer(debugger))
        else:
            load_plugin(debugger)


def execute(debugger: lldb.SBDebugger, command: str) -> lldb.SBCommandReturnObject:
    import lldb

    result = lldb.SBCommandReturnObject()
    debugger.GetCommandInterpreter().HandleCommand(command, result)
    return result


def quote(argument: str) -> str:
    """One argument of an LLDB command."""
    return '"' + "".join(f"\\{c}" if c in '\\"`' else c for c in argument) + '"'


def pointer(wrapper: Any) -> int:
    """The C++ object behind one of LLDB's Python objects."""
    return int(wrapper.this)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ClosureError(f"{text!r} contains a NUL character, which no name or path can")
    return text.encode("utf-8", "backslashreplace")


def take(text: int | None) -> str:
    """Copies and frees a string that the plugin returned."""
    if not text:
        raise ClosureError("the plugin ran out of memory")
    try:
        return ctypes.string_at(text).decode("utf-8", "replace")
    finally:
        api().lldb_closure_free(text)
