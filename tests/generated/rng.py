"""Random choices, and the integer types that they choose among."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Int:
    bits: int
    signed: bool

    def __str__(self) -> str:
        return f"{'s' if self.signed else 'u'}{self.bits}"

    @property
    def promoted(self) -> "Int":
        return Int(max(self.bits, 32), self.signed)

    @property
    def wrapping(self) -> "Int":
        """The type in which to add and multiply, so that overflow is defined."""
        return Int(max(self.bits, 32), False)


U8, S8, U16, S16, U32, S32, U64, S64 = (
    Int(bits, signed) for bits in (8, 16, 32, 64) for signed in (False, True)
)
INTS = (U8, S8, U16, S16, U32, S32, U32, S32, U32, S32, U64, S64)


class Rng(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def one_of(self, *options: tuple[float, Callable[[], T]]) -> T:
        """Calls one of the functions, chosen by their weights."""
        weights, functions = zip(*options, strict=True)
        return self.choices(functions, weights)[0]()

    def integer_type(self) -> Int:
        return self.choice(INTS)

    def bit_pattern(self, bits: int) -> int:
        """Mostly a small number, or one near a power of two."""
        value = self.pick(
            self.randint(0, 9),
            self.randint(0, 70),
            -self.randint(1, 40),
            1 << self.randrange(bits),
            -(1 << self.randrange(bits)),
            (1 << self.randint(1, bits)) - 1,
            (1 << bits - 1) - self.randint(0, 40),
            (1 << 32) - self.randint(0, 40),
            self.getrandbits(bits),
        )
        return value % (1 << bits)
