import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from lldb_closure.launcher.batch import Transcript
from lldb_closure.launcher.report import Report

from .user import LAUNCHER, LLDB, User, line_of, write_script


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.pid = str(process.pid)

    def ask(self, request: str) -> None:
        print(request, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], 60)[0], "the server is stuck"
        assert self.process.stdout.readline() == f"done = {request}\n"

    def status(self, name: str) -> str:
        return Path(f"/proc/{self.pid}/status").read_text().partition(f"{name}:")[2].split()[0]

    def is_traced(self) -> bool:
        return self.status("TracerPid") != "0"

    def check_is_free(self) -> None:
        assert not self.is_traced()
        self.ask("load a library")


@pytest.fixture
def running(server: Path) -> Iterator[Server]:
    with subprocess.Popen([server], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as p:
        try:
            started = Server(p)
            started.ask("hello")
            yield started
        finally:
            p.kill()


def test_a_clean_process(user: User, running: Server) -> None:
    output = user.output(LAUNCHER, "report", "--pid", running.pid)
    assert f"server.swift:{line_of('handler')}" in output
    assert output.endswith("No leaked cycle and no dead capture.\n")
    running.check_is_free()


def test_leaked_cycles(user: User, running: Server) -> None:
    for _ in range(3):
        running.ask("leak")
    result = user.run(LAUNCHER, "report", "--json", "--pid", running.pid)
    assert (result.returncode, result.stdout.count("\n")) == (1, 1), result.stderr
    report = json.loads(result.stdout)
    assert [(cycle["count"], cycle["leaked"]) for cycle in report["cycles"]] == [(3, True)]
    counts = {group["function"]["line"]: group["count"] for group in report["groups"]}
    assert counts[line_of("leak")] == 3
    running.check_is_free()


def test_a_dead_capture(user: User, running: Server) -> None:
    running.ask("dangle")
    result = user.run(LAUNCHER, "report", "--pid", running.pid)
    assert result.returncode == 1
    assert "socket" in result.stdout.partition("== Dead captures")[2]


def test_a_core(user: User, server: Path, running: Server) -> None:
    running.ask("leak")
    core = user.home / 'the "core" file'
    user.output("lldb-19", "-b", "-p", running.pid, "-o", "process save-core --style=full core")
    (user.home / "core").rename(core)
    result = user.run(LAUNCHER, "report", "--core", core.name, server)
    assert result.returncode == 1, result.stderr
    assert "Leaked cycles: 1." in result.stdout


def test_what_cannot_be_opened(user: User, server: Path) -> None:
    for arguments, cause in [
        (["--pid", "0"], "there is no process 0"),
        (["--core", "absent", server], "absent is not a file"),
        (["--core", __file__, server], "core file"),
        ([], "required"),
    ]:
        result = user.run(LAUNCHER, "report", *arguments)
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr


def test_a_failure_after_attaching_is_not_clean(user: User, running: Server) -> None:
    result = user.run(LAUNCHER, "report", "-j", "-p", running.pid, LLDB_CLOSURE_SWIFT=user.home)
    assert result.returncode == 2
    assert json.loads(result.stdout)["coverage"]["complete"] is False
    assert "LLDB_CLOSURE_SWIFT" in result.stdout
    running.check_is_free()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupt_leaves_the_process_running(user: User, running: Server, number: int) -> None:
    command = [LAUNCHER, "report", "--pid", running.pid]
    environment = user.environment(TMPDIR=user.home)
    # A script's background job inherits an ignored SIGINT.
    command = ["env", "--default-signal", *command]
    with subprocess.Popen(command, env=environment, start_new_session=True) as launcher:
        wait_until(running.is_traced)
        os.killpg(launcher.pid, number)
    if number == signal.SIGKILL:
        wait_until(lambda: not running.is_traced())
    else:
        assert launcher.returncode == 2
    running.check_is_free()


def test_an_lldb_that_dies_leaves_the_process_running(user: User, running: Server) -> None:
    die = "script import os; os.kill(os.getpid(), 9)"
    replace = (
        f'for a; do shift; case $a in "command source"*) a="{die}";; esac; set -- "$@" "$a"; done'
    )
    lldb = write_script(user.home / "lldb", f'{replace}\nexec {LLDB} "$@"')
    result = user.run(LAUNCHER, "report", "--pid", running.pid, LLDB=lldb)
    assert result.returncode == 2
    assert "died" in result.stderr
    running.check_is_free()


def test_a_stopped_process_stays_stopped(user: User, running: Server) -> None:
    running.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: running.status("State") == "T")
    user.output(LAUNCHER, "report", "--pid", running.pid)
    wait_until(lambda: running.status("State") == "T")
    running.process.send_signal(signal.SIGCONT)
    running.check_is_free()


@pytest.mark.parametrize(
    ("cycles", "findings", "gaps", "verdict"),
    [
        ([{"count": 1, "leaked": False}], [], [], "clean"),
        ([], [{"kind": "thunk-chain", "count": 1}], [], "clean"),
        ([], [], ["another allocator"], "unknown"),
        ([{"count": 1, "leaked": True}], [], ["another allocator"], "problems"),
    ],
)
def test_the_verdict(cycles: list, findings: list, gaps: list[str], verdict: str) -> None:
    coverage = {"complete": not gaps, "gaps": gaps}
    answers = {
        "list": {"groups": []},
        "cycles": {"cycles": cycles},
        "check": {"findings": findings},
    }
    sections = {name: answer | {"coverage": coverage} for name, answer in answers.items()}
    replies = {"closure report --json --with-text": json.dumps(sections | {"text": ""})}
    report = json.loads(Report.of(Transcript(replies, [])).as_json())
    assert (report["verdict"], report["coverage"]) == (verdict, coverage)
