"""One function of a program while its closures are being written."""

from dataclasses import dataclass, field

from ..source import Source
from .types import Type, Types


@dataclass(frozen=True)
class Signature:
    result: str
    parameters: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.result}({', '.join(self.parameters)})"

    @property
    def returning(self) -> str:
        return "" if self.result == "void" else f"return {self.result}(0);"

    def call(self, callee: str) -> str:
        return f"{callee}({', '.join(f'{type_}(1)' for type_ in self.parameters)});"


SIGNATURES = (
    Signature("int", ("int",)),
    Signature("void", ()),
    Signature("double", ("long", "float")),
)


@dataclass(frozen=True)
class Stored:
    """A closure that the debugger is asked about."""

    path: str
    type: str
    """A C++ expression for the name of its type."""
    signature: Signature


@dataclass
class Scope:
    source: Source
    types: Types
    owner: str | None
    """The class, if the function is a method."""
    lines: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """Run once the closures are made, so that a copy differs from its variable."""

    def variable(self, type_: Type, qualifier: str = "") -> str:
        name = self.source.name()
        self.lines.append(f"{qualifier}{type_.name} {name} = {type_.value()};")
        # A value of a class costs more to compile, and is read from the same place.
        if not type_.name.startswith(("std::", "Record")):
            self.changes.append(f"{name} = {type_.value()};")
        return name


def report(name: str, type_: str, modes: str, expression: str | None = None) -> str:
    """A statement that prints a capture."""
    return f'part({expression or name}, "{name}", "{type_}", "{modes}");'


def report_closure(name: str, type_: str, modes: str, signature: Signature) -> str:
    """Statements that make a captured closure print itself."""
    return f'beginValue("{name}", "{type_}", "{modes}"); {signature.call(name)} endValue();'


def braced(reports: list[str], signature: Signature) -> str:
    """The body of a closure, which begins on the line of whatever comes before it."""
    statements = "".join(f"\n    {line}" for line in [*reports, signature.returning] if line)
    return f"{{ body(__LINE__);{statements}\n  }}"
