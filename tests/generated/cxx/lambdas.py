"""Lambdas and other callables, inside the wrappers that the plugin knows."""

from collections.abc import Callable
from dataclasses import dataclass

from .scope import SIGNATURES, Scope, Signature, Stored, braced, report, report_closure
from .types import Type


@dataclass(frozen=True)
class Wrapper:
    template: str
    copies: bool = False
    owns: bool = True

    def type_name(self, signature: Signature) -> str:
        if self.template == "MOVE_ONLY":
            return f'MOVE_ONLY_NAME "<{signature.text}>"'
        return f'"{self.template}<{signature.text}>"'


WRAPPERS = {
    Wrapper("std::function", copies=True): 12,
    Wrapper("MOVE_ONLY"): 2,
    Wrapper("std::packaged_task"): 1,
    Wrapper("boost::function", copies=True): 2,
    Wrapper("absl::AnyInvocable"): 2,
    Wrapper("absl::FunctionRef", owns=False): 1,
    Wrapper("llvm::unique_function"): 2,
    Wrapper("llvm::function_ref", owns=False): 1,
}

Capture = Callable[[], tuple[str, str]]
"""Declares what a capture needs. Returns its entry in the capture list, and its report."""

Kind = Callable[[Scope, Wrapper, Signature], Callable[[], str]]
"""Chooses a shape. Each call of the result writes another callable of that shape."""


def family(scope: Scope, count: int) -> list[Stored]:
    """Callables that differ in nothing but their names, values and lines."""
    source = scope.source
    wrapper, signature = source.pick(WRAPPERS), source.random.choice(SIGNATURES)
    kinds: dict[Kind, int] = {_lambdas: 17, _functors: 1, _bound: 1 if wrapper.owns else 0}
    make = source.pick(kinds)(scope, wrapper, signature)
    return [_store(scope, wrapper, signature, make()) for _ in range(count)]


def _store(scope: Scope, wrapper: Wrapper, signature: Signature, callable_: str) -> Stored:
    source, type_ = scope.source, f"{wrapper.template}<{signature.text}>"
    if not wrapper.owns:
        local = source.name("callable")
        scope.lines.append(f"auto {local} = {callable_};")
        callable_ = local
    path = source.name("stored")
    if wrapper.owns and source.chance(0.6):
        size = source.random.choice(["", "", "[2]"])
        source.declare(f"{type_} {path}{size};")
        path += "[1]" if size else ""
        scope.lines.append(f"{path} = {type_}({callable_});")
    else:
        holder = source.name("Holder")
        source.declare(f"struct {holder} {{ int id; {type_} call; }} *{path};")
        scope.lines.append(f"{path} = new {holder}{{1, {type_}({callable_})}};")
        path += "->call"
    return Stored(path, wrapper.type_name(signature), signature)


def _lambdas(
    scope: Scope, wrapper: Wrapper, signature: Signature, nested: bool = False
) -> Callable[[], str]:
    source = scope.source
    captures = source.several(0, 4, lambda: _variable(scope, wrapper))
    if not nested and source.chance(0.1):
        captures.append(_closure(scope))
    if not nested and scope.owner and source.chance(0.6):
        captures.append(_this(scope.owner, source.chance(0.5)))
    source.random.shuffle(captures)
    generic = source.chance(0.15)
    parameters = ", ".join("auto" if generic else type_ for type_ in signature.parameters)
    mutable = " mutable" if wrapper.owns and source.chance(0.15) else ""

    def make() -> str:
        made = [capture() for capture in captures]
        listed = ", ".join(entry for entry, _ in made)
        reports = [line for _, line in made]
        return f"[{listed}]({parameters}){mutable} {braced(reports, signature)}"

    return make


def _variable(scope: Scope, wrapper: Wrapper) -> Capture:
    type_ = scope.types.any(copyable=wrapper.copies)
    by_reference = scope.source.chance(0.3)
    renamed = scope.source.chance(0.2) or not type_.copyable

    def capture() -> tuple[str, str]:
        name = variable = scope.variable(type_)
        entry = f"&{name}" if by_reference else name
        if renamed:
            name = scope.source.name()
            entry = f"&{name} = {variable}" if by_reference else f"{name} = std::move({variable})"
        return entry, report(name, type_.name, "reference" if by_reference else type_.mode)

    return capture


def _closure(scope: Scope) -> Capture:
    signature = scope.source.random.choice(SIGNATURES)
    make = _lambdas(scope, Wrapper("std::function", copies=True), signature, nested=True)
    type_ = f"std::function<{signature.text}>"

    def capture() -> tuple[str, str]:
        name, inner = scope.source.name("inner"), make()
        scope.lines.append(f"{type_} {name} = {inner};")
        return name, report_closure(name, type_, "value", signature)

    return capture


def _this(owner: str, copied: bool) -> Capture:
    if copied:
        return lambda: ("*this", report("this", owner, "value", "*this"))
    return lambda: ("this", report("this", f"{owner} *", "reference", "*this"))


def _members(scope: Scope, types: list[Type]) -> list[tuple[str, Type]]:
    return [(scope.source.name(), type_) for type_ in types]


def _functors(scope: Scope, _: Wrapper, signature: Signature) -> Callable[[], str]:
    types = scope.source.several(1, 3, scope.types.any)

    def make() -> str:
        name, members = scope.source.name("Functor"), _members(scope, types)
        reports = [report(member, type_.name, type_.mode) for member, type_ in members]
        call = f"{signature.result} operator()({', '.join(signature.parameters)}) const"
        scope.source.declare(
            f"struct {name} {{",
            *(f"  {type_.name} {member};" for member, type_ in members),
            f"  {call} {braced(reports, signature)}",
            "};",
        )
        return f"{name}{{{', '.join(type_.value() for type_ in types)}}}"

    return make


def _bound(scope: Scope, _: Wrapper, signature: Signature) -> Callable[[], str]:
    types = scope.source.several(1, 3, scope.types.any)
    in_front = scope.source.chance(0.5)

    def make() -> str:
        name, members = scope.source.name("target"), _members(scope, types)
        reports = [
            report(f"#{slot}", type_.name, type_.mode, member)
            for slot, (member, type_) in enumerate(members)
        ]
        parameters = [f"{type_.name} const &{member}" for member, type_ in members]
        # With no placeholder, std::bind ignores the arguments of the call.
        parameters += signature.parameters if in_front else ()
        head = f"{signature.result} {name}({', '.join(parameters)})"
        scope.source.declare(f"{head} {braced(reports, signature)}")
        arguments = ", ".join([name, *(type_.value() for type_ in types)])
        return f"std::{'bind_front' if in_front else 'bind'}({arguments})"

    return make
