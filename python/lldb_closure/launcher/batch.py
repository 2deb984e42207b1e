"""Running commands in an LLDB child that always gets the time to detach."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .debuggers import BATCH, Lldb, before_target
from .errors import LauncherError
from .loading import quote

_PROMPT = "(lldb) "
_GRACE_IN_SECONDS = 30


@dataclass(frozen=True)
class Transcript:
    #: What each command that ran has printed.
    replies: dict[str, str]
    errors: list[str]


@contextlib.contextmanager
def _signals_noted() -> Iterator[list[int]]:
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _replies(output: Path) -> dict[str, str]:
    _, *parts = re.split(rf"(?m)^{re.escape(_PROMPT)}(.*)\n", output.read_text("utf-8", "replace"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _wait(
    child: subprocess.Popen[bytes], signals: list[int], output: Path, safe: list[str]
) -> None:
    """Passes an interrupt on only during the `safe` commands: never in mid-attach or mid-detach."""
    while child.poll() is None and not signals:
        time.sleep(0.02)
    deadline = time.monotonic() + _GRACE_IN_SECONDS
    while child.poll() is None:
        if time.monotonic() > deadline:
            os.killpg(child.pid, signal.SIGKILL)
        elif next(reversed(_replies(output)), None) in safe:
            child.send_signal(signal.SIGINT)
        time.sleep(0.1)


def run_batch(
    lldb: Lldb, opening: list[str], questions: list[str], closing: list[str]
) -> Transcript:
    """A failure in `opening` ends the run. One in `questions` does not."""
    with _signals_noted() as signals, tempfile.TemporaryDirectory(prefix="lldb-closure-") as name:
        script, output, errors = (Path(name, file) for file in ("questions", "output", "errors"))
        script.write_text("".join(f"{question}\n" for question in questions))
        commands = [*opening, f"command source --stop-on-error false {quote(script)}", *closing]
        # With files for pipes, and a session of its own, LLDB finishes and detaches even if this
        # process is killed.
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            child = subprocess.Popen(
                [lldb.program, *BATCH, *before_target(commands)],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        _wait(child, signals, output, questions)
        if signals:
            raise LauncherError("interrupted")
        complaints = re.findall(r"(?m)^error: (.*)", errors.read_text("utf-8", "replace"))
        if child.returncode < 0:
            complaints.append(f"{lldb.path} died: {signal.strsignal(-child.returncode)}")
        return Transcript(_replies(output), list(dict.fromkeys(complaints)))
