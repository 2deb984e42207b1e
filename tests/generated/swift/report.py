"""Reads the lines that Support.swift prints."""

import json
from dataclasses import replace
from typing import Any

from ..language import Truth
from .type_names import as_written, optional


def read_truths(output: str) -> list[Truth]:
    truths = [_truth(json.loads(line)) for line in output.split("\n") if line]
    # A path may end at the Optional that holds the closure.
    return [replace(truth, types=(*truth.types, optional(truth.types[0]))) for truth in truths]


def _truth(node: dict[str, Any]) -> Truth:
    return Truth(
        name=node.get("name"),
        types=(as_written(node["type"]),) if "type" in node else (),
        dynamic_type=as_written(node["dynamic_type"]) if "dynamic_type" in node else None,
        value=node.get("value"),
        nil_depth=node.get("nil_depth"),
        case=node.get("case"),
        children=tuple(map(_truth, node.get("children", ()))),
        ordered="unordered" not in node,
        identity=node.get("identity"),
        line=node.get("line"),
        captures=tuple(map(_truth, node.get("captures", ()))),
        modes=tuple(node.get("modes", "").split()),
    )
