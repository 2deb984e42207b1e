"""A whole program: it stores its closures, stops at the checkpoint, then runs each to report."""

from collections.abc import Callable

from ..language import CHECKPOINT
from ..source import Source, indented
from .scope import Scope, Stored
from .types import Types

Family = Callable[[Scope, int], list[Stored]]
"""Writes that many closures of one shape."""

LAST = "inspect"


def generate(seed: int, count: int, family: Family) -> str:
    source = Source(seed)
    types = Types(source)
    source.declare(f"void {LAST}();")
    stored: list[Stored] = []
    # Each function ends by calling the one above it, so every local is alive at the checkpoint.
    call = f"{LAST}();"
    while len(stored) < count:
        call = _function(source, types, family, count, stored, call)

    reports = [
        f'beginValue("{each.path}", {each.type}); {each.signature.call(each.path)} endValue();'
        for each in stored
    ]
    source.declare(f"UNOPTIMISED void {LAST}() {{", *indented([f"{CHECKPOINT}();", *reports]), "}")
    source.declare(f"int main() {{ {call} }}")
    return f"// Seed {seed}.\n\n" + "\n\n".join(source.declarations) + "\n"


def _function(
    source: Source, types: Types, family: Family, count: int, stored: list[Stored], then: str
) -> str:
    """Declares a function that adds closures to `stored`, and returns a call of it."""
    name = source.name("make")
    kind = source.pick({"plain": 3, "static": 2, "inline": 1, "template": 1, "method": 3})
    owner = types.struct(source.name("Owner"), f"void {name}();") if kind == "method" else None
    scope = Scope(source, types, owner.name if owner else None)
    for _ in range(source.random.randint(1, 3)):
        if size := min(source.random.randint(1, 4), count - len(stored)):
            stored += family(scope, size)

    if owner:
        head, call = f"void {owner.name}::{name}()", f"{owner.value()}.{name}();"
    elif kind == "template":
        head, call = f"template <class> void {name}()", f"{name}<int>();"
    else:
        head, call = f"{'' if kind == 'plain' else kind + ' '}void {name}()", f"{name}();"
    source.declare(f"{head} {{", *indented([*scope.lines, *scope.changes, then]), "}")
    return call
