"""One module for each topic. Its `rows` measures, and yields lines of the table."""

from collections.abc import Callable, Iterable

from ..harness import Harness
from ..table import Row
from . import cxx, first, formatters, load, python, repeated, scale

TOPICS: dict[str, Callable[[Harness], Iterable[Row]]] = {
    "load": load.rows,
    "first": first.rows,
    "repeated": repeated.rows,
    "formatters": formatters.rows,
    "editor": formatters.editor_rows,
    "python": python.rows,
    "scale": scale.rows,
    "cxx": cxx.rows,
}
