"""`report`: `closure list`, `cycles` and `check` of a process or a core, without a prompt."""

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .batch import Transcript, run_batch
from .debuggers import choose
from .errors import LauncherError
from .loading import load_plugin, quote
from .tracing import Tracee, attach_restriction

#: Each command, the field that holds its answer, and its heading.
_SECTIONS = (
    ("closure list", "groups", "Live closures"),
    ("closure cycles", "cycles", "Cycles"),
    ("closure check", "findings", "Dead captures"),
)
#: Findings of `closure check` that are wasteful, but not dead.
_HARMLESS_KINDS = {"thunk-chain"}
_EXIT_STATUS = {"clean": 0, "problems": 1, "unknown": 2}


@dataclass
class Report:
    #: The answers of the commands that succeeded, by field.
    answers: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    is_complete: bool = False

    @staticmethod
    def of(transcript: Transcript) -> "Report":
        report = Report(errors=list(transcript.errors), is_complete=True)
        for command, key, heading in _SECTIONS:
            if text := transcript.replies.get(command, "").rstrip():
                report.text.append(f"== {heading}\n{text}\n")
            try:
                reply, _ = json.JSONDecoder().raw_decode(transcript.replies[f"{command} --json"])
            except (KeyError, ValueError):
                report.is_complete = False
                report.errors = report.errors or [f"LLDB gave no answer to `{command}`"]
                continue
            report.answers[key] = reply[key]
            report.is_complete &= reply["coverage"]["complete"]
            report.gaps += [gap for gap in reply["coverage"]["gaps"] if gap not in report.gaps]
        return report

    def verdict(self) -> tuple[str, str]:
        """A key of `_EXIT_STATUS`, and a sentence. A find counts even if more was missed."""
        cycles, findings = self.answers.get("cycles", []), self.answers.get("findings", [])
        leaked = sum(cycle["count"] for cycle in cycles if cycle["leaked"])
        dead = sum(f["count"] for f in findings if f["kind"] not in _HARMLESS_KINDS)
        if leaked or dead:
            return "problems", f"Leaked cycles: {leaked}. Dead captures: {dead}."
        if not self.is_complete:
            return "unknown", "Not everything could be looked at, so this is not a clean result."
        return "clean", "No leaked cycle and no dead capture."

    def as_json(self) -> str:
        return json.dumps(
            {
                "schema": 1,
                "verdict": self.verdict()[0],
                **{key: self.answers.get(key) for _, key, _ in _SECTIONS},
                "coverage": {"complete": self.is_complete, "gaps": self.gaps},
                "errors": self.errors,
            }
        )


def _ask(opening: list[str], closing: list[str], as_json: bool) -> Report:
    # The verdict comes from the JSON, and the text from the one renderer that there is.
    forms = [" --json"] if as_json else ["", " --json"]
    questions = [command + form for form in forms for command, _, _ in _SECTIONS]
    settings = ["settings set target.preload-symbols false", load_plugin()]
    return Report.of(run_batch(choose(), [*settings, *opening], questions, closing))


def _of_process(pid: int, as_json: bool) -> Report:
    tracee = Tracee(pid)
    attach = [f"process attach --pid {pid}", "closure setup --disarm"]
    try:
        report = _ask(attach, ["process detach"], as_json)
    finally:
        tracee.restore()
    if any(error.startswith("attach failed") for error in report.errors):
        report.errors.append(
            attach_restriction()
            or "attaching needs the process's own user or root, and in a container SYS_PTRACE"
        )
    return report


def _of_core(core: Path, program: Path, as_json: bool) -> Report:
    for path in (core, program):
        if not path.is_file() or not os.access(path, os.R_OK):
            raise LauncherError(f"{path} is not a file that can be read")
    opening = f"target create --core {quote(core.absolute())} {quote(program.absolute())}"
    return _ask([opening], [], as_json)


def print_report(pid: int | None, core: list[Path] | None, as_json: bool) -> int:
    try:
        result = _of_core(core[0], core[1], as_json) if core else _of_process(pid or 0, as_json)
    except (LauncherError, OSError) as error:
        result = Report(errors=[str(error)])
    verdict, sentence = result.verdict()
    if as_json:
        print(result.as_json())
    elif result.answers:
        print(*result.text, sentence, sep="\n", flush=True)
    for message in result.errors:
        print(f"error: {message}", file=sys.stderr)
    return _EXIT_STATUS[verdict]
