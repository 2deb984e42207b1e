"""The body of scripts/find-lldb, on the launcher's own search."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from lldb_closure.launcher import debuggers
from lldb_closure.launcher.errors import LauncherError


def stock() -> debuggers.Lldb:
    """LLDB 19 for preference, since that is the one which the scripts install."""
    swift = debuggers.swift_lldbs()
    others = [path for path in debuggers.all_lldbs() if path not in swift]
    return debuggers.first_that_starts([*debuggers.programs(["lldb-19"]), *others])


def install_python(lldb: Path, folder: Path) -> None:
    try:
        debuggers.start(lldb, folder)
    except debuggers.DoesNotStartError as error:
        if (python := error.missing_python) and shutil.which("micromamba"):
            prefix = folder / f"python{python.version}"
            print(f"Installing Python {python.version} into {prefix}, for {lldb}.", file=sys.stderr)
            create = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge"]
            subprocess.run([*create, f"python={python.version}"], stdout=sys.stderr, check=False)


def swift(folder: Path, may_install: bool) -> debuggers.Lldb:
    if not (paths := debuggers.swift_lldbs()):
        raise LauncherError("there is no Swift toolchain with an LLDB on PATH")
    if may_install:
        install_python(paths[0], folder)
    return debuggers.first_that_starts(paths, folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/find-lldb")
    parser.add_argument("kind", choices=["stock", "swift"])
    parser.add_argument("--install-python", action="store_true")
    folder, options = Path(sys.argv[1]), parser.parse_args(sys.argv[2:])
    try:
        lldb = stock() if options.kind == "stock" else swift(folder, options.install_python)
    except LauncherError as error:
        sys.exit(f"error: {error}")
    print(lldb.program)


if __name__ == "__main__":
    main()
