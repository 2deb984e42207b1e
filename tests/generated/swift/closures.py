"""Functions that each make one closure, whose body reports its line and its captures."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..source import Source, indented
from .captures import UNRETAINED, Capture, Captures
from .types import Types

ARGUMENTS = {"Int": "3", "String": '"text"', "Bool": "true", "Double": "0.5", "[Int]": "[1, 2]"}


@dataclass(frozen=True)
class Signature:
    parameters: tuple[str, ...] = ()
    effects: str = ""
    result: str = "Int"

    def spelled(self, parameters: Sequence[str]) -> str:
        return " ".join(
            filter(None, [f"({', '.join(parameters)})", self.effects, "->", self.result])
        )

    @property
    def type(self) -> str:
        return self.spelled(self.parameters)

    def call(self, closure: str) -> str:
        arguments = ", ".join(ARGUMENTS[parameter] for parameter in self.parameters)
        marks = "try? " * ("throws" in self.effects) + "await " * ("async" in self.effects)
        call = f"_ = {marks}{closure}({arguments})"
        return f"wait {{ {call} }}" if "async" in self.effects else call


class Closures:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._types = Types(source, lambda: self.make(Signature()))
        self._nesting = 0

    def signature(self) -> Signature:
        count = self._source.pick({0: 5, 1: 3, 2: 1, 3: 1})
        return Signature(
            tuple(self._source.random.choices(list(ARGUMENTS), k=count)),
            self._source.pick({"": 14, "throws": 2, "async": 3, "async throws": 1}),
            self._source.pick({"Int": 3, "Void": 2, "Bool": 1}),
        )

    def make(self, signature: Signature) -> str:
        """Declares a function that makes a closure, and returns a call of it."""
        source = self._source
        nested_function, generic, method = (source.chance(p) for p in (0.15, 0.2, 0.15))

        # A captured closure has simpler captures, which is what ends the recursion.
        depth = 0 if self._nesting else source.pick({1: 3, 2: 5, 3: 1})
        self._nesting += 1
        captures = Captures(source, self._types, depth).some(not nested_function, generic)
        self._nesting -= 1
        if method:
            captures.append(self._self_capture(has_list=not nested_function))

        setup = [line for capture in captures for line in capture.setup]
        inputs = [capture for capture in captures if capture.argument]
        source.random.shuffle(captures)
        closure = self._closure(signature, captures, nested_function)

        name = source.name("make")
        function = [*self._head(name, inputs, signature), *indented([*setup, *closure]), "}"]
        call = f"{name}({', '.join(capture.argument or '' for capture in inputs)})"
        if not method:
            source.declare(*function)
            return call
        owner, field = source.name("Owner"), f"var {source.name()} = {source.random.randrange(999)}"
        source.declare(f"final class {owner} {{", *indented([field, *function]), "}")
        return f"keep({owner}()).{call}"

    def _self_capture(self, has_list: bool) -> Capture:
        if not has_list or self._source.chance(0.4):
            return Capture("self", "strong")
        keyword, mode = self._source.pick(UNRETAINED)
        return Capture("self", mode, entry=f"{keyword} self")

    def _head(self, name: str, inputs: Sequence[Capture], signature: Signature) -> list[str]:
        attributes = ["@inline(never)"] * self._source.chance(0.7)
        if inputs and self._source.chance(0.5):
            # As when the caller is in another module.
            attributes.append('@_semantics("optimize.sil.specialize.generic.never")')
        generics = f"<{', '.join(f'T{i}' for i in range(len(inputs)))}>" if inputs else ""
        parameters = ", ".join(f"_ {capture.name}: T{i}" for i, capture in enumerate(inputs))
        return [*attributes, f"func {name}{generics}({parameters}) -> {signature.type} {{"]

    def _closure(
        self, signature: Signature, captures: Sequence[Capture], nested_function: bool
    ) -> list[str]:
        arguments = [(self._source.name(), of) for of in signature.parameters]
        body = indented(self._body(signature, arguments, captures))
        if nested_function:
            name = self._source.name("nested")
            head = signature.spelled([f"_ {argument}: {of}" for argument, of in arguments])
            return [f"func {name}{head} {{ begin(#line)", *body, "}", f"return {name}"]
        entries = [capture.entry for capture in captures if capture.entry]
        self._source.random.shuffle(entries)
        listed = f"[{', '.join(entries)}] " if entries else ""
        head = signature.spelled([f"{argument}: {of}" for argument, of in arguments])
        return [f"return {{ {listed}{head} in begin(#line)", *body, "}"]

    def _body(
        self, signature: Signature, arguments: list[tuple[str, str]], captures: Sequence[Capture]
    ) -> list[str]:
        """Uses the captures first in the order of their notes, which is then that of the slots."""
        lines = [f'note("{held.name}", {held.name}, "{held.modes}")' for held in captures]
        work = self._source.several(1, 3, self._work)
        work += [f"_ = opaque({name})" for name, _ in arguments if self._source.chance(0.7)]
        if "async" in signature.effects and self._source.chance(0.5):
            work.append("await Task.yield()")
        for line in work:
            lines.insert(self._source.random.randint(0, len(lines)), line)
        lines += [f"if never() {{ {held.mutation} }}" for held in captures if held.mutation]
        results = {"Int": f"opaque({self._source.random.randrange(999)})", "Bool": "never()"}
        return [*lines, f"return {results.get(signature.result, '')}".rstrip()]

    def _work(self) -> str:
        """A statement that sets this body apart, so that the optimiser seldom merges two."""
        random = self._source.random
        a, b = random.randint(2, 999), random.randint(2, 999)
        operator = random.choice(["&+", "&-", "&*", "^", "|", "&", "/", "%"])
        return random.choice(
            [
                f"sink(opaque({a} as Int) {operator} {b})",
                f"if never() {{ sink({a}) }}",
                f"while never() {{ sink(opaque({a} as Int) {operator} {b}) }}",
                f'sink(text: "{self._source.name()}")',
            ]
        )
