"""Faults, refusals, and results that a GPU does not settle."""

import ctypes
import zlib

import numpy as np

from tests.libraries.cudnn.backend import (
    ADD,
    CHAR,
    DISTRIBUTION,
    INT64,
    PLAN,
    Graph,
    Value,
    build,
    new,
)
from tests.libraries.cudnn.client import Tensor, described, dnn, handle, ints, space, trial, unset
from tests.libraries.cudnn.convolutions import prepared
from tests.libraries.cudnn.graphs import paged_attention
from tests.libraries.cudnn.problems import PROBLEMS, Problem
from tests.libraries.cudnn.sequences import GRU, LSTM, Network, loss
from tests.libraries.support.client import Device, cuda
from tests.libraries.support.values import uniform

PLAIN = PROBLEMS["plain"]


def case_short_output():
    x, w, y = PLAIN.operands()
    y.data = Device(np.zeros(10, np.float32))
    dnn("ConvolutionForward", *prepared("Forward", PLAIN, x, w, y))


def softmax_loss(scores, targets, on_device):
    how = described("CTCLoss", 0, 1, 0, 3, setter="SetCTCLossDescriptor_v9")
    return loss(how, Tensor(scores), targets, on_device)


def case_bad_label():
    softmax_loss(np.zeros((4, 1, 3)), (ints(3), ints(1), ints(4)), True)


def case_short_and_impossible():
    _, gradient = softmax_loss(np.zeros((4, 1, 3)), (ints(1, 1), ints(2), ints(2)), True)
    print(gradient.get().any())


def case_bad_page():
    paged_attention([3, 5, 4, 0, 1, 2, 2, 0])


def case_unwritten_input():
    x, w, y = PLAIN.operands()
    x.data.address = cuda.create("Malloc", 4 * np.prod(PLAIN.x)).value
    dnn("ConvolutionForward", *prepared("Forward", PLAIN, x, w, y))


def refused(action, *arguments):
    """The reason is cleared once it has been read."""
    with trial("refused"):
        action(*arguments)
    for _ in range(2):
        reason = ctypes.create_string_buffer(200)
        dnn.status("GetLastErrorString", reason, 200)
        print(reason.value.decode(), end="|")
    print()


def plan_from(json):
    build(PLAN, {405: (CHAR, np.frombuffer(json.encode(), np.uint8))})


def draw_uniformly():
    graph = Graph()
    rng = build(32, {2300: (DISTRIBUTION, 1)})
    graph.add(33, {2310: graph.bind(unset((4,))), 2311: (INT64, 7), 2312: rng})


def attend_to(length):
    graph, shape = Graph(), (1, 1, length, 8)
    graph.add(41, {name: Value(shape, address=16) for name in range(2800, 2804)})
    graph.plan()


def case_refusals():
    arguments = prepared("Forward", PLAIN, *PLAIN.operands())
    refused(dnn, "ConvolutionForward", *arguments[:7], 8, *arguments[8:])
    refused(dnn, "SetTensor4dDescriptor", arguments[2], 2, 5, 1, 4, 1, 1)
    refused(Value, [1] * 9)
    refused(Value, [1 << 30] * 2)
    refused(new, 27)
    refused(build, 41, {2806: Value([1])})
    refused(draw_uniformly)
    refused(attend_to, 1 << 16)
    refused(plan_from, '{"engineId": 0}')
    refused(Training(Network(LSTM, clip=1.0), 0).gradient)


def add_in_a_circle():
    graph, x, y = Graph(), Value([4]), Value([4])
    graph.map(ADD, x, x, to=y)
    graph.map(ADD, y, y, to=x)
    graph.plan()


def case_mistakes():
    refused(add_in_a_circle)
    refused(Graph().map, ADD, Value([4]), Value([4]), None, Value([5]))
    refused(softmax_loss, np.zeros((4, 1, 3)), (ints(1), ints(1), ints(5)), False)
    refused(plan_from, '{"margayDescriptor": [5, [[401, 15, [], []]]]}')
    nested = '{"margayDescriptor": ' + "[5, [[401, 15, [], [" * 50 + "]]]]" * 50 + "}"
    refused(plan_from, nested)


def case_no_labels():
    """NVIDIA's library gives a loss of 0, or leaves out a step. Only blanks give no labels."""
    costs, gradient = softmax_loss(np.zeros((4, 1, 3)), (ints(1), ints(0), ints(4)), False)
    print(
        np.allclose(costs.get(), 4 * np.log(3)), np.allclose(gradient.get(), [-2 / 3, 1 / 3, 1 / 3])
    )


class Training:
    """Each forward pass starts from one seed, so it drops the same elements."""

    def __init__(self, net, probability):
        self.net, self.probability = net, np.float32(probability)
        self.of_x, self.x, self.dx = net.sequences(net.input)
        self.of_y, self.y, self.dy = net.sequences(net.output * net.directions)
        self.size = dnn.get(np.uint64, "GetRNNWeightSpaceSize", handle(), net.descriptor())
        self.w = net.real(int(self.size) // np.dtype(net.dtype).itemsize)

    def forward(self, shift=0):
        states = space(dnn.get(np.uint64, "DropoutGetStatesSize", handle()))
        self.how = self.net.descriptor(described("Dropout", handle(), self.probability, *states, 5))
        reserve = dnn.get(np.uint64, "GetRNNTempSpaceSizes", handle(), self.how, 1, self.of_x, None)
        self.spaces = self.size, self.w.data, 0, None, *space(reserve)[::-1]
        data = self.of_x, self.x.like(self.x.get() + shift).data, self.of_y, self.y.data
        dnn("RNNForward", handle(), self.how, 1, None, *data, *[None] * 6, *self.spaces)
        return (self.y.get() * self.dy.get()).sum()

    def gradient(self):
        self.forward()
        data = self.of_y, self.y.data, self.dy.data, self.of_x, self.dx.data
        dnn("RNNBackwardData_v8", handle(), self.how, None, *data, *[None] * 8, *self.spaces)
        return self.dx.get()


def case_dropout_between_layers():
    training = Training(Network(GRU, layers=3, dtype=np.float64), 0.5)
    step = 1e-6 * uniform(training.x.shape, float)
    change = (training.forward(step) - training.forward(-step)) / 2
    dropped = training.forward()
    print(np.isclose((training.gradient() * step).sum(), change, 1e-6, 0), end=" ")
    training.probability = np.float32(0)
    print(not np.isclose(training.forward(), dropped))


def case_depthwise_in_both_layouts():
    """With the channels last, it is the groups that fill the vectors."""
    first = Problem((2, 83, 13, 12), (83, 1, 3, 2), (1, 1), (1, 2))
    for at, name in enumerate(("BackwardData", "BackwardFilter", "Forward")):
        operands = first.operands()
        others = [Tensor(each.get(), last=True) for each in operands]
        for tensors in operands, others:
            dnn(f"Convolution{name}", *prepared(name, first, *tensors))
        print((operands[at].get() == others[at].get()).all())


def case_bits():
    problem = PROBLEMS["several blocks"]
    for at, name in enumerate(("BackwardData", "BackwardFilter", "Forward")):
        operands = [Tensor(uniform(shape, float)) for shape in (problem.x, problem.w, problem.y)]
        dnn(f"Convolution{name}", *prepared(name, problem, *operands))
        print(f"#{zlib.crc32(operands[at].get().tobytes())}")
