"""Where matrices are in shared memory, by the canonical layouts of the PTX manual."""

from dataclasses import dataclass

import numpy as np

from tests.blackwell.sums import fields

# For each swizzle mode, the bytes of its span and of its atom.
SWIZZLES = {0: (16, 16), 6: (32, 16), 4: (64, 16), 2: (128, 16), 1: (128, 32)}
BITS = {"e2m1": 4, "e2m3": 6, "e3m2": 6, "f16": 16, "bf16": 16, "tf32": 32}


def layout(index, shape, strides):
    """What a CuTe layout gives for an index."""
    total = 0
    for size, stride in zip(shape, strides, strict=True):
        total, index = total + index % size * stride, index // size
    return total


@dataclass
class Matrix:
    mode: int
    start: int
    leading: int
    stride: int
    transposed: bool = False

    def words(self):
        return [self.start >> 4 | self.leading << 12, self.stride >> 4 | 1 << 14 | self.mode << 29]

    def pieces(self, shared, lines, count):
        """The first `count` pieces of 16 bytes of each line."""
        span, atom = SWIZZLES[self.mode]
        down, along = (
            (self.leading, self.stride)
            if self.transposed and span == 16
            else (self.stride, self.leading)
        )
        address = self.start + (
            layout(np.arange(lines), (128 // atom, lines), (span, down))[:, None]
            + layout(np.arange(count), (span // 16, count), (16, along))
        )
        address ^= address // 128 % (span // atom) * atom
        return shared.view(np.uint8)[address[..., None] + np.arange(16)]

    def read(self, shared, rows, depth, name, padded):
        """The bits of its elements. If it is `padded`, each sixteen have 16 bytes."""
        bits = BITS.get(name, 8)
        each = 16 if padded else 128 // bits
        lines, length = (depth, rows) if self.transposed else (rows, depth)
        pieces = self.pieces(shared, lines, -(-length // each))[..., : each * bits // 8]
        elements = fields(pieces, bits).reshape(lines, -1)[:, :length]
        return elements.T if self.transposed else elements


def random_matrix(random, transposed=False, words=False):
    mode = 1 if transposed and words else int(random.choice([0, 2, 4, 6]))
    start, leading, stride = (int(random.integers(1, limit)) * 16 for limit in (64, 64, 56))
    span = SWIZZLES[mode][0]
    return Matrix(
        mode,
        start // 32 * 32 * 4 + (0 if transposed else 32 * (start // 16 % 2)) % span,
        leading,
        stride,
        transposed,
    )
