"""What a generator of programs gives the runner, whatever the language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

CHECKPOINT = "checkpoint"
"""The function that a program calls once all of its closures are in place."""


@dataclass(frozen=True)
class Truth:
    """One value, as the program itself reports it."""

    name: str | None
    """None where the source gives it no name, as for an unlabelled element of a tuple."""
    types: tuple[str, ...]
    """The right spellings of the static type. Empty for a dictionary's entry, which has none."""
    dynamic_type: str | None = None
    value: bool | int | float | str | None = None
    nil_depth: int | None = None
    """For an empty value, how many non-empty Optionals are around it."""
    case: str | None = None
    children: tuple[Truth, ...] = ()
    ordered: bool = True
    identity: str | None = None
    """Equal for two references to one object."""
    line: int | None = None
    """Set for a closure: the line on which its body begins."""
    captures: tuple[Truth, ...] = ()
    """In slot order."""
    modes: tuple[str, ...] = ()
    """For a capture, the modes that the compiler may choose from."""


@dataclass(frozen=True)
class Dialect:
    """The freedom that an answer has in its wording."""

    canonical: Callable[[str], str] = str
    """Gives every right spelling of one type the same text."""
    empties: tuple[str, ...] = ("nil",)
    """The summaries of an empty value."""


class Language(Protocol):
    """A generator and its compiler."""

    @property
    def dialect(self) -> Dialect: ...

    @property
    def suffix(self) -> str:
        """Of source files, with the dot."""

    @property
    def builds(self) -> Mapping[str, tuple[str, ...]]:
        """The compiler's flags for each kind of build."""

    def generate(self, seed: int, closures: int) -> str:
        """Returns the source of a program. The same arguments give the same source."""

    def compile(self, source: Path, build: str, program: Path) -> None: ...

    def read_truths(self, output: str) -> list[Truth]:
        """Parses a program's output. Each name is the path that `closure show` takes."""
