"""Generated C++ programs, with lambdas or with blocks."""

from .toolchain import Blocks, Cxx

__all__ = ["Blocks", "Cxx"]
