"""Recurrent networks, and the loss of connectionist temporal classification."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tests.libraries.cudnn.client import (
    TOLERANCES,
    TYPES,
    Tensor,
    described,
    dnn,
    handle,
    ints,
    space,
    trial,
)
from tests.libraries.support.client import Device, Handle
from tests.libraries.support.values import scalar, show, uniform

RELU, TANH, LSTM, GRU = range(4)
BY_STEP, PACKED, BY_SEQUENCE = range(3)
FMA_MATH = 3


@dataclass
class Network:
    cell: int
    layers: int = 2
    directions: int = 2
    biases: int = 2
    skips: int = 0
    input: int = 3
    hidden: int = 5
    output: int = 5
    dtype: type = np.float32
    layout: int = PACKED
    lengths: tuple[int, ...] = (4, 4, 2, 1)
    clip: float = 0

    def descriptor(self, dropout=None):
        modes = 0, self.cell, self.biases, self.directions - 1, self.skips
        types = (
            TYPES[self.dtype],
            int(self.dtype == np.float64),
            FMA_MATH * (self.dtype == np.float32),
        )
        sizes = self.input, self.hidden, self.output, self.layers
        dropout = dropout or described("Dropout", handle(), np.float32(0), None, 0, 0)
        padded = int(self.layout != PACKED)
        how = described(
            "RNN", *modes, *types, *sizes, dropout, padded, setter="SetRNNDescriptor_v8"
        )
        if self.clip:
            dnn("RNNSetClip_v9", how, 1, -self.clip, self.clip)
        return how

    def real(self, *shape):
        return Tensor(uniform(shape, float), self.dtype)

    def sequences(self, width):
        """A descriptor, and the data and their gradient."""
        steps, batch = max(self.lengths), len(self.lengths)
        settings = TYPES[self.dtype], self.layout, steps, batch, width, ints(*self.lengths)
        rows = sum(self.lengths) if self.layout == PACKED else steps * batch
        return (
            described("RNNData", *settings, scalar(0.5, self.dtype)),
            self.real(rows, width),
            self.real(rows, width),
        )

    def states(self, width):
        """The first and the last state, and their gradients."""
        return [
            self.real(self.layers * self.directions, len(self.lengths), width) for _ in range(4)
        ]


NETWORKS = {
    "relu": Network(RELU, directions=1),
    "tanh": Network(TANH, biases=1, layout=BY_STEP, lengths=(2, 4, 1, 3)),
    "lstm": Network(LSTM, layout=BY_SEQUENCE, lengths=(2, 4, 1, 3)),
    "gru": Network(GRU, layers=3, dtype=np.float64),
    "half": Network(GRU, layers=1, dtype=np.float16, biases=3),
    "no bias": Network(LSTM, layers=1, directions=1, biases=0),
    "input bias": Network(GRU, layers=1, directions=1, biases=1),
    "projection": Network(LSTM, output=2),
    "skipped input": Network(LSTM, skips=1, input=5),
    "clipped": Network(LSTM, layers=1, clip=0.25),
    "empty sequence": Network(LSTM, layers=1, layout=BY_STEP, lengths=(2, 0, 3)),
}


def place_of(pointer, descriptor, weights):
    if not pointer.value:
        return [-1]
    found = np.zeros((4, 3), np.int32)
    dnn("GetTensorNdDescriptor", descriptor, 3, *found)
    return [pointer.value - weights.address, *found[2], *found[3]]


def case_places_of_weights():
    for label, net in NETWORKS.items():
        how = net.descriptor()
        weights, size = space(dnn.get(np.uint64, "GetRNNWeightSpaceSize", handle(), how))
        print(label, size)
        parts = {LSTM: 8 + (net.output != net.hidden), GRU: 6}.get(net.cell, 2)
        for unit in range(net.layers * net.directions):
            places = []
            for part in range(parts):
                matrix, bias = ((Handle(), dnn.create("CreateTensorDescriptor")) for _ in range(2))
                results = matrix[1], matrix[0].out, bias[1], bias[0].out
                dnn("GetRNNWeightParams", handle(), how, unit, size, weights, part, *results)
                places += [place_of(*found, weights) for found in (matrix, bias)]
            print(
                *(place[0] for place in places),
                "|",
                *places[0][1:],
                "|",
                *places[-2][1:],
                "|",
                *places[1][1:],
            )


def train(label, net):
    how, lengths = net.descriptor(), Device(ints(*net.lengths))
    (of_x, x, dx), (of_y, y, dy) = (
        net.sequences(net.input),
        net.sequences(net.output * net.directions),
    )
    (hx, hy, dhx, dhy), (cx, cy, dcx, dcy) = net.states(net.output), net.states(net.hidden)
    size = dnn.get(np.uint64, "GetRNNWeightSpaceSize", handle(), how)
    w, dw = (net.real(int(size) // np.dtype(net.dtype).itemsize) for _ in range(2))
    sizes = np.zeros((2, 1), np.uint64)
    dnn("GetRNNTempSpaceSizes", handle(), how, 1, of_x, *sizes)
    spaces = *space(sizes[0, 0])[::-1], *space(sizes[1, 0])[::-1]
    data = lengths, of_x, x.data, of_y, y.data
    absent = hx.descriptor(), None, None, cx.descriptor(), None, None
    dnn("RNNForward", handle(), how, 0, *data, *absent, size, w.data, *spaces[:2], 0, None)
    show(f"{label} inference", y, TOLERANCES[net.dtype])
    dnn(
        "RNNForward",
        handle(),
        how,
        1,
        *data,
        *hx.both(),
        hy.data,
        *cx.both(),
        cy.data,
        size,
        w.data,
        *spaces,
    )
    for name, result in dict(y=y, hy=hy, cy=cy).items():
        show(f"{label} {name}", result, TOLERANCES[net.dtype])
    if net.clip:
        return
    states = *hx.both(), dhy.data, dhx.data, *cx.both(), dcy.data, dcx.data
    dnn(
        "RNNBackwardData_v8",
        handle(),
        how,
        lengths,
        of_y,
        y.data,
        dy.data,
        of_x,
        dx.data,
        *states,
        size,
        w.data,
        *spaces,
    )
    dnn(
        "RNNBackwardWeights_v8",
        handle(),
        how,
        0,
        lengths,
        of_x,
        x.data,
        *hx.both(),
        of_y,
        y.data,
        size,
        dw.data,
        *spaces,
    )
    for name, result in dict(dx=dx, dhx=dhx, dcx=dcx, dw=dw).items():
        show(f"{label} {name}", result, TOLERANCES[net.dtype])


def case_training():
    for label, net in NETWORKS.items():
        with trial(label):
            train(label, net)


def loss(how, scores, targets, on_device):
    gradient, costs = (
        Tensor(np.full(scores.shape, 9)),
        Device(np.full(scores.shape[1], 9, np.float32)),
    )
    like = scores.descriptor()
    if on_device:
        work, size = space(
            dnn.get(np.uint64, "GetCTCLossWorkspaceSize_v8", handle(), 0, how, like, like)
        )
        dnn(
            "CTCLoss_v8",
            handle(),
            0,
            how,
            *scores.both(),
            *map(Device, targets),
            costs,
            *gradient.both(),
            size,
            work,
        )
    else:
        work = space(
            dnn.get(np.uint64, "GetCTCLossWorkspaceSize", handle(), like, like, *targets, 0, how)
        )
        dnn("CTCLoss", handle(), *scores.both(), *targets, costs, *gradient.both(), 0, how, *work)
    return costs, gradient


def case_connectionist_loss():
    # The labels, their lengths and the lengths of the inputs.
    targets = {
        "whole": (ints(1, 2), ints(2), ints(4)),
        "repeated": (ints(2, 2), ints(2), ints(4)),
        "short": (ints(1), ints(1), ints(2)),
        "impossible": (ints(1, 1, 1), ints(3), ints(4)),
        "batch": (ints(1, 2, 2, 1, 2, 1), ints(2, 1, 3), ints(4, 4, 4)),
    }
    for (name, target), softmax, skips, on_device in product(
        targets.items(), (0, 1), (0, 1), (0, 1)
    ):
        with trial(f"{name} {softmax} {skips} {on_device}") as label:
            how = described("CTCLoss", 0, softmax, skips, 3, setter="SetCTCLossDescriptor_v9")
            scores = np.exp(uniform((4, len(target[1]), 3), float))
            scores /= 1 if softmax else scores.sum(2, keepdims=True)
            for result in loss(how, Tensor(scores), target, on_device):
                show(label, result, 1e-4)
    for nan in 0, 1:
        how = described("CTCLoss", 0, 1, nan, setter="SetCTCLossDescriptorEx")
        for result in loss(how, Tensor(uniform((4, 1, 3), float)), targets["impossible"], False):
            show(f"impossible, by the older setting {nan}", result)
