"""From the commands' JSON to the classes of `results`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, TypeVar

from . import results

_Result = TypeVar("_Result")


def convert(kind: type[_Result], json: Mapping[str, Any]) -> _Result:
    """Fields that `kind` does not have are left out, so the JSON can gain some."""
    fields = _FIELDS[kind]
    arguments = {}
    for key, item in json.items():
        if key in fields:
            name, read = fields[key]
            arguments[name] = item if read is None or item is None else read(item)
    return kind(**arguments)


def _address(text: str) -> int:
    return int(text, 16)


def _one(kind: type) -> Callable[[Any], Any]:
    return lambda json: convert(kind, json)


def _many(kind: type) -> Callable[[Any], Any]:
    return lambda items: tuple([convert(kind, json) for json in items])


# A key means the same wherever it appears. Any other is a number, a boolean or a string.
_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["address", "entry", "from", "metadata", "side_table_address"], _address),
    **dict.fromkeys(["gaps", "notes", "shared_with"], tuple),
    **dict.fromkeys(["box", "context", "object"], _one(results.Object)),
    **dict.fromkeys(["captures", "children"], _many(results.Value)),
    "candidates": _many(results.Function),
    "closure": _one(results.Closure),
    "coverage": _one(results.Coverage),
    "cycles": _many(results.Cycle),
    "edges": _many(results.Edge),
    "findings": _many(results.Finding),
    "fix": _one(results.Fix),
    "function": _one(results.Function),
    "generics": MappingProxyType,
    "groups": _many(results.Group),
    "paths": _many(results.Path),
    "refcounts": _one(results.RefCounts),
    "root": _one(results.Root),
}

_FIELDS: dict[Any, dict[str, tuple[str, Callable[[Any], Any] | None]]] = {
    kind: {
        field.name.rstrip("_"): (field.name, _READERS.get(field.name.rstrip("_")))
        for field in dataclasses.fields(kind)
    }
    for kind in vars(results).values()
    if dataclasses.is_dataclass(kind)
}
