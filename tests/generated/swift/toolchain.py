"""Swift as the runner sees it."""

from collections.abc import Mapping
from pathlib import Path

from ..language import Dialect, Truth
from ..process import output_of
from .program import generate
from .report import read_truths

SWIFTC = ("swiftc", "-swift-version", "5", "-parse-as-library", "-suppress-warnings")


class Swift:
    suffix = ".swift"
    dialect = Dialect()
    builds: Mapping[str, tuple[str, ...]] = {
        "Onone": ("-Onone",),
        "O": ("-O",),
        "Osize": ("-Osize",),
        "wmo": ("-O", "-whole-module-optimization"),
    }

    def __init__(self, folder: Path) -> None:
        """Compiles the module that every program imports into `folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        self._support = folder / "Support.o"
        source = Path(__file__).with_name("Support.swift")
        module = ("-module-name", "Support", "-emit-module-path", folder / "Support.swiftmodule")
        output_of(*SWIFTC, "-wmo", "-c", *module, source, "-o", self._support)

    def generate(self, seed: int, closures: int) -> str:
        return generate(seed, closures)

    def compile(self, source: Path, build: str, program: Path) -> None:
        support = ("-I", self._support.parent, self._support)
        output_of(*SWIFTC, "-g", *self.builds[build], *support, source, "-o", program)

    def read_truths(self, output: str) -> list[Truth]:
        return read_truths(output)
