"""The ways in which a closure can come to hold a variable."""

from collections.abc import Callable
from dataclasses import dataclass

from ..source import Source
from .scalars import Type
from .types import Types

BY_VALUE = "value strong"
"""An Optional of a class, or a struct around one, may fairly be called either."""

UNRETAINED = {
    ("weak", "weak"): 3,
    ("unowned", "unowned"): 2,
    ("unowned(unsafe)", "unowned-unsafe"): 1,
}
"""The weight of each keyword of a capture list, with its mode."""


@dataclass(frozen=True)
class Capture:
    name: str
    modes: str
    setup: tuple[str, ...] = ()
    """The statements before the closure."""
    entry: str | None = None
    """Its entry in the capture list."""
    mutation: str | None = None
    """A statement for the body that never runs, but forces the variable into a box."""
    argument: str | None = None
    """For a parameter of generic type, what the enclosing function is called with."""


def _opaque(of: Type) -> str:
    return f"opaque({of.typed_value()})"


def _held(of: Type) -> str:
    return "strong" if of.is_reference else BY_VALUE


class Captures:
    def __init__(self, source: Source, types: Types, depth: int) -> None:
        self._source = source
        self._types = types
        self._depth = depth

    def some(self, has_list: bool, generic: bool) -> list[Capture]:
        makers: dict[Callable[[str], list[Capture]], int] = {
            self._constant: 8,
            self._boxed: 5,
            self._promoted: 2,
            self._late: 1,
            self._aliased: 1,
            self._weak_variable: 1,
            self._renamed: 2 * has_list,
            self._unretained: 4 * has_list,
            self._generic: 12 * generic,
        }
        count = self._source.pick({0: 1, 1: 8, 2: 8, 3: 6, 4: 3, 6: 1})
        return [
            capture
            for _ in range(count)
            for capture in self._source.pick(makers)(self._source.name())
        ]

    def _constant(self, name: str) -> list[Capture]:
        of = self._types.any(self._depth)
        return [Capture(name, _held(of), (f"let {name} = {_opaque(of)}",))]

    def _boxed(self, name: str) -> list[Capture]:
        setup = f"var {name} = {_opaque(self._types.any(self._depth))}"
        return [Capture(name, "box", (setup,), mutation=f"{name} = opaque({name})")]

    def _promoted(self, name: str) -> list[Capture]:
        of = self._types.any(self._depth)
        setup = f"var {name} = {_opaque(of)}", f"if never() {{ {name} = opaque({name}) }}"
        return [Capture(name, f"{_held(of)} box", setup)]

    def _late(self, name: str) -> list[Capture]:
        of = self._types.any(self._depth)
        choice = f"if never() {{ {name} = {_opaque(of)} }} else {{ {name} = {_opaque(of)} }}"
        return [Capture(name, f"{_held(of)} box", (f"let {name}: {of.name}", choice))]

    def _aliased(self, name: str) -> list[Capture]:
        alias, of = self._source.name(), self._types.reference(self._depth - 1)
        return [
            Capture(name, "strong", (f"let {name} = {_opaque(of)}",)),
            Capture(alias, "strong", (f"let {alias} = opaque({name})",)),
        ]

    def _renamed(self, name: str) -> list[Capture]:
        outer, of = self._source.name(), self._types.any(self._depth)
        return [Capture(name, _held(of), (f"let {outer} = {_opaque(of)}",), f"{name} = {outer}")]

    def _target(self, may_die: bool) -> str:
        target = _opaque(self._types.reference(self._depth - 1))
        return target if may_die and self._source.chance(0.25) else f"keep({target})"

    def _weak_variable(self, name: str) -> list[Capture]:
        return [Capture(name, "weak", (f"weak var {name} = {self._target(may_die=True)}",))]

    def _unretained(self, name: str) -> list[Capture]:
        keyword, mode = self._source.pick(UNRETAINED)
        outer = self._source.name() if self._source.chance(0.3) else name
        setup = f"let {outer} = {self._target(may_die=mode == 'weak')}"
        entry = f"{keyword} {name}" + (f" = {outer}" if outer != name else "")
        return [Capture(name, mode, (setup,), entry)]

    def _generic(self, name: str) -> list[Capture]:
        argument = _opaque(self._types.any(self._depth))
        if self._source.chance(0.7):
            return [Capture(name, BY_VALUE, argument=argument)]
        mutation = f"{name} = opaque({name})"
        return [Capture(name, "box", (f"var {name} = {name}",), None, mutation, argument)]
