import shutil
import sys
from pathlib import Path

import pytest

from .user import BUILD, LAUNCHER, LLDB, User

ALIAS = b"command alias hello version"
FILES = {
    "plain": ALIAS + b"\n",
    "empty": b"",
    "no final newline": ALIAS,
    "CRLF": b"# mine\r\n" + ALIAS + b"\r\n",
    "CRLF and no final newline": b"# mine\r\n" + ALIAS,
    "a final CR": ALIAS + b"\r",
    "blank lines": ALIAS + b"\n\n\n",
    "Latin-1": b"# caf\xe9\n" + ALIAS + b"\n",
}
IS_IMPORTED = ["-o", "script print('imported', lldb_closure.__name__)"]


def copy_of_package(folder: Path) -> Path:
    shutil.copytree(BUILD / "python/lldb_closure", folder / "lldb_closure")
    return folder


@pytest.mark.parametrize("original", FILES.values(), ids=FILES)
def test_the_rest_of_the_file_works_and_stays_byte_for_byte(user: User, original: bytes) -> None:
    user.lldbinit.write_bytes(original)
    user.output(LAUNCHER, "install")
    installed = user.lldbinit.read_bytes()
    assert installed.startswith(original)
    user.output(LAUNCHER, "install")
    assert user.lldbinit.read_bytes() == installed
    output = user.output(LLDB, "-b", *(["-o", "hello"] if original else []), *IS_IMPORTED)
    assert "imported lldb_closure" in output
    for _ in range(2):
        user.output(LAUNCHER, "uninstall")
        assert user.lldbinit.read_bytes() == original


def test_uninstall_leaves_no_file_where_there_was_none(user: User) -> None:
    user.output(LAUNCHER, "install")
    user.output(LAUNCHER, "uninstall")
    assert list(user.home.iterdir()) == []


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_another_copy_takes_the_place_of_the_block(user: User, ending: bytes) -> None:
    user.lldbinit.write_bytes(b"# before" + ending)
    user.output(LAUNCHER, "install")
    user.lldbinit.write_bytes(user.lldbinit.read_bytes().rstrip() + b"\n# after\n")
    folder = copy_of_package(user.home / "other")
    user.output(sys.executable, "-m", "lldb_closure", "install", PYTHONPATH=folder)
    text = user.lldbinit.read_text()
    assert str(folder) in text
    assert str(BUILD) not in text
    assert text.endswith("# after\n")
    assert "loads another copy" in user.run(LAUNCHER, "doctor").stdout
    user.output(LAUNCHER, "uninstall")
    assert user.lldbinit.read_text() == "# before\n# after\n"


def test_a_link_stays_a_link_and_the_mode_is_kept(user: User) -> None:
    real = user.home / "dotfiles-lldbinit"
    real.write_bytes(ALIAS)
    real.chmod(0o600)
    user.lldbinit.symlink_to(real.name)
    user.output(LAUNCHER, "install")
    assert b"plugin load" in real.read_bytes()
    user.output(LAUNCHER, "uninstall")
    assert user.lldbinit.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (ALIAS, 0o600)


def test_a_write_that_stops_half_way_changes_nothing(user: User) -> None:
    original = b"# a long file\n" * 1000
    user.lldbinit.write_bytes(original)
    result = user.run("prlimit", "--fsize=4096", sys.executable, "-B", LAUNCHER, "install")
    assert result.returncode == 2
    assert "too large" in result.stderr
    assert user.lldbinit.read_bytes() == original
    assert list(user.home.iterdir()) == [user.lldbinit]


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_block_that_lost_its_end_is_left_alone(user: User, command: str) -> None:
    user.lldbinit.write_bytes(b"# mine\n")
    user.output(LAUNCHER, "install")
    damaged = b"".join(user.lldbinit.read_bytes().splitlines(keepends=True)[:-1]) + ALIAS
    user.lldbinit.write_bytes(damaged)
    result = user.run(LAUNCHER, command)
    assert result.returncode == 2
    assert ".lldbinit:2:" in result.stderr
    assert user.lldbinit.read_bytes() == damaged


def test_utf16_is_refused(user: User) -> None:
    user.lldbinit.write_text("# mine\n", "utf-16")
    assert "Save it as UTF-8" in user.run(LAUNCHER, "install").stderr
    assert user.lldbinit.read_text("utf-16") == "# mine\n"


def test_a_path_with_spaces_and_quotes(user: User) -> None:
    folder = copy_of_package(user.home / """it's a "naïve" \\ $folder""")
    user.output(sys.executable, "-m", "lldb_closure", "install", PYTHONPATH=folder)
    output = user.output(LLDB, "-b", "-o", "help closure show", *IS_IMPORTED)
    assert "imported lldb_closure" in output


def test_a_path_that_lldb_would_evaluate_is_refused(user: User) -> None:
    folder = copy_of_package(user.home / "`1+1`")
    result = user.run(sys.executable, "-m", "lldb_closure", "install", PYTHONPATH=folder)
    assert "backtick" in result.stderr
    assert not user.lldbinit.exists()
