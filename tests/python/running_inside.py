"""Breaks, watches and steps through the SB API, in a plain Python that has imported `lldb`."""

import json
import sys
import time

import lldb
import lldb_closure


class Driver:
    def __init__(self, program: str, is_async: bool) -> None:
        self.debugger = lldb.SBDebugger.Create()
        self.debugger.SetAsync(False)
        self.debugger.HandleCommand("settings set target.disable-aslr false")
        self.target = self.debugger.CreateTarget(program)
        self.target.BreakpointCreateByName("checkpoint")
        self.process = self.target.LaunchSimple(None, None, None)
        self.target.DeleteAllBreakpoints()
        self.debugger.SetAsync(is_async)

    def closure(self, *words: str) -> str:
        return lldb_closure.run(self.process.GetSelectedThread().GetFrameAtIndex(0), *words)

    def wait(self) -> int:
        """The line of the next stop."""
        event = lldb.SBEvent()
        while self.debugger.GetAsync():
            assert self.debugger.GetListener().WaitForEvent(60, event), "no stop was reported"
            if event.GetType() != lldb.SBProcess.eBroadcastBitStateChanged:
                continue
            state = lldb.SBProcess.GetStateFromEvent(event)
            is_restarted = lldb.SBProcess.GetRestartedFromEvent(event)
            if state in (lldb.eStateStopped, lldb.eStateExited) and not is_restarted:
                break
        return int(self.process.GetSelectedThread().GetFrameAtIndex(0).GetLineEntry().GetLine())

    def resume(self) -> int:
        self.process.Continue()
        return self.wait()

    def run_to(self, line: int) -> None:
        self.target.BreakpointCreateByLocation("story.h", line).SetOneShot(True)
        assert self.resume() == line, self.process.GetSelectedThread().GetStopDescription(80)

    def await_no_breakpoints(self) -> None:
        deadline = time.monotonic() + 30
        while self.target.GetNumBreakpoints() > 0:
            assert time.monotonic() < deadline, "a breakpoint was left behind"
            time.sleep(0.01)


def main(program: str, is_async: bool, lines: dict[str, int]) -> None:
    driver = Driver(program, is_async)
    number = int(driver.closure("break", "--instance", "second").split()[1].rstrip(":"))
    for total in (0, 10):
        assert driver.resume() == lines["first line"]
        assert driver.process.GetSelectedThread().GetStopReasonDataAtIndex(0) == number
        assert lldb_closure.show(driver.process, "second")["total"].value == total
    driver.target.BreakpointDelete(number)

    driver.closure("watch", "first.total")
    driver.resume()
    assert lldb_closure.show(driver.process, "first")["total"].value == 3
    driver.target.DeleteAllWatchpoints()

    driver.run_to(lines["call wrapped"])
    driver.closure("step")
    assert driver.wait() == lines["first line"]
    assert driver.target.GetNumBreakpoints() == 0

    driver.run_to(lines["leaving"])
    driver.closure("step")
    driver.wait()
    assert driver.process.GetState() == lldb.eStateExited
    driver.await_no_breakpoints()
    print("every check passed")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2] == "async", json.loads(sys.argv[3]))
