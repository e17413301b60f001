"""PyTorch, on its default settings, gives on the device what it gives on the CPU."""

import copy
import os
import subprocess
import sys
import unittest
from collections.abc import Callable

import torch
from torch import nn
from torch.testing import assert_close


def trained(model: nn.Module, x: torch.Tensor) -> list[torch.Tensor]:
    """The loss and the parameters after two steps."""
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(2):
        y = model(x)
        loss = ((y[0] if isinstance(y, tuple) else y) - 1).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return [loss, *model.parameters()]


class Torch(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def assert_agrees(self, function: Callable, *operands: torch.Tensor, within=1e-4) -> None:
        on_device = function(*(operand.cuda() for operand in operands))
        assert_close(on_device, function(*operands), rtol=within, atol=within, check_device=False)

    def assert_trains(self, model: nn.Module, x: torch.Tensor) -> None:
        self.assert_agrees(lambda x: trained(copy.deepcopy(model).to(x.device), x), x)

    def test_the_device_is_margays(self) -> None:
        self.assertRegex(torch.cuda.get_device_name(), "^Margay")

    def test_its_own_kernels(self) -> None:
        self.assert_agrees(
            lambda x: (x.T.erf(), x.sort(), x.topk(5), x.cumsum(1), x.var(0), x[x > 1].unique()),
            torch.randn(37, 301),
        )

    def test_a_convolutional_network(self) -> None:
        layers = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.GELU(), nn.MaxPool2d(2)
        model = nn.Sequential(*layers, nn.ConvTranspose2d(8, 4, 2, 2, groups=2))
        self.assert_trains(model, torch.randn(2, 3, 12, 12))

    def test_a_recurrent_network(self) -> None:
        self.assert_trains(nn.LSTM(6, 10, 2, bidirectional=True), torch.randn(5, 3, 6))

    def test_a_transformer(self) -> None:
        self.assert_trains(nn.TransformerEncoderLayer(32, 2, 48, 0.0), torch.randn(20, 2, 32))

    def test_attention_in_half_precision(self) -> None:
        def attend(x: torch.Tensor) -> tuple[torch.Tensor, ...]:
            y = nn.functional.scaled_dot_product_attention(*x.requires_grad_(), is_causal=True)
            return y, *torch.autograd.grad(y.sum(), x)

        self.assert_agrees(attend, torch.randn(3, 1, 2, 70, 64).half(), within=1e-2)

    def test_attention_with_a_bias_of_any_layout(self) -> None:
        def attend(x: torch.Tensor, bias: torch.Tensor) -> tuple[torch.Tensor, ...]:
            y = nn.functional.scaled_dot_product_attention(*x.requires_grad_(), bias)
            return y, *torch.autograd.grad(y.square().sum(), x)

        x = torch.randn(3, 2, 4, 8, 16).half()
        transposed = torch.randn(2, 8, 4, 8).transpose(1, 2)
        for bias in transposed, torch.randn(1, 4, 8, 8), torch.randn(2, 4, 1, 8):
            self.assert_agrees(attend, x, bias.half(), within=2e-2)

    def test_linear_algebra_transforms_and_sparse_matrices(self) -> None:
        def compute(a: torch.Tensor) -> tuple[torch.Tensor, ...]:
            dense = torch.linalg.solve(a, a.T), torch.linalg.svdvals(a), torch.fft.rfft2(a)
            return *dense, a.relu().to_sparse() @ a

        self.assert_agrees(compute, torch.randn(20, 20).double(), within=1e-9)

    def test_a_captured_graph(self) -> None:
        x = torch.randn(16, 16).cuda()
        (x @ x).relu()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = (x @ x).relu()
        x.copy_(-2 * torch.eye(16))
        graph.replay()
        assert_close(y.cpu(), 4 * torch.eye(16))

    def test_running_out_of_memory(self) -> None:
        with self.assertRaises(torch.OutOfMemoryError):
            torch.empty(1 << 42, device="cuda")

    def test_expandable_segments(self) -> None:
        done = subprocess.run(
            [sys.executable, "-c", "import torch; print(int(torch.ones(999).cuda().sum()))"],
            env=os.environ | {"PYTORCH_ALLOC_CONF": "expandable_segments:True"},
            capture_output=True,
            text=True,
        )
        self.assertEqual((done.stdout, done.stderr), ("999\n", ""))

    def test_the_profiler(self) -> None:
        with torch.profiler.profile(acc_events=True) as profile:
            x = torch.ones(64, 64).cuda().sin()
            (x @ x).sum().item()
        kernels = {event.name: [each.name for each in event.kernels] for event in profile.events()}
        self.assertRegex(kernels["aten::sin"][0], "sin_kernel")
        self.assertRegex(kernels["aten::mm"][0], "^cublas")
        self.assertIn("Memcpy HtoD (Pageable -> Device)", kernels)
        self.assertIn("cudaLaunchKernel", kernels)
