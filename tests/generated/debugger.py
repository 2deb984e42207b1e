"""Asks the plugin, in a real LLDB, about the closures of a program."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .language import CHECKPOINT
from .process import TIMEOUT_SECONDS, ToolError

ROOT = Path(__file__).resolve().parents[2]
PROMPT = "(lldb) "
SHOW = "closure show --json -A -D 20 "

Json = dict[str, Any]


@dataclass(frozen=True)
class Refusal:
    """The command failed with a message."""

    message: str


@dataclass(frozen=True)
class Crash:
    """LLDB died or hung, or the command printed something that is not its JSON."""

    message: str


Answer = Json | Refusal | Crash


@dataclass(frozen=True)
class Debugger:
    lldb: str = os.environ.get("LLDB", "lldb-19")
    plugin: Path = ROOT / "build/lib/liblldb_closure.so"

    def show(self, program: Path, paths: Sequence[str]) -> list[Answer]:
        """Answers for each path. After a crash, a new LLDB goes on with the next one."""
        answers: list[Answer] = []
        while len(answers) < len(paths):
            answers += self._show_until_crash(program, paths[len(answers) :])
        return answers

    def _show_until_crash(self, program: Path, paths: Sequence[str]) -> list[Answer]:
        script = program.with_suffix(".lldb")
        script.write_text("".join(f"{SHOW}{path}\n" for path in paths) + "process kill\n", "utf-8")
        transcript = self._transcript(
            program,
            f'plugin load "{self.plugin}"',
            f"breakpoint set --name {CHECKPOINT}",
            "process launch --no-stdio",
            f'command source --stop-on-error false "{script}"',
        )
        before, *replies = transcript.split(f"\n{PROMPT}{SHOW}")
        if not replies or "stop reason = breakpoint" not in before:
            raise ToolError(f"{self.lldb} did not reach the checkpoint of {program}:\n{before}")
        answers = [_parse(reply) for reply in replies]
        if f"{PROMPT}process kill" not in replies[-1]:
            answers[-1] = Crash(f"LLDB died or hung: {replies[-1][:2000]}")
        return answers

    def _transcript(self, program: Path, *commands: str) -> str:
        arguments = [self.lldb, "--no-lldbinit", "--no-use-colors", "--batch", str(program)]
        for command in commands:
            arguments += ["-o", command]
        try:
            output = subprocess.run(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=TIMEOUT_SECONDS,
            ).stdout
        except subprocess.TimeoutExpired as error:
            output = error.stdout or b""
        except OSError as error:
            raise ToolError(f"{self.lldb}: {error}") from error
        return output.decode(errors="replace")


def _parse(reply: str) -> Answer:
    for line in reply.split("\n")[1:]:
        if line.startswith("error: "):
            return Refusal(line.removeprefix("error: "))
        if line.startswith("{"):
            try:
                value: Json = json.loads(line)["values"][0]
            except (ValueError, LookupError) as error:
                return Crash(f"bad JSON ({error}): {line[:200]}")
            return value
    return Crash(f"no answer: {reply[:200]}")
