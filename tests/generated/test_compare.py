"""The comparer must catch a wrong answer, and tell it from an honest gap."""

from pathlib import Path

import pytest

from .compare import compare
from .debugger import Crash, Refusal
from .language import Dialect, Truth

SOURCE = Path("/project/main.swift")
PRIMES = tuple(Truth(None, ("Int",), value=n) for n in (2, 3))
TRUTH = Truth(
    "fn",
    ("() -> Int",),
    line=7,
    captures=(
        Truth("count", ("Int",), value=1, modes=("box",)),
        Truth("primes", ("Set<Int>",), children=PRIMES, ordered=False),
        Truth("owner", ("Clock?",), nil_depth=0),
    ),
)


def integers(*numbers):
    return [{"type": "Int", "value": n} for n in numbers]


def judge(function=None, **changes):
    """The verdict on the right answer, with some fields of the named captures changed."""
    captures = [
        {"name": "count", "type": "Int", "value": 1, "mode": "box"},
        {"name": "primes", "type": "Set<Int>", "children": integers(3, 2)},
        {"name": "owner", "type": "Clock?", "summary": "nil"},
    ]
    closure = {
        "function": {"file": str(SOURCE), "line": 7} | (function or {}),
        "captures": [capture | changes.get(capture["name"], {}) for capture in captures],
    }
    return compare(TRUTH, {"type": "() -> Int", "closure": closure}, SOURCE, Dialect())


def test_the_right_answer_has_no_findings():
    verdict = judge()
    assert (verdict.findings, verdict.values_right, verdict.named) == ((), 3, True)


@pytest.mark.parametrize(
    "changes",
    [
        {"function": {"line": 8}},
        {"function": {"file": "/project/other.swift"}},
        {"count": {"name": "total"}},
        {"count": {"name": "#1"}},
        {"count": {"type": "Double"}},
        {"count": {"value": 2}},
        {"count": {"value": True}},
        {"count": {"mode": "value"}},
        {"count": {"summary": "nil"}},
        {"primes": {"children": integers(2, 2)}},
        {"primes": {"children": integers(2)}},
        {"primes": {"children": integers(2, 3, 5)}},
        {"owner": {"summary": "0x1000"}},
    ],
    ids=str,
)
def test_a_false_statement_is_wrong(changes):
    assert judge(**changes).wrong


@pytest.mark.parametrize(
    ("changes", "values_right", "named"),
    [
        ({"function": {"line": None}}, 3, False),
        ({"count": {"name": "#0"}}, 3, False),
        ({"count": {"type": None}}, 2, True),
        ({"count": {"unavailable": "no layout"}}, 2, True),
        ({"primes": {"children": integers(3), "truncated": True}}, 2, True),
    ],
    ids=str,
)
def test_an_admitted_gap_is_only_unknown(changes, values_right, named):
    verdict = judge(**changes)
    assert (verdict.wrong, verdict.values_right, verdict.named) == (False, values_right, named)


@pytest.mark.parametrize(("answer", "wrong"), [(Refusal("no name"), False), (Crash("died"), True)])
def test_no_answer_loses_every_capture(answer, wrong):
    verdict = compare(TRUTH, answer, SOURCE, Dialect())
    assert (verdict.wrong, verdict.values_right, verdict.named) == (wrong, 0, False)
