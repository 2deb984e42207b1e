"""The lldb_closure package, its examples, and completion."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from .programs import LLDB, PACKAGE, PLUGIN, ROOT, batch, output_of, plain_python, run

INSIDE = Path(__file__).with_name("inside.py")
EXAMPLES = ROOT / "examples"


@pytest.fixture(params=["stock", "swift"])
def lldb(request):
    return LLDB if request.param == "stock" else request.getfixturevalue("swift_lldb")


def check_call(swift, debugger):
    lines = {
        marker: swift.line(marker)
        for marker in ("tick", "making", "variables", "leak", "dead", "heap")
    }
    return f"inside.check({debugger}, {str(swift.executable)!r}, {lines})"


def test_inside_lldb(lldb, swift):
    call = f"script {check_call(swift, 'lldb.debugger')}"
    assert "every check passed" in batch(lldb, swift, f"command script import {INSIDE}", call)


def test_from_plain_python(swift):
    start = f"import sys, lldb; sys.path.append({str(INSIDE.parent)!r}); import inside"
    result = plain_python("-c", f"{start}; {check_call(swift, 'lldb.SBDebugger.Create()')}")
    assert (result.returncode, result.stdout) == (0, "every check passed\n"), result.stderr


def test_load_gives_plain_python_the_formatters(cxx):
    script = f"""
import lldb, lldb_closure
debugger = lldb.SBDebugger.Create()
debugger.SetAsync(False)
lldb_closure.load(debugger)
debugger.HandleCommand("settings set target.disable-aslr false")
target = debugger.CreateTarget({str(cxx.executable)!r})
target.BreakpointCreateByLocation({cxx.source.name!r}, {cxx.line("variables")})
frame = target.Launch(target.GetLaunchInfo(), lldb.SBError()).GetSelectedThread().frames[0]
print(frame.FindVariable("inner").summary, frame.GetValueForVariablePath("tick.total").signed)
lldb.SBDebugger.Destroy(debugger)
"""
    result = plain_python("-c", script)
    assert result.stdout == f"{cxx.place('adder')} [amount = 1] 25\n", result.stderr
    assert result.returncode == 0


def test_it_imports_without_lldb():
    script = "import sys, lldb_closure; print('lldb' in sys.modules)"
    assert run(sys.executable, "-c", script, PYTHONPATH=str(PACKAGE.parent)).stdout == "False\n"


def test_a_second_copy_uses_the_plugin_that_is_loaded(cxx, tmp_path):
    first = shutil.copy(PLUGIN, tmp_path)
    commands = [f"command script import {PACKAGE}", cxx.break_at("variables")]
    commands += ["settings set target.disable-aslr false", "run", "v rich.origin"]
    options = [word for line in [f"plugin load {first}", *commands] for word in ("-o", line)]
    assert "(x = 3, y = 4)" in output_of(LLDB, "-x", "--batch", cxx.executable, *options)


@pytest.mark.parametrize(
    ("capture", "expected", "status", "says"),
    [
        ("total", "25", 0, "tick.total = 25"),
        ("total", "26", 1, "tick.total = 25"),
        ("other", "25", 2, "try one of total, step"),
    ],
)
def test_the_example_that_asserts_on_a_capture(swift, capture, expected, status, says):
    arguments = [swift.executable, swift.place("variables"), "tick", capture, expected]
    result = plain_python(EXAMPLES / "assert_capture.py", *arguments)
    assert says in result.stdout + result.stderr
    assert result.returncode == status


@pytest.mark.parametrize("language", ["swift", "cxx"])
def test_the_example_that_logs_from_a_breakpoint(lldb, language, request):
    program = request.getfixturevalue(language)
    output = batch(
        lldb,
        program,
        f"command script import {EXAMPLES / 'log_stores.py'}",
        program.break_at("storing"),
        "breakpoint command add --python-function log_stores.log",
        "run",
    )
    logged = re.findall(r"stored handler: \S*/(\S+) with amount = (\d+)", output)
    assert logged == [(program.place("adder"), amount) for amount in ("20", "21", "22")], output
    assert "exited with status = 0" in output


def test_subcommands_and_variables_complete(lldb, cxx):
    expected = {
        "closure sho": "show",
        "closure show tic": "tick",
        "closure memory --json ric": "rich",
        "closure type button.a": "button.action",
    }
    asks = [f"script inside.completions(lldb.debugger, {line!r})" for line in expected]
    # Importing twice must leave the commands working.
    imports = [f"command script import {path}" for path in (PACKAGE, INSIDE)]
    output = batch(
        lldb, cxx, *imports, cxx.break_at("variables"), "run", *asks, "help closure show"
    )
    for line, match in expected.items():
        assert f"{line} -> {match}\n" in output
    assert "--show-all-children" in output


@pytest.mark.parametrize("setting", ["true", "false"])
def test_colour_follows_the_setting_but_never_reaches_data(cxx, setting):
    def coloured(command):
        return (
            "script r = lldb.SBCommandReturnObject(); "
            f"_ = lldb.debugger.GetCommandInterpreter().HandleCommand({command!r}, r); "
            "print('colour:', chr(27) in r.GetOutput())"
        )

    asks = map(coloured, ["closure show tick", "closure show --json tick"])
    summary = "script print('colour:', chr(27) in lldb.frame.FindVariable('tick').summary)"
    stop = [cxx.break_at("variables"), "run", f"settings set use-color {setting}"]
    answers = re.findall(r"colour: (\w+)", batch(LLDB, cxx, *stop, *asks, summary))
    assert answers == [setting.title(), "False", "False"]


def test_a_formatter_that_calls_the_package_does_not_disturb_a_command(cxx):
    add = "type summary add --python-function inside.prying_summary Point"
    commands = [f"command script import {INSIDE}", add, cxx.break_at("variables"), "run"]
    output = batch(LLDB, cxx, *commands, "v origin", "closure show rich", "v rich.inner.amount")
    assert "origin = pried 15" in output
    assert "refused: a formatter that a closure command is waiting for" in output
    assert "numbers: std::vector<int> = [5, 6, 7]" in output
    assert "amount = 1\n" in output


def test_summaries_children_and_calls_work_on_a_core(cxx, tmp_path):
    core = tmp_path / "core"
    batch(LLDB, cxx, cxx.break_at("variables"), "run", f"process save-core --style=full {core}")
    call = "script print('step is', lldb_closure.show(lldb.frame, 'tick')['step'].value)"
    load = f"target create {cxx.executable} --core {core}"
    output = batch(LLDB, cxx, load, "v inner", "v rich.origin.y", call)
    assert f"inner = {cxx.place('adder')} [amount = 1]" in output
    assert "y = 4\n" in output
    assert "step is 15" in output
