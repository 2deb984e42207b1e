"""The first look at a closure in a large program, whose cost must follow one compile unit."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..harness import Harness, Session, Step, run, stop_in
from ..table import Row

CXX = "clang++-19", "-stdlib=libc++", "-g"
CXX_UNITS, LAMBDAS_PER_UNIT = 200, 100
SWIFT_MODULES, CLOSURES_PER_MODULE = 20, 250


def _cxx(folder: Path, units: int) -> list[str]:
    """Compiles one unit, and renames its function and its types to make the others."""
    cases = "".join(
        f"  case {n}: return [total, step = {n}] {{ return total + step; }};\n"
        for n in range(LAMBDAS_PER_UNIT)
    )
    (folder / "unit.cpp").write_text(
        "#include <functional>\nstd::function<long()> Unit000(int n, long total) {\n"
        f"  switch (n) {{\n{cases}  }}\n  return {{}};\n}}\n"
    )
    run(*CXX, "-c", str(folder / "unit.cpp"), "-o", str(folder / "unit.o"))
    compiled = (folder / "unit.o").read_bytes()
    objects = [folder / f"Unit{unit:03}.o" for unit in range(units)]
    for path in objects:
        path.write_bytes(compiled.replace(b"Unit000", path.stem.encode()))
    maker = objects[units // 2].stem
    (folder / "main.cpp").write_text(
        f"#include <functional>\nstd::function<long()> {maker}(int, long);\n"
        f"int main() {{\n  auto fn = {maker}(50, 7);\n  return fn(); // stop here\n}}\n"
    )
    return [*CXX, "-fuse-ld=lld-19", str(folder / "main.cpp"), *map(str, objects)]


def _swift(folder: Path, units: int) -> list[str]:
    def compile_module(name: str) -> str:
        source, output = folder / f"{name}.swift", str(folder / f"{name}.code.o")
        source.write_text(
            "".join(
                f"public func make{n}(_ total: Int, _ name: String) -> () -> Int {{\n"
                f"  return {{ total + name.count }}\n}}\n"
                for n in range(CLOSURES_PER_MODULE)
            )
        )
        flags = "-g", "-c", "-wmo", "-parse-as-library", "-emit-module", "-module-name", name
        run("swiftc", *flags, str(source), "-o", output)
        return output

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_module, (f"Module{n}" for n in range(units))))
    (folder / "main.swift").write_text(
        f'import Module{units // 2}\nfunc main() {{\n  let fn = make50(7, "seven")\n'
        "  stored.append(fn)\n  _ = fn()  // stop here\n}\n"
        "var stored: [() -> Int] = []\nmain()\n"
    )
    return ["swiftc", "-g", "-I", str(folder), str(folder / "main.swift"), *objects]


def rows(harness: Harness) -> Iterator[Row]:
    programs = [("20,000 lambdas", _cxx, CXX_UNITS, "main.cpp", "stock")]
    if harness.swift_lldb:
        programs.append(("5,000 Swift closures", _swift, SWIFT_MODULES, "main.swift", "Swift"))
    for what, generate, units, source, host in programs:
        program = harness.folder / f"size{generate.__name__}" / "program"
        if not program.exists():
            program.parent.mkdir(exist_ok=True)
            run(*generate(program.parent, units), "-o", str(program))
        stop, lldb = stop_in(program, source), harness.hosts[host]
        time = harness.measure(
            Session(lldb, [harness.load, *stop, Step("closure show fn", "show", "total")]),
            Session(lldb, [*stop, Step("v fn", "v", "fn")]),
            Session(lldb, [harness.load, *stop, Step("closure list", "list", "count")]),
        )
        yield Row(f"first show, {what}", host, time["show"], "first v", time["v"], max_ratio=0.5)
        yield Row(f"first list, {what}", host, time["list"], "first v", time["v"])
