"""`closure break`, `step` and `watch` under each way of driving LLDB."""

import json
import time
from pathlib import Path

import pytest

from .dap import adapter_beside, editor
from .programs import LLDB, PACKAGE, PLUGIN, ROOT, SETTINGS, Program, batch, output_of, plain_python
from .programs import run as run_command
from .terminal import terminal

FIXTURES = ROOT / "fixtures/running"
LOAD = f'plugin load "{PLUGIN}"'


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    program = Program(FIXTURES / "story.h", tmp_path_factory.mktemp("story") / "program")
    output_of("g++", "-std=c++20", "-g", "-w", FIXTURES / "counters.cpp", "-o", program.executable)
    return program


def swift_program(name, folder):
    program = Program(FIXTURES / name, folder / "program")
    support = ROOT / "fixtures/swift/support.swift"
    output_of(
        "swiftc", "-g", "-parse-as-library", program.source, support, "-o", program.executable
    )
    return program


@pytest.fixture(scope="module")
def swift_story(tmp_path_factory):
    return swift_program("counters.swift", tmp_path_factory.mktemp("story"))


def body_of(program):
    is_swift = program.source.suffix == ".swift"
    return program if is_swift else Program(FIXTURES / "counters.cpp", program.executable)


def check_the_prompt(lldb, program, load):
    first_line = body_of(program).place("first line")
    with terminal(lldb, program, load, program.break_at("made")) as person:

        def run_to(marker):
            person.enter(f"{program.break_at(marker)} --one-shot true", "Breakpoint")
            return person.enter("continue", f"at {program.place(marker)}")

        person.enter("run spin", "stop reason")
        person.enter("closure break --instance second", "only for the context")
        assert "total = 1\n" in person.enter("continue", first_line)
        person.enter("breakpoint disable", "disabled")
        person.enter("closure watch second.total", "Watchpoint 1:")
        for total in (0, 10, 20):
            shown = person.enter("continue", "stop reason = watchpoint")
            assert f"old: {total}\n  new: {total + 10}\n" in shown
        assert "second.total was freed" in run_to("call wrapped")

        person.enter("closure step", first_line)
        run_to("no call")
        shown = person.enter("closure step", "stop reason = step over")
        assert "called no closure" in shown

        run_to("leaving")
        person.press("closure step\n")
        person.wait_for("leaving = soon")
        person.interrupt()
        person.wait_for("(lldb) ")
        deadline = time.monotonic() + 30
        while "address = " in person.enter("breakpoint name list", "Name:"):
            assert time.monotonic() < deadline, "a breakpoint was left behind"


@pytest.mark.parametrize("load", [LOAD, f'command script import "{PACKAGE}"'])
def test_at_the_prompt(story, load):
    check_the_prompt(LLDB, story, load)


def test_at_the_prompt_of_swifts_lldb(swift_story, swift_lldb):
    check_the_prompt(swift_lldb, swift_story, LOAD)


def test_a_step_at_the_prompt_stays_out_of_an_async_functions_callees(swift_lldb, tmp_path):
    program = swift_program("scenes.swift", tmp_path)
    with terminal(swift_lldb, program, LOAD, program.break_at("relay without closure")) as person:
        person.enter("run", "stop reason")
        shown = person.enter("closure step", f"at {program.place('relay plain')}")
        assert "called no closure" in shown
        person.enter(program.break_at("relay plain"), "Breakpoint")
        person.enter("closure step", f"at {program.place('in double')}")


def test_in_batch_mode(story):
    output = batch(
        LLDB,
        story,
        story.break_at("call") + " --one-shot true",
        "run",
        "closure step",
        "closure watch first.total",
        "closure break --instance second",
        "continue",
        "continue",
        "closure show --current",
    )
    stepped, _, rest = output.partition("(lldb) closure watch")
    assert body_of(story).place("first line") in stepped
    assert "old: 0\n  new: 1\n" in rest
    assert "step: long = 10" in rest


def check_the_editor(lldb, program, folder):
    body = body_of(program).line("first line")
    with editor(adapter_beside(lldb, folder), program, ["made", "no call"], LOAD) as pane:
        assert "Breakpoint" in pane.evaluate("`closure break --instance second", "repl")["result"]
        pane.resume()
        assert pane.line == body
        pane.evaluate("`closure watch first.total", "repl")
        pane.resume()
        pane.await_output("new: 2")
        pane.evaluate("`watchpoint delete 1", "repl")
        pane.resume()
        pane.resume()
        pane.evaluate(f"`{program.break_at('call wrapped')}", "repl")
        pane.resume()
        pane.await_output("its closure was freed")
        pane.run("`closure step")
        assert pane.line == body
        pane.resume()
        pane.run("`closure step")
        assert pane.line == program.line("no call") + 1
        pane.await_output("called no closure")


def test_in_an_editor(story, tmp_path):
    check_the_editor(LLDB, story, tmp_path)


def test_in_an_editor_with_swifts_lldb(swift_story, swift_lldb, tmp_path):
    check_the_editor(swift_lldb, swift_story, tmp_path)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_from_python(story, mode):
    lines = {marker: story.line(marker) for marker in ("call wrapped", "leaving")}
    lines["first line"] = body_of(story).line("first line")
    script = Path(__file__).with_name("running_inside.py")
    result = plain_python(script, story.executable, mode, json.dumps(lines))
    assert result.returncode == 0, result.stdout + result.stderr
    assert "every check passed" in result.stdout
    assert "old: 2\n  new: 3\n" in result.stdout


def test_a_core_cannot_run(story, tmp_path):
    core = tmp_path / "core"
    batch("lldb-19", story, story.break_at("call"), "run", f"process save-core -s stack {core}")
    for command in ("break first", "step", "watch first.total"):
        options = [
            word for line in (*SETTINGS, LOAD, f"closure {command}") for word in ("-o", line)
        ]
        result = run_command(LLDB, "--no-lldbinit", "-b", story.executable, "-c", core, *options)
        assert "needs a live process" in result.stderr
