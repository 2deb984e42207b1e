"""One module for each topic. Its `rows` measures, and yields lines of the table."""

from collections.abc import Callable, Iterable

from ..harness import Harness
from ..table import Row
from . import cxx, first, formatters, heap, load, python, repeated, routes, running, scale, size

TOPICS: dict[str, Callable[[Harness], Iterable[Row]]] = {
    "load": load.rows,
    "first": first.rows,
    "repeated": repeated.rows,
    "formatters": formatters.rows,
    "prompt": formatters.prompt_rows,
    "editor": formatters.editor_rows,
    "python": python.rows,
    "running": running.rows,
    "scale": scale.rows,
    "heap": heap.rows,
    "mixed": heap.mixed_rows,
    "untyped": heap.untyped_rows,
    "routes": routes.rows,
    "size": size.rows,
    "cxx": cxx.rows,
}
