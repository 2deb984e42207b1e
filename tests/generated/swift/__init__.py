"""Generated Swift programs."""

from .toolchain import Swift

__all__ = ["Swift"]
