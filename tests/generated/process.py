"""Runs the compilers, the generated programs and LLDB."""

import shlex
import subprocess
from pathlib import Path

TIMEOUT_SECONDS = 120


class ToolError(Exception):
    """The comparison could not be made, which says nothing about the plugin's answers."""


def output_of(*command: str | Path) -> str:
    line = shlex.join(map(str, command))
    try:
        result = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(f"{line}: {error}") from error
    if result.returncode:
        raise ToolError(f"{line} exited with {result.returncode}:\n{result.stderr[:4000]}")
    return result.stdout
