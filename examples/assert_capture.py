"""Runs a program to a line, and checks the value of a capture. Exits with 1 if it differs.

PYTHONPATH=$(lldb -P) python3 assert_capture.py ./app Clock.swift:30 tick total 25
"""

import sys

import lldb
import lldb_closure


def main(program: str, place: str, closure: str, capture: str, expected: str) -> int:
    debugger = lldb.SBDebugger.Create()
    debugger.SetAsync(False)
    # Containers often forbid turning address randomisation off.
    debugger.HandleCommand("settings set target.disable-aslr false")
    try:
        target = debugger.CreateTarget(program)
        file, line = place.rsplit(":", 1)
        target.BreakpointCreateByLocation(file, int(line))
        failure = lldb.SBError()
        process = target.Launch(target.GetLaunchInfo(), failure)
        if process.GetState() != lldb.eStateStopped:
            cause = failure.GetCString() or "it ran to its end"
            print(f"error: {program} did not stop at {place}: {cause}", file=sys.stderr)
            return 2
        value = lldb_closure.show(process, closure)[capture]
    except lldb_closure.ClosureError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        lldb.SBDebugger.Destroy(debugger)
    print(f"{closure}.{capture} = {value.summary}")
    return 0 if value.summary == expected else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 6 else __doc__)
