"""C++ and blocks as the runner sees them."""

from collections.abc import Mapping
from pathlib import Path
from threading import Lock

from ..language import Dialect, Truth
from ..process import output_of
from ..report import read_report
from . import blocks, lambdas
from .program import generate
from .type_names import canonical

HERE = Path(__file__).parent
LLVM = Path("/usr/lib/llvm-19")
FLAGS = ("-std=c++23", "-g", "-w", "-DBOOST_NO_CXX98_FUNCTION_BASE", f"-idirafter{LLVM}/include")
GCC = {"gcc": ("g++",)}
CLANG = {"clang": ("clang++-19",), "libc++": ("clang++-19", "-stdlib=libc++")}


def _builds(compilers: Mapping[str, tuple[str, ...]], *flags: str) -> dict[str, tuple[str, ...]]:
    return {
        f"{name}-{level}": (*compiler, f"-{level}", *flags)
        for name, compiler in compilers.items()
        for level in ("O0", "O2")
    }


class Cxx:
    suffix = ".cpp"
    dialect = Dialect(canonical, empties=("nullopt", "std::nullopt", "nullptr", "nil"))
    builds: Mapping[str, tuple[str, ...]] = _builds(GCC | CLANG)
    libraries: tuple[str, ...] = (str(LLVM / "lib/libLLVMSupport.a"),)

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._prepared: set[str] = set()
        self._lock = Lock()

    def generate(self, seed: int, closures: int) -> str:
        return generate(seed, closures, lambdas.family)

    def compile(self, source: Path, build: str, program: Path) -> None:
        header = self._folder / build / "support.h"
        support = header.with_suffix(".o")
        compiler = (*self.builds[build], *FLAGS)
        with self._lock:
            if build not in self._prepared:
                _precompile(compiler, header, support)
                self._prepared.add(build)
        output_of(*compiler, "-include", header, source, support, *self.libraries, "-o", program)

    def read_truths(self, output: str) -> list[Truth]:
        return read_report(output)


class Blocks(Cxx):
    builds = _builds(CLANG, "-fblocks")
    libraries = (*Cxx.libraries, "-lBlocksRuntime")

    def generate(self, seed: int, closures: int) -> str:
        return generate(seed, closures, blocks.family)


def _precompile(compiler: tuple[str, ...], header: Path, support: Path) -> None:
    """Given `-include header`, both compilers look for a precompiled one beside it."""
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text(f'#include "{HERE / "support.h"}"\n', "utf-8")
    output_of(*compiler, "-x", "c++-header", header, "-o", f"{header}.gch")
    output_of(*compiler, "-include", header, "-c", HERE / "support.cpp", "-o", support)
