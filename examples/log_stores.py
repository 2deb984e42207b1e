"""Logs each closure that passes a breakpoint, and lets the program go on.

(lldb) command script import log_stores.py
(lldb) breakpoint set --name store
(lldb) breakpoint command add --python-function log_stores.log
"""

import lldb
import lldb_closure


def log(frame: lldb.SBFrame, _location: lldb.SBBreakpointLocation, _session: object) -> bool:
    for value in lldb_closure.closures(frame):
        if value.closure:
            body = value.closure.function
            captures = ", ".join(f"{capture.name} = {capture.summary}" for capture in value)
            print(f"stored {value.name}: {body.file}:{body.line} with {captures or 'no captures'}")
    return False
