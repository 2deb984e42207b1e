"""The answers, as immutable objects with the field names of the commands' JSON.

An address is an `int`. A field that does not apply, or is not known, is `None`, or an empty tuple
if it is a list. A name that is a Python keyword has an underscore after it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from .errors import MissingError


def _empty_mapping() -> Mapping[str, Any]:
    return MappingProxyType({})


@dataclass(frozen=True)
class Function:
    """The body that a person wrote, never a thunk."""

    name: str | None = None
    file: str | None = None
    line: int | None = None
    address: int | None = None


@dataclass(frozen=True)
class RefCounts:
    """Numbers of references, without the runtime's own: a fresh object has 1, 0 and 0."""

    strong: int
    unowned: int | None
    weak: int
    side_table: bool
    side_table_address: int | None = None


@dataclass(frozen=True)
class Object:
    """A context, box, class instance, block or control block."""

    address: int
    storage: str
    """`heap`, `stack`, `inline` or `static`."""
    state: str
    """`live`, `deiniting`, `freed` or `immortal`."""
    kind: str | None = None
    size: int | None = None
    metadata: int | None = None
    refcounts: RefCounts | None = None


@dataclass(frozen=True)
class Closure:
    """What a callable value runs and holds."""

    language: str
    """`swift`, `c++` or `block`."""
    function: Function
    entry: int | None = None
    thunks: int = 0
    context: Object | None = None
    captures: tuple[Value, ...] = ()
    candidates: tuple[Function, ...] = ()
    """The functions that it may be, when the linker has folded them into one."""
    generics: Mapping[str, str | None] = field(default_factory=_empty_mapping, hash=False)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Value:
    """A variable, field, element or capture, as it was when it was read."""

    name: str | None = None
    type: str | None = None
    dynamic_type: str | None = None
    address: int | None = None
    summary: str | None = None
    value: bool | int | float | str | None = None
    case: str | None = None
    mode: str | None = None
    """How a capture is held, such as `value`, `strong`, `box`, `reference` or `weak`."""
    object: Object | None = None
    box: Object | None = None
    shared_with: tuple[str, ...] = ()
    count: int | None = None
    """A collection's number of elements, of which `children` may hold fewer."""
    closure: Closure | None = None
    children: tuple[Value, ...] = ()
    link: str | None = None
    """The path at which the same object is shown in full."""
    unavailable: str | None = None
    truncated: bool = False

    def __iter__(self) -> Iterator[Value]:
        """The captures, fields, elements or entries."""
        return iter(self.closure.captures if self.closure else self.children)

    def __contains__(self, key: str | int) -> bool:
        return self._find(key) is not None

    def __getitem__(self, key: str | int) -> Value:
        """A capture or field by name, an element by subscript, or a dictionary's value by key."""
        found = self._find(key)
        if found is None:
            raise MissingError(f"'{self.name}' has no {key!r}: {self._explain_missing()}")
        return found

    def _is_dictionary(self) -> bool:
        # A Swift array of (key:, value:) tuples looks the same from inside, but not by its summary.
        first = self.children[0] if self.count and self.children else None
        return (
            first is not None
            and [part.name for part in first.children] == ["key", "value"]
            and not (first.summary or "").startswith("(key = ")
        )

    def _find(self, key: str | int) -> Value | None:
        if self._is_dictionary():
            for known, value in (entry.children for entry in self.children if entry.children):
                spellings = (known.summary, known.case) if known.value is None else (known.value,)
                if key in spellings and not known.truncated:
                    return value
            return None
        members = tuple(self)
        if isinstance(key, int) and self.count is None:
            return members[key] if 0 <= key < len(members) else None
        name = f"[{key}]" if isinstance(key, int) else key
        # From the end, since a class's own field hides an inherited one.
        return next((member for member in reversed(members) if member.name == name), None)

    def _explain_missing(self) -> str:
        if self.unavailable:
            return self.unavailable
        if self.link:
            return f"its members are shown at {self.link}"
        if self.truncated:
            return "a limit cut it short. Name a longer path, or pass depth= or show_all=True"
        if self.count is not None:
            return f"it is {self.summary}"
        names = ", ".join(str(member.name) for member in self)
        return f"try one of {names}" if names else f"it is {self.summary}"


@dataclass(frozen=True)
class Coverage:
    """What a search of the heap could not read or understand."""

    complete: bool
    gaps: tuple[str, ...] = ()
    bytes: int | None = None
    allocations: int | None = None
    untyped_allocations: int | None = None


@dataclass(frozen=True)
class Group:
    """The live closures of one body."""

    function: Function
    count: int
    bytes: int | None = None
    change: int | None = None
    """In `count`, since this process's previous census."""


@dataclass(frozen=True)
class Edge:
    """One reference: a field or element of a `type`, or a capture of a `function`."""

    from_: int | None = None
    via: str | None = None
    type: str | None = None
    function: Function | None = None
    guess: bool = False
    """A word of untyped memory looks like this reference, and may be stale."""
    omitted: int = 0
    """How many more references of a long chain are left out here."""


@dataclass(frozen=True)
class Fix:
    """The capture to weaken to break a cycle."""

    edge: int
    """An index into the cycle's `edges`."""
    function: Function
    capture: str | None = None
    advice: str | None = None


@dataclass(frozen=True)
class Cycle:
    """All the retain cycles of one shape."""

    count: int
    leaked: bool | None
    edges: tuple[Edge, ...]
    bytes: int | None = None
    fix: Fix | None = None
    ends_with_task: bool = False
    """It runs through a Swift task, and opens by itself if that finishes."""


@dataclass(frozen=True)
class Root:
    """A global, a thread-local variable, a variable on a stack, or a register."""

    kind: str
    name: str | None = None
    place: str | None = None


@dataclass(frozen=True)
class Path:
    """The references that lead from a root to an object."""

    root: Root
    edges: tuple[Edge, ...] = ()
    guess: bool = False


@dataclass(frozen=True)
class Finding:
    """A capture that is already dead."""

    kind: str
    function: Function
    message: str
    capture: str | None = None
    count: int = 1


_Entry = TypeVar("_Entry")


class _Report(Generic[_Entry]):
    """A report is also the sequence of its entries, so an empty one is false."""

    def _entries(self) -> tuple[_Entry, ...]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[_Entry]:
        return iter(self._entries())

    def __len__(self) -> int:
        return len(self._entries())

    def __getitem__(self, index: int) -> _Entry:
        return self._entries()[index]


@dataclass(frozen=True)
class Census(_Report[Group]):
    """The answer of `closure list`."""

    groups: tuple[Group, ...]
    coverage: Coverage

    def _entries(self) -> tuple[Group, ...]:
        return self.groups


@dataclass(frozen=True)
class Cycles(_Report[Cycle]):
    """The answer of `closure cycles`."""

    cycles: tuple[Cycle, ...]
    coverage: Coverage

    def _entries(self) -> tuple[Cycle, ...]:
        return self.cycles


@dataclass(frozen=True)
class Paths(_Report[Path]):
    """The answer of `closure why`."""

    paths: tuple[Path, ...]
    coverage: Coverage
    address: int | None = None
    strong: int | None = None
    """The object's strong count, against which `found` references to it were found."""
    found: int | None = None
    leaked: bool | None = None
    truncated: bool = False
    """There are more paths than were asked for."""

    def _entries(self) -> tuple[Path, ...]:
        return self.paths


@dataclass(frozen=True)
class Findings(_Report[Finding]):
    """The answer of `closure check`."""

    findings: tuple[Finding, ...]
    coverage: Coverage

    def _entries(self) -> tuple[Finding, ...]:
        return self.findings
