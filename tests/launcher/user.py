"""A person with a home folder of their own, who runs commands."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
LAUNCHER = BUILD / "bin/lldb-closure"
SERVER = ROOT / "fixtures/launcher/server.swift"
LLDB = shutil.which(os.environ.get("LLDB", "lldb-19")) or "lldb-19"


def line_of(marker: str) -> int:
    lines = SERVER.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f": {marker}"))


def run_to_serving() -> list[str]:
    """LLDB's arguments that stop the server where `handler` is in scope."""
    stop = f"breakpoint set -f {SERVER.name} -l {line_of('serving')}"
    return ["-o", "settings set target.disable-aslr false", "-o", stop, "-o", "run"]


def write_script(path: Path, body: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@dataclass
class User:
    home: Path

    @property
    def lldbinit(self) -> Path:
        return self.home / ".lldbinit"

    def environment(self, **changes: str | Path) -> dict[str, str]:
        # Version managers keep their tools under the real home.
        kept = {
            "PYENV_ROOT": str(Path.home() / ".pyenv"),
            **{k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "XDG_CACHE_HOME")},
        }
        return (
            kept | {"HOME": str(self.home), "LLDB": LLDB} | {k: str(v) for k, v in changes.items()}
        )

    def run(self, *command: str | Path, **changes: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            env=self.environment(**changes),
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=300,
        )

    def output(self, *command: str | Path, **changes: str | Path) -> str:
        """For a command that must succeed, and report no error on the way."""
        result = self.run(*command, **changes)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "error" not in result.stderr.lower(), result.stderr
        return result.stdout
