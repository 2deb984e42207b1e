"""The types that closures capture, each with a way to write a random value."""

from collections.abc import Callable
from dataclasses import dataclass

from ..source import Source, indented

INTEGERS = {
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned int": (0, 2**32 - 1),
    "long": (-(2**63) + 1, 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
}
WORDS = ("", "on", "kitchen", "größe", "fifteen letters", "a text that no small buffer holds")
COMPOSITES_PER_PROGRAM = 7
"""Each one costs the compiler as much as several closures, so a program reuses a few."""


@dataclass(frozen=True)
class Type:
    name: str
    value: Callable[[], str]
    """Writes an expression of this type, a new one each time."""
    mode: str = "value"
    """How a closure holds a copy."""
    copyable: bool = True


class Types:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._random = source.random
        self._enums = [self._enum() for _ in range(2)]
        self._composites = [self._composite() for _ in range(COMPOSITES_PER_PROGRAM)]

    def any(self, copyable: bool = True) -> Type:
        composites = [type_ for type_ in self._composites if type_.copyable or not copyable]
        if composites and self._source.chance(0.4):
            return self._random.choice(composites)
        return self._leaf()

    def struct(self, name: str, *methods: str) -> Type:
        """Declares an aggregate, sometimes with a base class."""
        fields = self._source.several(1, 3, lambda: (self._source.name(), self._leaf()))
        base = self.struct(self._source.name("Base")) if self._source.chance(0.25) else None
        parts = [f'part({field}, "{field}", "{type_.name}");' for field, type_ in fields]
        if base:
            parts.insert(0, f"{base.name}::describeMembers();")
        members = [f"{type_.name} {field};" for field, type_ in fields]
        members.append(f"UNOPTIMISED void describeMembers() const {{ {' '.join(parts)} }}")
        head = f"struct {name} : {base.name} {{" if base else f"struct {name} {{"
        self._source.declare(head, *indented([*members, *methods]), "};")
        return self._braced(name, ([base] if base else []) + [type_ for _, type_ in fields])

    def _leaf(self) -> Type:
        kinds: dict[Callable[[], Type], int] = {
            self._integer: 8,
            self._real: 3,
            self._boolean: 1,
            self._text: 3,
            lambda: self._random.choice(self._enums): 1,
        }
        return self._source.pick(kinds)()

    def _integer(self) -> Type:
        name = self._random.choice(list(INTEGERS))
        low, high = INTEGERS[name]
        suffix = "L" if low else "UL"
        return Type(name, lambda: f"({name}){self._random.randint(low, high)}{suffix}")

    def _real(self) -> Type:
        # Eighths of a small number have the same shortest form in a float and in a double.
        name = self._random.choice(["float", "double"])
        return Type(name, lambda: f"{name}({self._random.randint(-4000, 4000) / 8})")

    def _boolean(self) -> Type:
        return Type("bool", lambda: self._random.choice(["true", "false"]))

    def _text(self) -> Type:
        name = self._source.pick({"std::string": 3, "std::string_view": 1, "const char *": 1})
        return Type(name, lambda: f'({name})"{self._random.choice(WORDS)}"')

    def _enum(self) -> Type:
        name = self._source.name("Kind")
        numbers = self._random.sample(range(-100, 100), 3)
        cases = {self._source.name("Case"): number for number in numbers}
        listed = ", ".join(f"{case} = {number}" for case, number in cases.items())
        size = self._random.choice(["short", "int", "long"])
        self._source.declare(
            f"enum class {name} : {size} {{ {listed} }};",
            f"const char *nameOf({name} kind) {{",
            *indented(f'if (kind == {name}::{case}) return "{case}";' for case in cases),
            "  return nullptr;",
            "}",
        )
        return Type(name, lambda: f"{name}::{self._random.choice(list(cases))}")

    def _composite(self) -> Type:
        kinds: dict[Callable[[], Type], int] = {
            self._record: 3,
            self._sequence: 3,
            self._keyed: 2,
            self._tuple: 2,
            self._optional: 1,
            self._pointer: 4,
        }
        return self._source.pick(kinds)()

    def _record(self) -> Type:
        return self.struct(self._source.name("Record"))

    def _element(self) -> Type:
        return self._record() if self._source.chance(0.3) else self._leaf()

    def _braced(self, name: str, parts: list[Type]) -> Type:
        return Type(name, lambda: f"{name}{{{', '.join(part.value() for part in parts)}}}")

    def _collection(self, name: str, element: Callable[[], str]) -> Type:
        return Type(name, lambda: f"{name}{{{', '.join(self._source.several(0, 4, element))}}}")

    def _sequence(self) -> Type:
        kind = self._source.pick({"vector": 3, "deque": 1, "list": 1, "array": 1})
        element = self._element()
        if kind == "array":
            return self._braced(f"std::array<{element.name}, 3>", [element] * 3)
        return self._collection(f"std::{kind}<{element.name}>", element.value)

    def _keyed(self) -> Type:
        kind = self._random.choice(["set", "map", "unordered_set", "unordered_map"])
        key = self._integer()
        if self._source.chance(0.5):
            key = Type("std::string", lambda: f'std::string("{self._random.choice(WORDS)}")')
        if kind.endswith("set"):
            return self._collection(f"std::{kind}<{key.name}>", key.value)
        mapped = self._element()
        name = f"std::{kind}<{key.name}, {mapped.name}>"
        return self._collection(name, lambda: f"{{{key.value()}, {mapped.value()}}}")

    def _tuple(self) -> Type:
        kind, size = self._random.choice([("pair", 2), ("tuple", 2), ("tuple", 3)])
        parts = [self._element() for _ in range(size)]
        return self._braced(f"std::{kind}<{', '.join(part.name for part in parts)}>", parts)

    def _optional(self) -> Type:
        inner = self._element()
        name = f"std::optional<{inner.name}>"
        return Type(name, lambda: f"{name}{{{inner.value() if self._source.chance(0.7) else ''}}}")

    def _pointer(self) -> Type:
        kind = self._source.pick({"shared_ptr": 3, "weak_ptr": 2, "unique_ptr": 1, "raw": 1})
        if kind == "raw":
            record = self._record()
            return Type(f"{record.name} *", lambda: f"new {record.value()}")
        inner = self._element()
        name = f"std::{kind}<{inner.name}>"
        if kind == "unique_ptr":
            make = f"std::make_unique<{inner.name}>"
            return Type(name, lambda: f"{make}({inner.value()})", copyable=False)
        make = f"std::make_shared<{inner.name}>"
        if kind == "weak_ptr":
            return Type(name, lambda: f"keptAlive({make}({inner.value()}))", "weak")
        return Type(name, lambda: f"{make}({inner.value()})", "strong")
