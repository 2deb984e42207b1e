"""Prints the plugin's times as ratios to things measured beside it."""

import argparse
import sys
from pathlib import Path

from .harness import HERE, BenchError, Harness
from .table import Row, table
from .topics import TOPICS


def main() -> int:
    build = HERE.parent / "build"
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)} (default: all)")
    add("--runs", type=int, default=7, help="fresh LLDB processes for each median (default: 7)")
    add("--stock-lldb", default="lldb-19")
    add("--swift-lldb", help="without one, the comparisons with its `v` are left out")
    add("--plugin", type=Path, default=build / "lib/liblldb_closure.so")
    add("--folder", type=Path, default=build / "bench", help="for the compiled programs")
    options = parser.parse_args()
    if not set(options.topics) <= set(TOPICS):
        parser.error(f"the topics are {', '.join(TOPICS)}")
    if options.runs < 1:
        parser.error("--runs must be positive")

    options.folder.mkdir(parents=True, exist_ok=True)
    paths = options.plugin.resolve(), options.folder.resolve()
    harness = Harness(options.stock_lldb, options.swift_lldb, *paths, options.runs)
    rows: list[Row] = []
    status = 0
    for topic in options.topics or TOPICS:
        print(f"Measuring {topic}", file=sys.stderr)
        try:
            rows += TOPICS[topic](harness)
        except BenchError as error:
            print(f"error: {error}", file=sys.stderr)
            status = 1

    print(f"\n{table(rows)}\n\nEach time is the median of {options.runs} fresh LLDB processes.")
    if not options.swift_lldb:
        print("No Swift LLDB starts here, so the comparisons with its `v` are left out.")
    return status


if __name__ == "__main__":
    sys.exit(main())
