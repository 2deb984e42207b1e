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

_QUESTION = "closure report --json --with-text"
#: Each section of its answer, and the field that holds the section's entries.
_SECTIONS = {"list": "groups", "cycles": "cycles", "check": "findings"}
#: Findings of `closure check` that are wasteful, but not dead.
_HARMLESS_KINDS = {"thunk-chain"}
_EXIT_STATUS = {"clean": 0, "problems": 1, "unknown": 2}


@dataclass
class Report:
    #: The entries of each section, by field.
    answers: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    text: str = ""
    gaps: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    is_complete: bool = False

    @staticmethod
    def of(transcript: Transcript) -> "Report":
        try:
            reply, _ = json.JSONDecoder().raw_decode(transcript.replies[_QUESTION])
        except (KeyError, ValueError):
            return Report(errors=transcript.errors or ["LLDB gave no answer to `closure report`"])
        gaps = (gap for name in _SECTIONS for gap in reply[name]["coverage"]["gaps"])
        return Report(
            answers={key: reply[name][key] for name, key in _SECTIONS.items()},
            text=reply["text"],
            gaps=list(dict.fromkeys(gaps)),
            errors=list(transcript.errors),
            is_complete=all(reply[name]["coverage"]["complete"] for name in _SECTIONS),
        )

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
                **{key: self.answers.get(key) for key in _SECTIONS.values()},
                "coverage": {"complete": self.is_complete, "gaps": self.gaps},
                "errors": self.errors,
            }
        )


def _ask(opening: list[str], closing: list[str]) -> Report:
    settings = ["settings set target.preload-symbols false", load_plugin()]
    return Report.of(run_batch(choose(), [*settings, *opening], [_QUESTION], closing))


def _of_process(pid: int) -> Report:
    tracee = Tracee(pid)
    attach = [f"process attach --pid {pid}", "closure setup --disarm"]
    try:
        report = _ask(attach, ["process detach"])
    finally:
        tracee.restore()
    if any(error.startswith("attach failed") for error in report.errors):
        report.errors.append(
            attach_restriction()
            or "attaching needs the process's own user or root, and in a container SYS_PTRACE"
        )
    return report


def _of_core(core: Path, program: Path) -> Report:
    for path in (core, program):
        if not path.is_file() or not os.access(path, os.R_OK):
            raise LauncherError(f"{path} is not a file that can be read")
    opening = f"target create --core {quote(core.absolute())} {quote(program.absolute())}"
    return _ask([opening], [])


def print_report(pid: int | None, core: list[Path] | None, as_json: bool) -> int:
    try:
        result = _of_core(core[0], core[1]) if core else _of_process(pid or 0)
    except (LauncherError, OSError) as error:
        result = Report(errors=[str(error)])
    verdict, sentence = result.verdict()
    if as_json:
        print(result.as_json())
    elif result.answers:
        print(result.text, sentence, sep="\n", flush=True)
    for message in result.errors:
        print(f"error: {message}", file=sys.stderr)
    return _EXIT_STATUS[verdict]
