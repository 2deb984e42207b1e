"""The `lldb-closure` command. It runs in any Python, and never imports `lldb`."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from .debuggers import before_target, choose
from .doctor import diagnose
from .errors import LauncherError
from .lldbinit import install, uninstall
from .loading import load_everything
from .report import print_report

_SUBCOMMANDS = {
    "install": (install, "make every LLDB load lldb-closure, through ~/.lldbinit"),
    "uninstall": (uninstall, "undo install"),
    "doctor": (diagnose, "say what works on this machine, and how to mend what does not"),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lldb-closure",
        usage="%(prog)s [LLDB ARGUMENTS]\n       %(prog)s SUBCOMMAND",
        description="Starts LLDB with the `closure` commands and formatters loaded. It prefers "
        "the Swift toolchain's LLDB; the environment variable LLDB names another.",
        epilog="For LLDB's own options, see `lldb --help`.",
    )
    subcommands = parser.add_subparsers(
        title="subcommands", dest="subcommand", metavar="", prog="lldb-closure"
    )
    for name, (_, summary) in _SUBCOMMANDS.items():
        subcommands.add_parser(name, help=summary, description=summary)
    summary = "print the live closures, cycles and dead captures of a process or a core"
    options = subcommands.add_parser(
        "report",
        help=summary,
        description=summary,
        epilog="Exits with 0 when clean, 1 for a leaked cycle or a dead capture, and 2 when it "
        "could not look at everything.",
    )
    options.add_argument("-j", "--json", action="store_true", help="print one line of JSON")
    subject = options.add_mutually_exclusive_group(required=True)
    subject.add_argument("-p", "--pid", type=int, help="attach, and leave the process running")
    subject.add_argument(
        "-c", "--core", nargs=2, type=Path, metavar=("FILE", "PROGRAM"), help="read a core file"
    )
    return parser


def _become_lldb(arguments: list[str]) -> NoReturn:
    commands = load_everything()
    lldb = choose()
    if lldb.program != lldb.path:
        # The borrowed Python is for LLDB, and would break any other that the debuggee starts.
        commands.append("settings append target.unset-env-vars PYTHONHOME")
    # Python ignores these two, and LLDB would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(lldb.program, [str(lldb.program), *before_target(commands), *arguments])


def main() -> int:
    arguments = sys.argv[1:]
    try:
        if not arguments or arguments[0] not in (*_SUBCOMMANDS, "report", "-h", "--help"):
            _become_lldb(arguments)
        options = _parser().parse_args(arguments)
        if options.subcommand == "report":
            return print_report(options.pid, options.core, options.json)
        return _SUBCOMMANDS[options.subcommand][0]()
    except (LauncherError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("error: interrupted", file=sys.stderr)
    return 2
