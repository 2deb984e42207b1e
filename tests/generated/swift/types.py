"""Random types made of other types, with the declarations that they need."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..source import Source, indented
from . import scalars
from .scalars import Type
from .type_names import optional

Field = tuple[str, Type]
Maker = Callable[[int], Type]

CLOSURE = "() -> Int"
"""The one type of captured closures: Support.swift has to know how to call them."""

REUSED = 0.6
"""How often a declared type serves again. Declarations are most of the time to compile."""


def _private(parts: Iterable[Type]) -> bool:
    return any(part.private for part in parts)


def _arguments(fields: Iterable[Field]) -> str:
    return ", ".join(f"{name}: {part.value()}" if name else part.value() for name, part in fields)


def _parameters(fields: Iterable[Field]) -> str:
    return ", ".join(f"{name}: {part.name}" if name else part.name for name, part in fields)


class Types:
    """Each method takes how many more levels of parts its type may have."""

    def __init__(self, source: Source, make_closure: Callable[[], str]) -> None:
        self._source = source
        self._random = source.random
        self._make_closure = make_closure
        self._declared: dict[Maker, list[tuple[int, Type]]] = {}

    def any(self, depth: int) -> Type:
        if depth <= 0 or self._source.chance(0.3):
            return self._scalar()
        makers: dict[Maker, int] = {
            self._optional: 5,
            self._tuple: 2,
            self._struct: 3,
            self.reference: 3,
            self._enum: 5,
            self._generic: 3,
            self._array: 2,
            self._set: 1,
            self._dictionary: 2,
            self._existential: 3,
            self._closure: 1,
        }
        return self._source.pick(makers)(depth - 1)

    def reference(self, depth: int) -> Type:
        """A type that may be weak or unowned."""
        if self._source.chance(0.15):
            return self._conforming("Delegate", self._new_class(depth), is_reference=True)
        return self._reuse(self._new_class, depth)

    def _scalar(self) -> Type:
        makers = {
            scalars.integer: 6,
            scalars.floating: 2,
            scalars.boolean: 2,
            scalars.string: 4,
            scalars.character: 1,
            scalars.substring: 1,
            scalars.integer_range: 1,
        }
        return self._source.pick(makers)(self._random)

    def _key(self) -> Type:
        makers = [scalars.integer, scalars.string, scalars.character, scalars.boolean]
        if self._source.chance(0.15):
            return self._reuse(self._new_plain_enum, 0)
        return self._random.choice(makers)(self._random)

    def _payload(self, depth: int) -> Type:
        """Not a tuple, which reflection cannot tell from several associated values."""
        while (part := self.any(depth)).is_tuple:
            pass
        return part

    def _optional(self, depth: int) -> Type:
        makers: dict[Maker, int] = {self.any: 5, self._enum: 2, self._optional: 2}
        wrapped = self._source.pick(makers)(depth)
        return Type(
            optional(wrapped.name),
            lambda: ".none" if self._source.chance(0.3) else f".some({wrapped.value()})",
            wrapped.private,
        )

    def _tuple(self, depth: int) -> Type:
        labelled = self._source.chance(0.4)
        fields = self._source.several(
            2, 3, lambda: (self._source.name() if labelled else "", self.any(depth))
        )
        private = _private(part for _, part in fields)
        name = f"({_parameters(fields)})"
        return Type(name, lambda: f"({_arguments(fields)})", private, is_tuple=True)

    def _list(self, element: Type, count: int | None = None) -> str:
        count = self._random.randint(0, 3) if count is None else count
        return f"[{', '.join(element.value() for _ in range(count))}]"

    def _array(self, depth: int) -> Type:
        element = self.any(depth)
        return Type(f"[{element.name}]", lambda: self._list(element), element.private)

    def _set(self, _depth: int) -> Type:
        key = self._key()
        return Type(
            f"Set<{key.name}>", lambda: self._list(key, self._random.randint(0, 8)), key.private
        )

    def _dictionary(self, depth: int) -> Type:
        key, element = self._key(), self.any(depth)

        def value() -> str:
            count = self._random.randint(0, 3)
            keys, elements = self._list(key, count), self._list(element, count)
            return f"table({keys} as [{key.name}], {elements} as [{element.name}])"

        return Type(f"[{key.name}: {element.name}]", value, _private([key, element]))

    def _closure(self, _depth: int) -> Type:
        return Type(CLOSURE, self._make_closure)

    def _existential(self, depth: int) -> Type:
        if self._source.chance(0.5):
            makers: list[Maker] = [self._struct, self._enum, self._array, self._tuple]
            makers.append(lambda _: self._scalar())
            concrete = self._random.choice(makers)(depth)
            return Type("Any", lambda: f"({concrete.typed_value()})")
        fresh = self._random.choice([self._new_struct, self._new_enum, self._new_class])
        return self._conforming(self._random.choice(["Shape", "Error"]), fresh(depth))

    def _conforming(self, protocol: str, concrete: Type, is_reference: bool = False) -> Type:
        self._source.declare(f"extension {concrete.name}: {protocol} {{}}")
        return Type(
            f"any {protocol}", lambda: f"({concrete.typed_value()})", is_reference=is_reference
        )

    def _generic(self, depth: int) -> Type:
        """One of the types in Prelude.swift."""
        a, b = self._payload(depth), self._payload(depth)
        forms = {
            "Pair<{A}, {B}>": ["(first: {a}, second: {b})"],
            "Cell<{A}>": ["(content: {a})"],
            "Maybe<{A}>": [".just({a})", ".just({a})", ".nothing", ".pending"],
            "Either<{A}, {B}>": [".left({a})", ".right({b})", ".neither"],
            "Chain<{A}>": [".link({a}, .end)", ".link({a}, .link({a}, .end))", ".end"],
        }
        pattern = self._random.choice(list(forms))
        name = pattern.format(A=a.name, B=b.name)

        def value() -> str:
            form = self._random.choice(forms[pattern])
            used = {key: part.value() for key, part in (("a", a), ("b", b)) if f"{{{key}}}" in form}
            return name + form.format_map(used)

        return Type(name, value, _private([a, b]), is_reference=pattern.startswith("Cell"))

    def _reuse(self, make: Maker, depth: int) -> Type:
        declared = self._declared.setdefault(make, [])
        shallow = [known for levels, known in declared if levels <= depth]
        if shallow and self._source.chance(REUSED):
            return self._random.choice(shallow)
        made = make(depth)
        declared.append((depth, made))
        return made

    def _struct(self, depth: int) -> Type:
        return self._reuse(self._new_struct, depth)

    def _enum(self, depth: int) -> Type:
        makers: dict[Maker, int] = {
            self._new_plain_enum: 2,
            self._new_enum: 4,
            self._new_spare_bit_enum: 2,
            self._new_recursive_enum: 1,
        }
        return self._reuse(self._source.pick(makers), depth)

    def _fields(self, depth: int) -> list[Field]:
        return self._source.several(1, 3, lambda: (self._source.name(), self.any(depth)))

    def _properties(self, fields: Iterable[Field]) -> list[str]:
        keyword = self._random.choice(["let", "var"])
        return [f"{keyword} {name}: {part.name}" for name, part in fields]

    def _declare(self, head: str, body: Iterable[str], parts: Iterable[Type]) -> bool:
        """Returns whether the declaration is private."""
        private = _private(parts) or self._source.chance(0.15)
        self._source.declare(f"{'private ' * private}{head} {{", *indented(body), "}")
        return private

    def _new_struct(self, depth: int) -> Type:
        name, fields = self._source.name("Record"), self._fields(depth)
        parts = [part for _, part in fields]
        private = self._declare(f"struct {name}", self._properties(fields), parts)
        return Type(name, lambda: f"{name}({_arguments(fields)})", private)

    def _new_class(self, depth: int) -> Type:
        fields = self._fields(depth)
        base = self._class(fields)
        if self._source.chance(0.6):
            return base
        derived = self._class(self._fields(depth), base, fields)
        return replace(base, value=lambda: self._random.choice([base, derived, derived]).value())

    def _class(
        self, fields: Sequence[Field], base: Type | None = None, inherited: Sequence[Field] = ()
    ) -> Type:
        name, every = self._source.name("Node"), [*inherited, *fields]
        steps = [f"self.{field} = {field}" for field, _ in fields]
        parts = [part for _, part in every]
        if base:
            steps.append(f"super.init({', '.join(f'{field}: {field}' for field, _ in inherited)})")
            parts.append(base)
        parameters = ", ".join(
            f"{field}: {'@escaping ' * (part.name == CLOSURE)}{part.name}" for field, part in every
        )
        body = [*self._properties(fields), f"init({parameters}) {{ {'; '.join(steps)} }}"]
        private = self._declare(f"class {name}{f': {base.name}' if base else ''}", body, parts)
        return Type(name, lambda: f"{name}({_arguments(every)})", private, is_reference=True)

    def _new_plain_enum(self, _depth: int) -> Type:
        return self._enum_of([], empty=self._random.choice([2, 3, 5, 9]))

    def _new_enum(self, depth: int) -> Type:
        def payload() -> list[Field]:
            if self._source.chance(0.6):
                return [("", self._payload(depth))]
            labelled = self._source.chance(0.5)
            return [(self._source.name() if labelled else "", self.any(depth)) for _ in range(2)]

        payloads = self._source.several(1, 3, payload)
        return self._enum_of(payloads, self._random.randint(0, 3), indirect=0.15)

    def _new_spare_bit_enum(self, depth: int) -> Type:
        """Every payload leaves bits unused, and the compiler puts the tag in those."""
        makers: list[Callable[[], Type]] = [
            lambda: scalars.boolean(self._random),
            lambda: self._reuse(self._new_plain_enum, 0),
            lambda: self._reuse(self._new_class, depth),
        ]
        payloads = self._source.several(2, 5, lambda: [("", self._random.choice(makers)())])
        return self._enum_of(payloads, self._random.randint(0, 4))

    def _enum_of(self, payloads: Sequence[list[Field]], empty: int, indirect: float = 0) -> Type:
        name = self._source.name("Kind")
        cases = [(self._source.name(), fields) for fields in [*payloads, *[[]] * empty]]
        self._random.shuffle(cases)
        body = [
            f"{'indirect ' * self._source.chance(indirect)}case {case}({_parameters(fields)})"
            if fields
            else f"case {case}"
            for case, fields in cases
        ]
        parts = [part for fields in payloads for _, part in fields]

        def value() -> str:
            case, fields = self._random.choice(cases)
            return f"{name}.{case}({_arguments(fields)})" if fields else f"{name}.{case}"

        return Type(name, value, self._declare(f"enum {name}", body, parts))

    def _new_recursive_enum(self, depth: int) -> Type:
        name, leaf = self._source.name("Tree"), self._payload(depth)
        body = [f"case empty, leaf({leaf.name}), branch({name}, {name})"]

        def value(levels: int = 2) -> str:
            if levels and self._source.chance(0.5):
                return f"{name}.branch({value(levels - 1)}, {value(levels - 1)})"
            return f"{name}.leaf({leaf.value()})" if self._source.chance(0.8) else f"{name}.empty"

        return Type(name, value, self._declare(f"indirect enum {name}", body, [leaf]))
