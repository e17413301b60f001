"""Kernels that Triton compiles for the device presented agree with PyTorch on the CPU."""

import unittest

import torch
import triton
import triton.language as tl
from torch.testing import assert_close


@triton.jit
def normalise_rows(source, target, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * width + columns
    row = tl.load(source + places, columns < width, 0.0)
    tl.store(target + places, tl.cumsum(row) / tl.sqrt(tl.sum(row * row)), columns < width)


@triton.jit
def count_values(values, counts, BLOCK: tl.constexpr):
    tl.atomic_add(counts + tl.load(values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)), 1)


@triton.jit
def multiply(left, right, target, order, TILE: tl.constexpr):
    steps = tl.arange(0, TILE)
    rows = tl.program_id(0) * TILE + steps[:, None]
    columns = tl.program_id(1) * TILE + steps[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for depth in range(0, order, TILE):
        a = tl.load(left + rows * order + depth + steps[None, :])
        b = tl.load(right + (depth + steps[:, None]) * order + columns)
        total = tl.dot(a, b, total)
    tl.store(target + rows * order + columns, total)


class Triton(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def test_masks_scans_and_reductions(self) -> None:
        x, y = torch.randn(19, 300), torch.empty(19, 300, device="cuda")
        normalise_rows[(19,)](x.cuda(), y, 300, 512)
        assert_close(y.cpu(), x.cumsum(1) / x.norm(dim=1, keepdim=True))

    def test_atomics(self) -> None:
        values, counts = torch.randint(50, (4096,)), torch.zeros(50, dtype=torch.int32).cuda()
        count_values[(16,)](values.cuda(), counts, 256)
        self.assertEqual(counts.tolist(), values.bincount().tolist())

    def test_a_pipelined_product_on_the_tensor_cores(self) -> None:
        a, b = torch.randint(-4, 5, (2, 192, 192)).float()
        c = torch.empty(192, 192, device="cuda")
        kernel = multiply[(3, 3)](a.half().cuda(), b.half().cuda(), c, 192, 64, num_stages=3)
        self.assertIn("wgmma", kernel.asm["ptx"])
        assert_close(c.cpu(), a @ b, rtol=0, atol=0)
