"""The LLDB commands that load this copy of lldb-closure."""

import re
from pathlib import Path

from .. import PLUGIN
from .errors import LauncherError


def quote(path: Path) -> str:
    """`path` as one argument of an LLDB command."""
    # LLDB 14 evaluates what is between backticks even inside quotes.
    if re.search(r"[`\r\n]", str(path)):
        raise LauncherError(
            f"LLDB cannot be given {str(path)!r}, which has a backtick or a line break. "
            "Rename it, or move it elsewhere"
        )
    return '"' + re.sub(r'(["\\])', r"\\\1", str(path)) + '"'


def load_plugin() -> str:
    if not PLUGIN.is_file():
        raise LauncherError(
            f"the plugin is not at {PLUGIN}. Install lldb-closure again, or in a checkout run "
            "scripts/build and use build/bin/lldb-closure"
        )
    return f"plugin load {quote(PLUGIN)}"


def load_everything() -> list[str]:
    """Safe in any LLDB: `command script import` would fail in one without a working Python."""
    return [load_plugin(), f"closure setup --import {quote(PLUGIN.parent)}"]
