"""Respells the runtime's names of types the way that a person writes them."""

import re
from collections import deque

PROTOCOLS = {"Delegate", "Error", "Shape"}


def as_written(name: str) -> str:
    return _type(deque(re.findall(r"->|\w+|\S", name)))


def optional(name: str) -> str:
    """The Optional of a type, which needs parentheses around a function or an `any`."""
    outermost, removed = name, 1
    while removed:
        outermost, removed = re.subn(r"[(\[<][^()\[\]<>]*[)\]>]", "", outermost.replace("->", " "))
    return f"({name})?" if " " in outermost else f"{name}?"


def _type(tokens: deque[str]) -> str:
    first = tokens.popleft()
    if first == "(":
        return _tuple_or_function(tokens)
    if tokens and tokens[0] == ":":
        tokens.popleft()
        return f"{first}: {_type(tokens)}"
    if not tokens or tokens[0] != "<":
        return f"any {first}" if first in PROTOCOLS else first
    tokens.popleft()
    match first, _list(tokens, ">"):
        case "Optional", [wrapped]:
            return optional(wrapped)
        case "Array", [element]:
            return f"[{element}]"
        case "Dictionary", [key, value]:
            return f"[{key}: {value}]"
        case _, arguments:
            return f"{first}<{', '.join(arguments)}>"


def _tuple_or_function(tokens: deque[str]) -> str:
    words = [f"({', '.join(_list(tokens, ')'))})"]
    while tokens and tokens[0] in ("async", "throws", "->"):
        words.append(tokens.popleft())
    if words[-1] == "->":
        words.append(_type(tokens))
    return "Void" if words == ["()"] else " ".join(words)


def _list(tokens: deque[str], end: str) -> list[str]:
    items = []
    while tokens[0] != end:
        items.append(_type(tokens))
        if tokens[0] == ",":
            tokens.popleft()
    tokens.popleft()
    return items
