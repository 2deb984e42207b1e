"""Starting an LLDB that is linked to a Python which this system does not have.

A Swift toolchain's LLDB needs the libpython of the distribution that it was built on. pyenv,
conda and uv can each lend one.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .files import replace_file


@dataclass(frozen=True)
class MissingPython:
    library: str
    version: str

    @staticmethod
    def named_in(complaint: str) -> "MissingPython | None":
        """Reads what the dynamic loader printed."""
        found = re.search(r"(libpython(\d+\.\d+)\w*\.so[.\d]*): ", complaint)
        return MissingPython(found[1], found[2]) if found else None

    def lenders(self, folder: Path) -> Iterator[Path]:
        """The prefixes of the installed Pythons that have the library."""
        for prefix in _prefixes(self.version, folder):
            if prefix.is_absolute() and os.access(prefix / "lib" / self.library, os.R_OK):
                yield prefix

    def write_wrapper(self, lldb: Path, prefix: Path, folder: Path) -> Path:
        """A script in `folder` that runs `lldb` with the Python at `prefix`."""
        # The prefix's whole lib folder would also replace libraries such as libstdc++, in LLDB and
        # in the programs that it launches, so the one library gets a folder of its own.
        libraries = folder / "lib"
        libraries.mkdir(parents=True, exist_ok=True)
        link = libraries / f"link.{os.getpid()}"
        link.unlink(missing_ok=True)
        link.symlink_to(prefix / "lib" / self.library)
        link.replace(libraries / self.library)
        script = (
            "#!/bin/sh\n"
            f"export LD_LIBRARY_PATH={shlex.quote(str(libraries))}"
            '"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"\n'
            f"export PYTHONHOME={shlex.quote(str(prefix))}\n"
            f'exec {shlex.quote(str(lldb))} "$@"\n'
        )
        wrapper = folder / "lldb"
        replace_file(wrapper, os.fsencode(script), new_mode=0o755)
        return wrapper


def _prefixes(version: str, folder: Path) -> Iterator[Path]:
    home = Path.home()
    yield from Path(os.environ.get("PYENV_ROOT", home / ".pyenv")).glob("versions/*")
    if python := shutil.which(f"python{version}"):
        yield Path(python).resolve().parent.parent
    condas = [home / n for n in ("micromamba", ".conda", "miniconda3", "miniforge3", "anaconda3")]
    condas += [Path(os.environ.get(name, "")) for name in ("CONDA_PREFIX", "MAMBA_ROOT_PREFIX")]
    for conda in (*condas, Path("/opt/conda")):
        yield conda
        yield from conda.glob("envs/*")
    yield from home.glob(".local/share/uv/python/*")
    yield from folder.glob("python*")
