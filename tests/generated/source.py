"""The text of a program while it is being generated."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from random import Random
from typing import TypeVar

T = TypeVar("T")

WORDS = ("count", "total", "title", "limit", "state", "cache", "owner", "retry", "größe", "名前")


class Source:
    """The declarations so far, and the one random stream that every choice comes from."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.declarations: list[str] = []
        self._numbers = count(1)

    def name(self, stem: str | None = None) -> str:
        """No two names are alike, so one taken from another closure cannot pass as right."""
        return f"{stem or self.random.choice(WORDS)}{next(self._numbers)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: Mapping[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def several(self, low: int, high: int, make: Callable[[], T]) -> list[T]:
        return [make() for _ in range(self.random.randint(low, high))]

    def declare(self, *lines: str) -> None:
        self.declarations.append("\n".join(lines))


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
