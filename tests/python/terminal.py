"""A person at LLDB's prompt, in a real pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .programs import SETTINGS, TIMEOUT_SECONDS, Program

NO_QUESTIONS = "settings set auto-confirm true"
# LLDB 21 draws it from frames that it reads while the program runs, and may then show one of those
# at the next stop.
NO_STATUS_LINE = "settings set --exists show-statusline false"
ESCAPES = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|[78])|\r")


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._unread = b""

    def press(self, keys: str) -> None:
        os.write(self._descriptor, keys.encode())

    def wait_for(self, text: str, seconds: float = TIMEOUT_SECONDS / 2) -> str:
        """What appears up to and including `text`."""
        deadline = time.monotonic() + seconds
        while text not in (shown := ESCAPES.sub("", self._unread.decode(errors="replace"))):
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([self._descriptor], [], [], left)[0]:
                raise TimeoutError(f"{text!r} did not appear in:\n{shown}")
            self._unread += os.read(self._descriptor, 65536)
        before, _, after = shown.partition(text)
        self._unread = after.encode()
        return before + text

    def interrupt(self) -> None:
        """LLDB spends a Ctrl-C on the command itself if that has not quite returned."""
        for _ in range(10):
            self.press("\x03")
            with suppress(TimeoutError):
                self.wait_for("stop reason = signal SIGSTOP", seconds=3)
                return
        raise TimeoutError("Ctrl-C did not stop the program")

    def enter(self, line: str, until: str) -> str:
        """Types a command, and waits for `until` and then for the prompt."""
        self.press(line + "\n")
        return self.wait_for(until) + self.wait_for("(lldb) ")


@contextmanager
def terminal(lldb: str, program: Program, *commands: str) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    rows_and_columns = bytes([50, 0, 200, 0, 0, 0, 0, 0])
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, rows_and_columns)
    lines = *SETTINGS, NO_QUESTIONS, NO_STATUS_LINE, *commands
    options = [word for line in lines for word in ("-o", line)]
    # Ctrl-C reaches LLDB only if this is its controlling terminal.
    with subprocess.Popen(
        ["setsid", "--ctty", lldb, "--no-lldbinit", "-X", program.executable, *options],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(theirs)
        try:
            person = Terminal(ours)
            person.wait_for(commands[-1])
            person.wait_for("(lldb) ")
            yield person
            person.press("quit\n")
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.kill()
            os.close(ours)
