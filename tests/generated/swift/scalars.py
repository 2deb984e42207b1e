"""Types with no parts, and literals of them."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

CHARACTERS = ("a", "Z", "7", " ", "é", "ß", "語", "ж", "🙂", "🇳🇴", "e\u0301", '"', "\\", "\n")
PLAIN = "abcdefghijklmnopqrstuvwxyz 0123456789"


@dataclass(frozen=True)
class Type:
    name: str
    value: Callable[[], str]
    """Makes a new expression, for a place that already has this type."""
    private: bool = False
    """Whatever mentions a private type has to be private too."""
    is_reference: bool = False
    is_tuple: bool = False

    def typed_value(self) -> str:
        return f"{self.value()} as {self.name}"


def integer(random: Random) -> Type:
    width = random.choice(["", "", "", "8", "16", "32", "64"])
    signed = random.random() < 0.6
    bits = int(width or 64)
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)

    def value() -> str:
        edge = random.choice([low, high, 0])
        return str(random.choice([edge, random.randint(0, 99), random.randint(low, high)]))

    return Type(f"{'' if signed else 'U'}Int{width}", value)


def floating(random: Random) -> Type:
    name, code = random.choice([("Double", "d"), ("Float", "f")])

    def value() -> str:
        number = random.uniform(-9, 9) * 10.0 ** random.randint(-20, 20)
        number = random.choice([number, random.randint(-400, 400) / 8, random.randint(0, 99) / 10])
        return repr(struct.unpack(code, struct.pack(code, number))[0])

    return Type(name, value)


def boolean(random: Random) -> Type:
    return Type("Bool", lambda: random.choice(["true", "false"]))


def string(random: Random) -> Type:
    def value() -> str:
        # Up to 15 bytes fit in the String itself.
        length = random.choice([0, random.randint(1, 14), 15, 16, random.randint(17, 70)])
        text = _quoted("".join(random.choices(random.choice([PLAIN, CHARACTERS]), k=length)))
        return random.choice([text, f"onHeap({text})"])

    return Type("String", value)


def character(random: Random) -> Type:
    too_long_to_be_inline = "👨\u200d👩\u200d👧\u200d👦"
    return Type("Character", lambda: _quoted(random.choice([*CHARACTERS, too_long_to_be_inline])))


def substring(random: Random) -> Type:
    text = string(random).value
    return Type(
        "Substring", lambda: f"slice({text()}, {random.randint(0, 5)}, {random.randint(0, 30)})"
    )


def integer_range(random: Random) -> Type:
    return Type("Range<Int>", lambda: f"({random.randint(0, 9)}..<{random.randint(9, 10**6)})")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
