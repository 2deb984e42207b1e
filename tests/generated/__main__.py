"""Compares the plugin with generated programs. Exits 1 if it is wrong, 2 if it was not asked."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path

from .cxx import Blocks, Cxx
from .debugger import ROOT, Debugger
from .language import Language
from .process import ToolError
from .runner import CLOSURES_PER_SEED, Runner
from .swift import Swift
from .tally import table

LANGUAGES: dict[str, Callable[[Path], Language]] = {"swift": Swift, "c++": Cxx, "blocks": Blocks}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.generated", description=__doc__)
    add = parser.add_argument
    add("--language", choices=LANGUAGES, default="swift")
    add("--closures", type=int, default=200, help=f"for each build; a seed has {CLOSURES_PER_SEED}")
    add("--first-seed", type=int, default=1)
    add("--build", action="append", help="such as Onone or gcc-O2; may be repeated (default: all)")
    add("--jobs", type=int, default=os.cpu_count())
    add("--lldb", default=Debugger.lldb)
    add("--plugin", type=Path, default=Debugger.plugin)
    add("--keep", type=Path, default=ROOT / "build/generated", help="the folder for the programs")
    options = parser.parse_args()
    if options.closures < 1 or options.jobs < 1 or options.first_seed < 0:
        parser.error("--closures and --jobs must be positive, and --first-seed not negative")
    if not options.plugin.is_file():
        parser.error(f"there is no {options.plugin}. Run scripts/build first")

    folder = options.keep / options.language
    first = options.first_seed
    seeds = range(first, first + math.ceil(options.closures / CLOSURES_PER_SEED))
    try:
        language = LANGUAGES[options.language](folder)
        builds = options.build or list(language.builds)
        if not set(builds) <= set(language.builds):
            parser.error(f"--build must be one of {', '.join(language.builds)}")
        runner = Runner(language, Debugger(options.lldb, options.plugin.resolve()), folder)
        tallies = {build: runner.tally(seeds, build, options.jobs) for build in builds}
    except ToolError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    for tally in tallies.values():
        for line in tally.details():
            print(line)
    print(f"\nSeeds {seeds[0]} to {seeds[-1]}. Values are counted by capture, the rest by closure.")
    print(table(tallies))
    return int(any(tally.wrong for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
