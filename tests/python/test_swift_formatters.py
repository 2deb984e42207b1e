"""`v` of Swift closures, which only Swift's LLDB has."""

import pytest

from .programs import PACKAGE, PLUGIN, SETTINGS, output_of

LOADS = {"plugin": f"plugin load {PLUGIN}", "package": f"command script import {PACKAGE}"}


def replies(lldb, program, load, markers, commands):
    """What each command prints, as a list with one entry for each time that it runs."""
    lines = [*SETTINGS, LOADS[load], *map(program.break_at, markers), "run", *commands]
    options = [word for line in lines for word in ("-o", line)]
    output = output_of(lldb, "--no-lldbinit", "--batch", program.executable, *options)
    answers = {}
    for reply in output.split("(lldb) ")[1:]:
        command, _, text = reply.partition("\n")
        answers.setdefault(command, []).append(text.strip())
    return answers


@pytest.mark.parametrize("load", LOADS)
def test_v_shows_closures_wherever_they_are(swift_lldb, swift, load):
    def adding(amount):
        return f"{swift.place('adder')} [amount = {amount}]"

    tick = f"{swift.place('tick')} [total = 25, step = 15, weak self]"
    expected = {
        # First, so that its array has not been shown yet.
        "list[1]": f"= {adding(5)}",
        "tick": f"tick = {tick}",
        "clock": f"onTick = {tick}",
        "clock.onStop": "= nil",
        "button": f"action = {adding(2)}",
        "some": f"some = {adding(3)}",
        "none": "none = nil",
        "list": f"[0] = {adding(4)}",
        "buttons": f"action = {adding(6)}",
        "table": f"value = {adding(7)}",
        "pair": f"0 = {adding(8)}",
        "job": adding(9),
        "erased": f"erased = {adding(10)}",
        "maybe": f"[0] = {adding(11)}",
        "named": f"named = {swift.place('plain')}",
        "effects": f"{swift.place('effects')} [origin = (x = 3, y = 4)]",
    }
    later = ["continue", "v body", "continue", "v item", "continue", "continue", "continue"]
    later += ["target variable stored", "v -g stored"]
    later += ["type category disable closure", "v handler"]
    markers = ["variables", "not escaping", "generic", "storing"]
    said = replies(swift_lldb, swift, load, markers, [*(f"v {path}" for path in expected), *later])
    for path, text in expected.items():
        assert text in said[f"v {path}"][0]
    assert f"{swift.place('increment')} [count = 13]" in said["v body"][0]
    assert adding(14) in said["v item"][0]
    assert "partial apply forwarder" in said["v handler"][0]

    # These two elements have the same first word, so only their own contexts tell them apart.
    assert f"[0] = {adding(20)}\n  [1] = {adding(21)}" in said["v -g stored"][0]
    for index, element in enumerate(said["target variable stored"][0].splitlines()[1:3]):
        assert adding(20 + index) in element or element.endswith("captures unknown]")


def test_captures_are_children(swift_lldb, swift):
    expected = {
        "tick.total": "(Int) total = 25",
        "tick.self.name": '(String) name = "kitchen"',
        "clock.onTick.step": "(Int) step = 15",
        "some.amount": "(Int) amount = 3",
        "list[1].amount": "(Int) amount = 5",
        "rich.origin": "(Point) origin = (x = 3, y = 4)",
        "rich.numbers[1]": "(Int) [1] = 6",
        "rich.inner.amount": "(Int) amount = 1",
    }
    keep = "script kept = lldb.frame.GetValueForVariablePath('rich.label')"
    commands = [*(f"v {path}" for path in expected), keep, "continue", "v tick.total"]
    commands.append("script print(kept.summary)")
    said = replies(swift_lldb, swift, "package", ["variables", "after another tick"], commands)
    for path, text in expected.items():
        kind, value = text.split(" ", 1)
        assert said[f"v {path}"][0].startswith(kind)
        assert said[f"v {path}"][0].endswith(value)
    assert said["v tick.total"][1].endswith("total = 40")
    assert "out of date" in said["script print(kept.summary)"][0]
