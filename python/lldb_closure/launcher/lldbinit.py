"""`install` and `uninstall`: one marked block in ~/.lldbinit, and no other byte touched."""

import codecs
import errno
import os
import re
from pathlib import Path

from .errors import LauncherError
from .files import replace_file
from .loading import load_everything

_BEGIN = b"# >>> lldb-closure >>>"
_END = b"# <<< lldb-closure <<<"
_NOTE = b"# Written by `lldb-closure install`, and removed by `lldb-closure uninstall`."
_NEW_FILE = b"# There was no such file before, so `uninstall` deletes it if nothing else is left."


def _path() -> Path:
    return Path.home() / ".lldbinit"


def _read(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return b""
    if b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise LauncherError(f"{path} is UTF-16 or binary, which LLDB cannot read. Save it as UTF-8")
    return content


def _write(path: Path, content: bytes) -> None:
    # Renaming over the file would succeed even though its owner has protected it.
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    replace_file(path, content)


def _newline_of(text: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in text else b"\n"


def _block(newline: bytes, is_new_file: bool) -> bytes:
    notes = [_NOTE, _NEW_FILE] if is_new_file else [_NOTE]
    return newline.join([_BEGIN, *notes, *map(os.fsencode, load_everything()), _END])


def _find_blocks(content: bytes, path: Path) -> list[tuple[int, int]]:
    """Each block's span, from its first marker to its last, without the final line break."""
    markers = list(
        re.finditer(rb"(?m)^(?:\xef\xbb\xbf)?([ \t]*(%b|%b)[ \t]*)\r?$" % (_BEGIN, _END), content)
    )
    begins, ends = markers[::2], markers[1::2]
    stray = [m for m in begins if m[2] != _BEGIN] + [m for m in ends if m[2] != _END]
    if stray or len(begins) != len(ends):
        line = content.count(b"\n", 0, min(m.start() for m in stray or begins[-1:])) + 1
        raise LauncherError(
            f"{path}:{line}: lldb-closure's markers do not pair up, so it is not clear which "
            "lines are its own. Delete them by hand, then try again"
        )
    return [(begin.start(1), end.end(1)) for begin, end in zip(begins, ends, strict=True)]


def _without(content: bytes, blocks: list[tuple[int, int]]) -> bytes:
    """A block takes along the line break after it or, if it has none, the one before it."""
    for start, end in reversed(blocks):
        before, after = content[:start], content[end:]
        if after:
            after = after.removeprefix(b"\r").removeprefix(b"\n")
        else:
            before = before.removesuffix(_newline_of(content[start:end]))
        content = before + after
    return content


def _with_block(content: bytes, path: Path) -> bytes:
    is_new = _NEW_FILE in content or not os.path.lexists(path)
    if blocks := _find_blocks(content, path):
        start, end = blocks[0]
        content = _without(content, blocks[1:])
        return content[:start] + _block(_newline_of(content[start:end]), is_new) + content[end:]
    newline = _newline_of(content)
    # A file that lacks a final line break still does, which is how `uninstall` knows.
    if content and not content.endswith(b"\n"):
        return content + newline + _block(newline, is_new)
    return content + _block(newline, is_new) + newline


def is_installed() -> bool:
    """Raises if the block is damaged, or belongs to another installation."""
    path = _path()
    content = _read(path)
    if not _find_blocks(content, path):
        return False
    if _with_block(content, path) != content:
        raise LauncherError(f"{path} loads another copy. For this one, run: lldb-closure install")
    return True


def _shadowing_files() -> list[Path]:
    """LLDB reads ~/.lldbinit-NAME in place of ~/.lldbinit when its program is called NAME."""
    return sorted(Path.home().glob(".lldbinit-lldb*"))


def install() -> int:
    path = _path()
    old = _read(path)
    if (new := _with_block(old, path)) == old:
        print(f"{path} loads lldb-closure already.")
    else:
        _write(path, new)
        print(f"{path} now loads lldb-closure. Start LLDB, and try `help closure`.")
    for other in _shadowing_files():
        print(f"One LLDB reads {other} instead. Add to it: command source ~/.lldbinit")
    return 0


def uninstall() -> int:
    path = _path()
    old = _read(path)
    if not (blocks := _find_blocks(old, path)):
        print(f"{path} has no block of lldb-closure's.")
        return 0
    if (new := _without(old, blocks)) or _NEW_FILE not in old or path.is_symlink():
        _write(path, new)
    else:
        path.unlink()
    print(f"{path} no longer loads lldb-closure.")
    return 0
