"""The convolutions that both of cuDNN's APIs are given."""

from dataclasses import dataclass

import numpy as np

from tests.libraries.cudnn.client import Tensor
from tests.libraries.support.values import integers


@dataclass
class Problem:
    x: tuple[int, ...]
    w: tuple[int, ...]
    padding: tuple[int, ...] = (0, 0)
    strides: tuple[int, ...] = (1, 1)
    dilations: tuple[int, ...] = (1, 1)
    dtype: type = np.float32
    last: bool = False
    flipped: bool = False

    @property
    def y(self):
        axes = zip(self.x[2:], self.w[2:], self.padding, self.strides, self.dilations, strict=True)
        return (
            self.x[0],
            self.w[0],
            *((x + 2 * p - (w - 1) * d - 1) // s + 1 for x, w, p, s, d in axes),
        )

    def operands(self):
        """x, w and y. Their elements are so small that bfloat16 holds the sums exactly."""
        return [
            Tensor(integers(shape, float, 1), self.dtype, self.last)
            for shape in (self.x, self.w, self.y)
        ]


PROBLEMS = {
    "plain": Problem((2, 3, 6, 5), (4, 3, 3, 2)),
    "flipped": Problem((2, 3, 6, 5), (4, 3, 3, 2), (1, 2), (2, 1), flipped=True),
    "strided": Problem((1, 2, 11, 10), (3, 2, 4, 2), (2, 0), (3, 4), dtype=np.float64),
    "dilated": Problem((2, 2, 9, 12), (3, 2, 3, 3), (1, 3), (2, 2), (2, 3)),
    "grouped": Problem((2, 6, 5, 5), (9, 2, 3, 3), (1, 1)),
    "depthwise": Problem((2, 8, 7, 7), (8, 1, 3, 3), (1, 1), (2, 2), dtype=np.float16, last=True),
    "bfloat16": Problem((2, 8, 5, 5), (16, 8, 3, 3), (1, 1), dtype=np.uint16, last=True),
    "volume": Problem((2, 2, 5, 4, 6), (3, 2, 2, 3, 2), (0, 1, 1), (2, 1, 2), (1, 1, 2)),
    "several blocks": Problem((2, 20, 27, 26), (70, 20, 3, 3), (1, 1)),
    "several blocks, channels last": Problem((2, 36, 27, 26), (24, 36, 3, 3), (1, 1), last=True),
}
