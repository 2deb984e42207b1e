"""Judges the plugin's JSON for one closure against the program's own report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .debugger import Answer, Crash, Json, Refusal
from .language import Dialect, Truth


class Aspect(Enum):
    VALUE = "value"
    NAME = "name or line"


@dataclass(frozen=True)
class Finding:
    """Something that the plugin did not know or, far worse, got wrong."""

    wrong: bool
    aspect: Aspect
    where: tuple[str, ...]
    """The captures and children that lead to it from the closure."""
    message: str


@dataclass(frozen=True)
class Verdict:
    path: str
    captures: int
    values_right: int
    findings: tuple[Finding, ...]

    @property
    def wrong(self) -> bool:
        return any(finding.wrong for finding in self.findings)

    @property
    def named(self) -> bool:
        return all(finding.aspect is not Aspect.NAME for finding in self.findings)


def compare(truth: Truth, answer: Answer, source: Path, dialect: Dialect) -> Verdict:
    if isinstance(answer, Refusal | Crash):
        findings = list(_lost(truth, (), answer.message, wrong=isinstance(answer, Crash)))
    else:
        findings = list(_Comparer(truth, source, dialect).value(truth, answer, ()))
    spoiled = {finding.where[:1] for finding in findings if finding.aspect is Aspect.VALUE}
    right = sum((capture.name,) not in spoiled for capture in truth.captures)
    return Verdict(truth.name or "", len(truth.captures), right, tuple(findings))


Where = tuple[str, ...]


def _unknown(where: Where, message: str, aspect: Aspect = Aspect.VALUE) -> Finding:
    return Finding(False, aspect, where, message)


def _wrong(where: Where, message: str, aspect: Aspect = Aspect.VALUE) -> Finding:
    return Finding(True, aspect, where, message)


def _lost(truth: Truth, where: Where, why: str, wrong: bool = False) -> Iterator[Finding]:
    """A value that is not shown takes its line and its captures with it."""
    yield Finding(wrong, Aspect.VALUE if truth.line is None else Aspect.NAME, where, why)
    if truth.line is not None and where:
        yield _unknown(where, "not shown")
    for capture in truth.captures:
        yield _unknown((*where, capture.name or ""), "not shown")


def _field(
    where: Where, what: str, shown: object, *right: object, aspect: Aspect = Aspect.VALUE
) -> Iterator[Finding]:
    if shown is None:
        if right[0] is not None:
            yield _unknown(where, f"no {what}; it is {right[0]!r}", aspect)
    elif shown not in right or isinstance(shown, bool) != isinstance(right[0], bool):
        yield _wrong(where, f"{what} {shown!r}, but it is {right[0]!r}", aspect)


def _identities(truth: Truth) -> Iterator[str]:
    if truth.identity:
        yield truth.identity
    for part in truth.children + truth.captures:
        yield from _identities(part)


class _Comparer:
    def __init__(self, root: Truth, source: Path, dialect: Dialect) -> None:
        self._dialect = dialect
        self._references = Counter(_identities(root))
        self._source = source.resolve()

    def value(self, truth: Truth, shown: Json, where: Where) -> Iterator[Finding]:
        if truth.types:
            yield from self._type(where, "type", shown.get("type"), *truth.types)
        if shown.get("unavailable"):
            yield from _lost(truth, where, f"unavailable: {shown['unavailable']}")
        elif truth.nil_depth is not None:
            yield from self._nil(truth, shown, where)
        elif shown.get("summary") in self._dialect.empties:
            yield from _lost(truth, where, "shown as nil, but it is not", wrong=True)
        elif "link" in shown:
            if self._references[truth.identity or ""] < 2:
                yield from _lost(truth, where, "a link, but nothing else here is that object")
        elif truth.line is not None:
            yield from self._closure(truth, shown.get("closure"), where)
        else:
            dynamic_type = shown.get("dynamic_type")
            yield from self._type(where, "dynamic type", dynamic_type, truth.dynamic_type)
            # An enumerator's name is enough, without its number.
            if truth.case is None or "value" in shown:
                yield from _field(where, "value", shown.get("value"), truth.value)
            yield from _field(where, "case", shown.get("case"), truth.case)
            if truth.value is None:
                yield from self._children(truth, shown, where)

    def _type(self, where: Where, what: str, *names: str | None) -> Iterator[Finding]:
        """The first name is the one shown, and the others are right."""
        spelled = [self._dialect.canonical(name) if name else None for name in names]
        yield from _field(where, what, *spelled)

    def _nil(self, truth: Truth, shown: Json, where: Where) -> Iterator[Finding]:
        summary = shown.get("summary") or ""
        has_contents = "value" in shown or shown.get("children") or shown.get("closure")
        says_empty = any(
            word in summary if truth.nil_depth else summary.startswith(word)
            for word in self._dialect.empties
        )
        if has_contents or not says_empty:
            yield _wrong(where, f"shown as {summary!r}, but it is nil")

    def _children(self, truth: Truth, shown: Json, where: Where) -> Iterator[Finding]:
        children: list[Json] = shown.get("children") or []
        count = f"{len(children)} children, but it has {len(truth.children)}"
        if len(children) > len(truth.children):
            yield _wrong(where, count)
            return
        if len(children) < len(truth.children):
            admitted = shown.get("truncated") or shown.get("children") is None
            yield Finding(not admitted, Aspect.VALUE, where, count)
        if not truth.ordered:
            yield from self._unordered(truth.children, children, where)
            return
        for index, (expected, child) in enumerate(zip(truth.children, children, strict=False)):
            inside = (*where, expected.name or str(index))
            if expected.name:
                yield from _field(inside, "name", child.get("name"), expected.name)
            yield from self.value(expected, child, inside)

    def _unordered(
        self, truths: Sequence[Truth], children: Sequence[Json], where: Where
    ) -> Iterator[Finding]:
        """Pairs the best matches first, so that an unreadable element takes nobody's partner."""
        pairs = [
            (list(self.value(truth, child, (*where, f"[{j}]"))), i, j)
            for i, truth in enumerate(truths)
            for j, child in enumerate(children)
        ]
        pairs.sort(key=lambda pair: (sum(finding.wrong for finding in pair[0]), len(pair[0])))
        paired: dict[int, int] = {}
        for findings, i, j in pairs:
            if i not in paired and j not in paired.values():
                paired[i] = j
                yield from findings

    def _closure(self, truth: Truth, closure: Json | None, where: Where) -> Iterator[Finding]:
        if not closure:
            yield from _lost(truth, where, "not shown as a closure")
            return
        function = closure.get("function") or {}
        file = Path(function["file"]).resolve() if function.get("file") else None
        yield from _field(where, "file", file, self._source, aspect=Aspect.NAME)
        yield from _field(where, "line", function.get("line"), truth.line, aspect=Aspect.NAME)

        missing = {capture.name or "": capture for capture in truth.captures}
        slots = {f"#{slot}": name for slot, name in enumerate(missing)}
        for capture in closure.get("captures") or []:
            label = capture.get("name")
            name = slots.get(label, label)
            if name not in missing:
                yield _wrong(where, f"a capture {label!r} that it does not have", Aspect.NAME)
                continue
            expected, inside = missing.pop(name), (*where, name)
            if name != label:
                yield _unknown(inside, f"named {label}", Aspect.NAME)
            if capture.get("mode") and expected.modes:
                yield from _field(inside, "mode", capture["mode"], *expected.modes)
            yield from self.value(expected, capture, inside)
        for name in missing:
            yield _unknown((*where, name), "not shown")
            yield _unknown((*where, name), "not named", Aspect.NAME)
