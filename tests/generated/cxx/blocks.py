"""Blocks on the stack and on the heap."""

from collections.abc import Callable

from .scope import SIGNATURES, Scope, Signature, Stored, braced, report, report_closure

Capture = Callable[[], str]
"""Declares what a capture needs, and returns the statement that uses and reports it."""


def family(scope: Scope, count: int) -> list[Stored]:
    """Blocks that differ in nothing but their names, values and lines."""
    signature = scope.source.random.choice(SIGNATURES)
    make = _blocks(scope, signature)
    stored = []
    for _ in range(count):
        path, block = scope.source.name("stored"), make()
        scope.source.declare(f"{_declaration(signature, path)};")
        scope.lines.append(f"{path} = {block};")
        stored.append(Stored(path, f'"{_declaration(signature)}"', signature))
    return stored


def _declaration(signature: Signature, name: str = "") -> str:
    return f"{signature.result} (^{name})({', '.join(signature.parameters)})"


def _blocks(scope: Scope, signature: Signature, nested: bool = False) -> Callable[[], str]:
    source = scope.source
    captures = source.several(0, 4, lambda: _variable(scope))
    if not nested and source.chance(0.15):
        captures.append(_block(scope))
    if not nested and scope.owner and source.chance(0.6):
        captures.append(lambda: report("this", f"{scope.owner} *", "reference value", "*this"))
    source.random.shuffle(captures)
    on_heap = source.chance(0.6)

    def make() -> str:
        reports, name = [capture() for capture in captures], source.name("literal")
        # Not inside Block_copy, since a macro puts all of its argument on one line.
        head = f"auto {name} = ^({', '.join(signature.parameters)})"
        scope.lines.append(f"{head} {braced(reports, signature)};")
        return f"Block_copy({name})" if on_heap else name

    return make


def _variable(scope: Scope) -> Capture:
    type_, shared = scope.types.any(), scope.source.chance(0.3)
    modes = "box" if shared else f"value {type_.mode}"
    return lambda: report(scope.variable(type_, "__block " if shared else ""), type_.name, modes)


def _block(scope: Scope) -> Capture:
    signature = scope.source.random.choice(SIGNATURES)
    make = _blocks(scope, signature, nested=True)

    def capture() -> str:
        name, inner = scope.source.name("inner"), make()
        scope.lines.append(f"{_declaration(signature, name)} = {inner};")
        return report_closure(name, _declaration(signature), "strong", signature)

    return capture
