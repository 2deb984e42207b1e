"""Runs inside LLDB. Saves a program's memory and registers at each marker, for scene.cpp."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import lldb

# In DWARF's order.
REGISTERS = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"]
REGISTERS += [f"r{number}" for number in range(8, 16)] + ["rip"]


def regions(process: lldb.SBProcess, folder: Path) -> Iterator[dict[str, object]]:
    """Each is saved under a hash of its bytes, so the stops share what has not changed."""
    listed, region = process.GetMemoryRegions(), lldb.SBMemoryRegionInfo()
    for index in range(listed.GetSize()):
        listed.GetMemoryRegionAtIndex(index, region)
        begin, size = region.GetRegionBase(), region.GetRegionEnd() - region.GetRegionBase()
        # The plugin reads code from its file.
        if not region.IsReadable() or region.IsExecutable():
            continue
        if content := process.ReadMemory(begin, size, lldb.SBError()):
            name = hashlib.sha256(content).hexdigest()
            (folder / name).write_bytes(content)
            yield {"begin": begin, "file": name, "writable": region.IsWritable()}


def images(target: lldb.SBTarget) -> Iterator[dict[str, object]]:
    for module in target.module_iter():
        header = module.GetObjectFileHeaderAddress()
        begin = header.GetLoadAddress(target)
        starts = [(part.GetLoadAddress(target), part.size) for part in module.section_iter()]
        end = max(start + size for start, size in starts if start != lldb.LLDB_INVALID_ADDRESS)
        bias = begin - header.GetFileAddress()
        yield {"path": module.file.fullpath, "begin": begin, "end": end, "bias": bias}


def launch(target: lldb.SBTarget) -> lldb.SBProcess:
    """The same memory each time, unless a container forbids turning address randomisation off."""
    for flags in (lldb.eLaunchFlagDisableASLR, 0):
        options, error = lldb.SBLaunchInfo([]), lldb.SBError()
        options.SetLaunchFlags(flags)
        options.SetEnvironmentEntries(["SWIFT_DETERMINISTIC_HASHING=1"], False)
        options.AddSuppressFileAction(1, False, True)
        process = target.Launch(options, error)
        if error.Success():
            return process
    raise RuntimeError(str(error))


def save(debugger: lldb.SBDebugger, source: str, folder: str) -> None:
    debugger.SetAsync(False)
    debugger.HandleCommand("settings set symbols.enable-external-lookup false")
    debugger.HandleCommand("settings set target.preload-symbols false")
    target = debugger.CreateTarget(f"{folder}/program")
    for number, line in enumerate(Path(source).read_text().splitlines(), start=1):
        if "// stop:" in line:
            target.BreakpointCreateByLocation(source, number).SetOneShot(True)
    process = launch(target)
    stops = []
    while process.selected_thread.stop_reason == lldb.eStopReasonBreakpoint:
        frame = process.selected_thread.GetFrameAtIndex(0)
        stops.append(
            {
                "regions": list(regions(process, Path(folder))),
                "images": list(images(target)),
                "registers": [frame.FindRegister(name).unsigned for name in REGISTERS],
                "cfa": frame.GetCFA(),
            }
        )
        process.Continue()
    if stops:
        Path(folder, "stops.json").write_text(json.dumps(stops))
