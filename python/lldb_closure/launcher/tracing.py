"""What Linux says about attaching to a process, and about one that was attached to."""

import os
import signal
import time
from pathlib import Path

from .errors import LauncherError


def _status(pid: int) -> dict[str, str]:
    """Empty if there is no such process."""
    try:
        text = Path(f"/proc/{pid}/status").read_text(errors="replace")
    except OSError:
        return {}
    fields = (line.partition(":") for line in text.split("\n"))
    return {name: value.strip() for name, _, value in fields}


def attach_restriction() -> str | None:
    try:
        scope = int(Path("/proc/sys/kernel/yama/ptrace_scope").read_text())
    except OSError:
        return None
    if scope == 3:
        return "kernel.yama.ptrace_scope is 3, which forbids debugging until a restart. Use a core"
    if scope and os.geteuid():
        return f"kernel.yama.ptrace_scope is {scope}, so attaching needs sudo, or that set to 0"
    return None


class Tracee:
    """A process that is to be left as it was found."""

    def __init__(self, pid: int) -> None:
        if not (status := _status(pid)):
            raise LauncherError(f"there is no process {pid}")
        if status["TracerPid"] != "0":
            raise LauncherError(
                f"process {status['TracerPid']} is debugging {pid} already. Detach it, or run "
                "`closure list`, `cycles` and `check` there"
            )
        self._pid = pid
        self._was_stopped = status["State"].startswith("T")

    def restore(self) -> None:
        """A debugger that died can leave its SIGSTOP behind, and one that detached can resume."""
        deadline = time.monotonic() + 5
        while _status(self._pid).get("TracerPid", "0") != "0" and time.monotonic() < deadline:
            time.sleep(0.01)
        if not (status := _status(self._pid)):
            return
        pending = int(status["SigPnd"], 16) | int(status["ShdPnd"], 16)
        is_stopped = status["State"].startswith("T") or bool(pending >> (signal.SIGSTOP - 1) & 1)
        if is_stopped != self._was_stopped:
            os.kill(self._pid, signal.SIGSTOP if self._was_stopped else signal.SIGCONT)
