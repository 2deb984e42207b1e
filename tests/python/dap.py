"""An editor's half of the Debug Adapter Protocol."""

import json
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .programs import SETTINGS, TIMEOUT_SECONDS, Program

Json = dict[str, Any]


class Editor:
    def __init__(self, adapter: subprocess.Popen[bytes]) -> None:
        assert adapter.stdin and adapter.stdout
        self._input, self._output = adapter.stdin, adapter.stdout
        self._sequence = 0
        self._unread: list[Json] = []
        self._thread = 0
        self._frame = 0
        self.line = 0

    def _read(self) -> Json:
        header = self._output.readline()
        if not header:
            raise EOFError(f"lldb-dap ended after {self._unread[-5:]}")
        self._output.readline()
        message: Json = json.loads(self._output.read(int(header.split(b":")[1])))
        return message

    def _await(self, wanted: Callable[[Json], bool]) -> Json:
        while not (found := [message for message in self._unread if wanted(message)]):
            self._unread.append(self._read())
        self._unread.remove(found[0])
        return found[0]

    def _send(self, command: str, **arguments: Any) -> int:
        self._sequence += 1
        request = {"seq": self._sequence, "type": "request", "command": command}
        body = json.dumps(request | {"arguments": arguments}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._input.flush()
        return self._sequence

    def _response(self, sequence: int) -> Json:
        response = self._await(lambda message: message.get("request_seq") == sequence)
        if not response["success"]:
            raise RuntimeError(f"lldb-dap refused: {response}")
        return response.get("body") or {}

    def request(self, command: str, **arguments: Any) -> Json:
        return self._response(self._send(command, **arguments))

    def _await_stop(self) -> None:
        stop = self._await(lambda message: message.get("event") in ("stopped", "exited"))
        self._thread = stop["body"]["threadId"]
        frame = self.request("stackTrace", threadId=self._thread)["stackFrames"][0]
        self._frame, self.line = frame["id"], frame["line"]

    def launch(self, program: Program, markers: list[str], commands: list[str]) -> None:
        self.request("initialize", adapterID="lldb-dap", linesStartAt1=True, pathFormat="path")
        # Newer adapters answer this only after `configurationDone`.
        launch = self._send(
            "launch",
            program=str(program.executable),
            initCommands=[*SETTINGS, *commands],
            disableASLR=False,
        )
        self._await(lambda message: message.get("event") == "initialized")
        lines = [{"line": program.line(marker)} for marker in markers]
        self.request("setBreakpoints", source={"path": str(program.source)}, breakpoints=lines)
        self.request("configurationDone")
        self._response(launch)
        self._await_stop()

    def resume(self) -> None:
        self.request("continue", threadId=self._thread)
        self._await_stop()

    def run(self, command: str) -> None:
        """Types a command that resumes the program into the console, and waits for the stop."""
        self.evaluate(command, "repl")
        self._await_stop()

    def await_output(self, text: str) -> None:
        self._await(lambda message: text in (message.get("body") or {}).get("output", ""))

    def expand(self, variable: Json) -> dict[str, Json]:
        reply = self.request("variables", variablesReference=variable["variablesReference"])
        return {child["name"]: child for child in reply["variables"]}

    def values(self, variable: Json) -> dict[str, str]:
        return {name: child["value"] for name, child in self.expand(variable).items()}

    def locals(self) -> dict[str, Json]:
        return self.expand(self.request("scopes", frameId=self._frame)["scopes"][0])

    def evaluate(self, expression: str, context: str) -> Json:
        return self.request("evaluate", expression=expression, frameId=self._frame, context=context)


@contextmanager
def editor(adapter: str, program: Program, markers: list[str], *commands: str) -> Iterator[Editor]:
    """An editor that has run `program` to the first of `markers`."""
    with subprocess.Popen([adapter], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            session = Editor(process)
            session.launch(program, markers, list(commands))
            yield session
            session.request("disconnect", terminateDebuggee=True)
        finally:
            watchdog.cancel()
            process.kill()


def adapter_beside(lldb: str, folder: Path) -> str:
    """The lldb-dap of an LLDB. If that is a wrapper script, this is a copy of it in `folder`."""
    path = Path(shutil.which(lldb) or lldb).resolve()
    with path.open("rb") as file:
        if file.read(2) != b"#!":
            return str(path.with_name("lldb-dap"))
    wrapper = folder / "lldb-dap"
    wrapper.write_text(path.read_text().replace('/lldb "$@"', '/lldb-dap "$@"'))
    wrapper.chmod(0o755)
    return str(wrapper)
