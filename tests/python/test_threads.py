"""Two debuggers in one process, each on a thread of its own."""

from .programs import plain_python

SCRIPT = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import lldb, lldb_closure

together = threading.Barrier(2, timeout=60)
# LLDB crashes, with or without the plugin, if two threads make targets or launch at once.
launching = threading.Lock()

def look(debugger, executable, source, line, total):
    lldb_closure.load(debugger)
    together.wait()
    with launching:
        debugger.SetAsync(False)
        debugger.HandleCommand("settings set target.disable-aslr false")
        debugger.HandleCommand("settings set target.preload-symbols false")
        target = debugger.CreateTarget(executable)
        target.BreakpointCreateByLocation(source, int(line))
        process = target.Launch(target.GetLaunchInfo(), lldb.SBError())
        frame = process.GetSelectedThread().frames[0]
    together.wait()
    address = lldb_closure.show(frame, "tick.total").address
    process.WriteMemory(address, bytes([total]), lldb.SBError())
    totals, counts = set(), set()
    for _ in range(10):
        totals |= {lldb_closure.show(frame, "tick")["total"].value for _ in range(20)}
        counts.add(sum(group.count for group in lldb_closure.census(process).groups))
    return totals, len(counts), min(counts) > 0

debuggers = {total: lldb.SBDebugger.Create() for total in (71, 72)}
with ThreadPoolExecutor(2) as pool:
    for answer in [pool.submit(look, debuggers[n], *sys.argv[1:], n) for n in debuggers]:
        print(*answer.result())
for debugger in debuggers.values():
    lldb.SBDebugger.Destroy(debugger)
"""


def test_each_debugger_has_its_own_answers(swift, cxx):
    for program in (swift, cxx):
        place = program.source.name, str(program.line("variables"))
        result = plain_python("-X", "faulthandler", "-c", SCRIPT, program.executable, *place)
        assert result.stdout == "{71} 1 True\n{72} 1 True\n", result.stderr
        assert result.returncode == 0
