"""The fixtures that these tests debug, and the LLDBs that debug them."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "build/python/lldb_closure"
PLUGIN = ROOT / "build/lib/liblldb_closure.so"
LLDB = shutil.which(os.environ.get("LLDB", "lldb-19")) or "lldb-19"
TIMEOUT_SECONDS = 120

SETTINGS = [
    # Containers often forbid the system call that turns address randomisation off.
    "settings set target.disable-aslr false",
    "settings set target.preload-symbols false",
]


@dataclass(frozen=True)
class Program:
    source: Path
    executable: Path

    def line(self, marker: str) -> int:
        lines = enumerate(self.source.read_text().splitlines(), 1)
        return next(number for number, text in lines if text.endswith(f": {marker}"))

    def place(self, marker: str) -> str:
        return f"{self.source.name}:{self.line(marker)}"

    def break_at(self, marker: str) -> str:
        return f"breakpoint set -f {self.source.name} -l {self.line(marker)}"


def run(*command: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )


def output_of(*command: str | Path) -> str:
    result = run(*command)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def batch(lldb: str, program: Program, *commands: str) -> str:
    """What an LLDB with the package imported prints. Every command must succeed."""
    lines = [*SETTINGS, f'command script import "{PACKAGE}"', *commands]
    options = [word for line in lines for word in ("-o", line)]
    return output_of(lldb, "--no-lldbinit", "--batch", program.executable, *options)


def plain_python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs the Python that the distribution's LLDB was built for, outside LLDB."""
    modules = output_of("lldb-19", "--python-path").strip()
    return run(
        "/usr/bin/python3",
        *arguments,
        PYTHONPATH=f"{modules}:{PACKAGE.parent}",
        LLDB_DEBUGSERVER_PATH=shutil.which("lldb-server-19") or "",
    )
