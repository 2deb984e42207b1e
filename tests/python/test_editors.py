"""The variables pane, through the real lldb-dap."""

import re

from .dap import adapter_beside, editor
from .programs import LLDB, PACKAGE, PLUGIN

IMPORT = f'command script import "{PACKAGE}"'
STOPS = ["variables", "after another tick"]


def summary_of(variable):
    """lldb-dap puts a pointer's address first, and a Swift closure is one to LLDB."""
    return re.sub(r"^0x[0-9a-f]+ ", "", variable["value"])


def check_the_pane(pane, program, tick):
    variables = pane.locals()
    adder = program.place("adder")
    assert summary_of(variables["tick"]) == f"{program.place('tick')} [{tick}]"
    assert pane.values(variables["tick"]).items() >= {"total": "25", "step": "15"}.items()

    rich = pane.expand(variables["rich"])
    assert list(rich) == ["origin", "label", "numbers", "inner"]
    assert rich["label"]["value"] == r'"two\nlines"'
    assert rich["label"]["variablesReference"] == 0
    assert pane.values(rich["origin"]) == {"x": "3", "y": "4"}
    assert pane.values(rich["numbers"]) == {"[0]": "5", "[1]": "6", "[2]": "7"}
    assert rich["inner"]["value"] == f"{adder} [amount = 1]"
    assert pane.values(rich["inner"]) == {"amount": "1"}

    second = pane.expand(variables["list"])["[1]"]
    assert summary_of(second) == f"{adder} [amount = 5]"
    assert pane.values(second) == {"amount": "5"}
    assert pane.values(pane.expand(variables["button"])["action"]) == {"amount": "2"}

    assert pane.evaluate("tick.total", "hover")["result"] == "25"
    assert program.place("tick") in pane.evaluate("`closure show tick", "repl")["result"]
    pane.resume()
    assert pane.values(pane.locals()["tick"])["total"] == "40"


def test_a_cxx_closure_has_its_summary_and_expands(cxx, tmp_path):
    with editor(adapter_beside(LLDB, tmp_path), cxx, STOPS, IMPORT) as pane:
        check_the_pane(pane, cxx, "total = 25, step = 15")


def test_a_swift_closure_has_its_summary_and_expands(swift, swift_lldb, tmp_path):
    with editor(adapter_beside(swift_lldb, tmp_path), swift, STOPS, IMPORT) as pane:
        optional = pane.locals()["some"]
        assert optional["value"] == f"some {swift.place('adder')} [amount = 3]"
        assert pane.values(optional) == {"amount": "3"}
        check_the_pane(pane, swift, "total = 25, step = 15, weak self")


def test_the_plugin_alone_gives_summaries(cxx, tmp_path):
    with editor(adapter_beside(LLDB, tmp_path), cxx, STOPS, f'plugin load "{PLUGIN}"') as pane:
        assert pane.locals()["inner"]["value"] == f"{cxx.place('adder')} [amount = 1]"


def test_a_captured_number_can_be_edited(cxx, tmp_path):
    with editor(adapter_beside(LLDB, tmp_path), cxx, STOPS, IMPORT) as pane:
        reference = pane.locals()["tick"]["variablesReference"]
        pane.request("setVariable", variablesReference=reference, name="step", value="100")
        pane.resume()
        assert pane.locals()["total"]["value"] == "125"
