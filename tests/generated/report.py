"""Reads what a generated program says of its closures: one line of JSON for each."""

import json
from collections.abc import Callable
from typing import Any

from .language import Truth


def read_report(output: str, as_written: Callable[[str], str] = str) -> list[Truth]:
    """`as_written` turns the program's name for a type into a person's."""
    return [_truth(json.loads(line), as_written) for line in output.split("\n") if line]


def _truth(node: dict[str, Any], as_written: Callable[[str], str]) -> Truth:
    return Truth(
        name=node.get("name"),
        types=(as_written(node["type"]),) if "type" in node else (),
        dynamic_type=as_written(node["dynamic_type"]) if "dynamic_type" in node else None,
        value=node.get("value"),
        nil_depth=node.get("nil_depth"),
        case=node.get("case"),
        children=tuple(_truth(child, as_written) for child in node.get("children", ())),
        ordered="unordered" not in node,
        identity=node.get("identity"),
        line=node.get("line"),
        captures=tuple(_truth(capture, as_written) for capture in node.get("captures", ())),
        modes=tuple(node.get("modes", "").split()),
    )
