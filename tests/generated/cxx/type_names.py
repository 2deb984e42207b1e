"""One spelling for the several that compilers have for a type."""

import re

_INTEGER = re.compile(r"\b(?:(?:unsigned|signed|short|long|int)\b\s*)+")
_UNSAID = re.compile(r"\b(?:const|struct|enum)\b|\(anonymous namespace\)::|&\s*$")


def canonical(name: str) -> str:
    """Drops `const` and a reference's `&` too: a capture's mode says the same."""
    name = _INTEGER.sub(_integer, _UNSAID.sub("", name))
    return re.sub(r"(?<=\d)[uUlL]+\b", "", name).replace("(void)", "()").replace(" ", "")


def _integer(match: re.Match[str]) -> str:
    words = match[0].split()
    size = [word for word in words if word in ("short", "long")] or ["int"]
    return " ".join(["unsigned"] * ("unsigned" in words) + size)
