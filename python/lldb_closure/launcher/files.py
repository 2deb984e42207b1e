"""Writing a file so that no reader, and no crash, sees half of it."""

import contextlib
import os
import tempfile
from pathlib import Path


def replace_file(path: Path, content: bytes, new_mode: int = 0o644) -> None:
    """Keeps the mode and owner of a file that exists, and any symbolic link to it."""
    path = Path(os.path.realpath(path))
    old = path.stat() if path.exists() else None
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if old:
                with contextlib.suppress(PermissionError):
                    os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, old.st_mode if old else new_mode)
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
