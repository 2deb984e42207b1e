"""The places in which a program keeps a closure."""

from collections.abc import Callable
from dataclasses import dataclass

from ..source import Source


@dataclass(frozen=True)
class Place:
    """A closure's place inside a global variable, which has an address in every build."""

    type: str
    initialiser: str
    path: str = ""
    """What follows the variable's name in `closure show`."""
    unwrap: str = ""
    """What Swift needs after that path."""


def _variable(_source: Source, function: str, closure: str) -> Place:
    return Place(function, closure)


def _optional(_source: Source, function: str, closure: str) -> Place:
    return Place(f"({function})?", closure, unwrap="!")


def _struct_field(source: Source, function: str, closure: str) -> Place:
    name = source.name("Route")
    source.declare(f"struct {name} {{ var isOpen = true; var handler: {function} }}")
    return Place(name, f"{name}(handler: {closure})", ".handler")


def _class_property(source: Source, function: str, closure: str) -> Place:
    name = source.name("Button")
    source.declare(
        f"final class {name} {{",
        "  var taps: UInt16 = 0",
        f"  var onTap: ({function})?",
        f"  init(_ action: @escaping {function}) {{ onTap = action }}",
        "}",
    )
    return Place(name, f"{name}({closure})", ".onTap", "!")


def _array(source: Source, function: str, closure: str) -> Place:
    index = source.random.randrange(4)
    return Place(f"[{function}]", f".init(repeating: {closure}, count: {index + 1})", f"[{index}]")


def _dictionary(source: Source, function: str, closure: str) -> Place:
    of, key = source.random.choice([("String", f'"{source.name("key")}"'), ("Int", "42")])
    return Place(f"[{of}: {function}]", f"[{key}: {closure}]", f"[{key}]", "!")


def _generic_box(_source: Source, function: str, closure: str) -> Place:
    return Place(f"Cell<{function}>", f"Cell(content: {closure})", ".content")


PLACES: list[Callable[[Source, str, str], Place]] = [
    _variable,
    _optional,
    _struct_field,
    _class_property,
    _array,
    _dictionary,
    _generic_box,
]
