import shlex
import sys
from pathlib import Path

import pytest

from .user import LAUNCHER, LLDB, User, line_of, run_to_serving, write_script

LOADER_ERROR = "lldb: error while loading shared libraries: {}: cannot open shared object file"


def fake_lldb(path: Path, check: str = "") -> Path:
    """Prints its name and its arguments."""
    return write_script(path, f'{check}\necho "lldb version 99"; printf "<%s>" "$0" "$@"')


def fake_toolchain(folder: Path, check: str = "") -> Path:
    info = f'{{"paths": {{"runtimeResourcePath": "{folder}/toolchain/lib/swift"}}}}'
    write_script(folder / "bin/swiftc", f"echo {shlex.quote(info)}")
    return fake_lldb(folder / "toolchain/bin/lldb", check)


def launch(user: User, *arguments: str) -> str:
    return user.output(sys.executable, LAUNCHER, *arguments, LLDB="", PATH=user.home / "bin")


def test_a_live_closure_is_shown(user: User, server: Path) -> None:
    output = user.output(LAUNCHER, "-b", *run_to_serving(), "-o", "closure show handler", server)
    assert f"server.swift:{line_of('handler')}" in output
    assert "port: Int = 8080" in output


def test_arguments_and_the_exit_status_pass_through(user: User) -> None:
    fake_lldb(user.home / "bin/lldb")
    assert launch(user, "-b", "--", "a b", "install", "").endswith("<-b><--><a b><install><>")
    assert user.run(LAUNCHER, "-b", "-o", "no-such-command").returncode == 1


def test_the_order_of_preference(user: User) -> None:
    best_first = [fake_toolchain(user.home)]
    best_first += [fake_lldb(user.home / "bin" / name) for name in ("lldb", "lldb-19", "lldb-9")]
    for lldb in best_first:
        assert f"<{lldb}>" in launch(user)
        write_script(lldb, "exit 1")


def test_a_missing_libpython_is_borrowed(user: User) -> None:
    library = "libpython3.99.so.1.0"
    complain = f"echo '{LOADER_ERROR.format(library)}' >&2; exit 127"
    lldb = fake_toolchain(
        user.home, f'[ -e "${{LD_LIBRARY_PATH%%:*}}/{library}" ] || {{ {complain}; }}'
    )
    assert "Install Python 3.99" in user.run(LAUNCHER, LLDB=lldb).stderr

    lender = user.home / "miniconda3/envs/old/lib"
    lender.mkdir(parents=True)
    (lender / library).touch()
    output = launch(user)
    assert f"<{lldb}>" in output
    assert "unset-env-vars PYTHONHOME" in output


def test_a_chosen_lldb_is_never_replaced_by_another(user: User) -> None:
    result = user.run(LAUNCHER, LLDB="no-such-lldb")
    assert result.returncode == 2
    assert "LLDB is set to 'no-such-lldb'" in result.stderr


def python_off(user: User) -> Path:
    return write_script(user.home / "lldb", f'exec {LLDB} --script-language none "$@"')


def module_missing(user: User) -> Path:
    """Like the LLDBs that are shipped without their `lldb` module."""
    (user.home / "sitecustomize.py").write_text("import sys; sys.modules['lldb'] = None")
    return write_script(user.home / "lldb", f'PYTHONPATH={user.home} exec {LLDB} "$@"')


@pytest.mark.parametrize("make_lldb", [python_off, module_missing])
def test_without_python_there_are_commands_and_no_new_errors(user: User, make_lldb) -> None:
    lldb = make_lldb(user)
    own_complaints = user.run(lldb, "-b", "-o", "version").stderr
    user.output(LAUNCHER, "install")
    for program in (lldb, LAUNCHER):
        result = user.run(program, "-b", "-o", "closure setup", LLDB=lldb)
        assert (result.returncode, result.stderr) == (0, own_complaints)
        assert "Python: none" in result.stdout


def test_doctor_on_a_machine_that_works(user: User) -> None:
    output = user.run(LAUNCHER, "doctor").stdout
    for fact in (
        "The plugin loads",
        "Python: works",
        "libswiftDemangle.so",
        "lldb-closure install",
    ):
        assert fact in output


def test_doctor_gives_remedies(user: User) -> None:
    result = user.run(LAUNCHER, "doctor", LLDB_CLOSURE_SWIFT=user.home)
    assert "Set it to the folder of a Swift toolchain" in result.stdout

    broken = write_script(user.home / "server", "exit 1")
    result = user.run(LAUNCHER, "doctor", LLDB_DEBUGSERVER_PATH=broken)
    assert result.returncode == 1
    assert "A process cannot be debugged" in result.stdout

    result = user.run(LAUNCHER, "doctor", LLDB=broken)
    assert result.returncode == 1
    assert "apt-get install lldb-19" in result.stdout
