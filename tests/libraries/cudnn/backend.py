"""Builds and runs graphs through cuDNN's graph API. Attributes go by their numbers."""

from itertools import count

import numpy as np

from tests.libraries.cudnn.client import TYPES, Tensor, dnn, handle, space
from tests.libraries.support.client import Failed, Handle

# Numbered as cudnnBackendDescriptorType_t.
POINTWISE, CONVOLUTION, ENGINE, CONFIG, HEURISTICS, PLAN = range(6)
GRAPH, VARIANTS, TENSOR = 15, 16, 17
# Numbered as cudnnBackendAttributeType_t.
HANDLE, DATA_TYPE, BOOLEAN, INT64, FLOAT, DOUBLE, POINTER, MODE, HEURISTICS_MODE = range(9)
POINTWISE_MODE, DESCRIPTOR, OPERATOR, CHAR, DISTRIBUTION = 14, 15, 18, 24, 29
ELEMENTS = {
    HANDLE: np.uint64,
    BOOLEAN: np.bool_,
    INT64: np.int64,
    FLOAT: np.float32,
    CHAR: np.uint8,
}
ELEMENTS |= {DOUBLE: np.float64, POINTER: np.uint64, DESCRIPTOR: np.uint64}
# Numbered as cudnnPointwiseMode_t.
ADD, MUL, DIV, SUB, EXP, NEG, RELU, GE, INDEX, SELECT = 0, 1, 6, 9, 13, 16, 100, 303, 501, 601
ids = count(1)


def new(kind):
    descriptor = Handle()
    dnn("BackendCreateDescriptor", kind, descriptor.out)
    return descriptor


def build(kind, attributes):
    """An attribute is a type and its elements, or else descriptors. None leaves it out."""
    descriptor = new(kind)
    for name, given in attributes.items():
        if given is not None:
            if not isinstance(given, tuple):
                given = (
                    DESCRIPTOR,
                    [each.value for each in (given if isinstance(given, list) else [given])],
                )
            elements = np.atleast_1d(np.array(given[1], ELEMENTS.get(given[0], np.int32)))
            dnn("BackendSetAttribute", descriptor, name, given[0], len(elements), elements)
    dnn("BackendFinalize", descriptor)
    return descriptor


def fetch(descriptor, name, kind, elements):
    found = np.zeros(1, np.int64)
    dnn("BackendGetAttribute", descriptor, name, kind, len(elements), found, elements)
    return elements[: found[0]]


class Value:
    """A tensor of a graph, whose data are at `address`. Without one it is virtual."""

    def __init__(
        self, shape, strides=None, dtype=np.float32, address=None, by_value=False, more={}
    ):
        self.shape, self.id, self.address = tuple(shape), next(ids), address
        self.strides = strides or [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
        layout = {901: (DATA_TYPE, TYPES[dtype]), 902: (INT64, shape), 903: (INT64, self.strides)}
        place = {906: (INT64, self.id), 907: (BOOLEAN, address is None), 908: (BOOLEAN, by_value)}
        self.value = build(TENSOR, {900: (INT64, 16)} | layout | place | more).value


class Graph:
    def __init__(self):
        self.operations, self.bound, self.scalars = [], [], []

    def bind(self, tensor, transposed=False):
        order = [*range(len(tensor.shape) - 2), -1, -2] if transposed else range(len(tensor.shape))
        shape, strides = ([each[axis] for axis in order] for each in (tensor.shape, tensor.strides))
        self.bound.append(Value(shape, strides, tensor.dtype, tensor.data.address))
        return self.bound[-1]

    def column(self, numbers):
        """An integer for each sequence."""
        return self.bind(Tensor(np.reshape(numbers, (-1, 1, 1, 1)), np.int32))

    def ragged(self, tensor, lengths):
        """`tensor` has the heads of each token of each sequence."""
        _, heads, width = tensor.shape
        token, longest = heads * width, max(lengths)
        offsets = {913: self.column(np.cumsum([0, *lengths]) * token)}
        layout = (len(lengths), heads, longest, width), (longest * token, width, token, 1)
        self.bound.append(Value(*layout, tensor.dtype, tensor.data.address, more=offsets))
        return self.bound[-1]

    def scalar(self, number, dtype=np.float32):
        self.scalars.append(np.array([number], dtype))
        self.bound.append(Value([1] * 4, None, dtype, self.scalars[-1].ctypes.data, True))
        return self.bound[-1]

    def add(self, kind, attributes):
        self.operations.append(build(kind, attributes))

    def convolve(self, at, problem, x, w, y, alpha=1, beta=0, after=None):
        """`at` says which of x, w and y is the result."""
        wide = problem.dtype == np.float64
        lists = (
            problem.dilations,
            problem.strides,
            after or problem.padding,
            problem.padding,
            len(problem.strides),
        )
        settings = {100: (DATA_TYPE, int(wide)), 101: (MODE, int(not problem.flipped))}
        how = build(
            CONVOLUTION, settings | {102 + i: (INT64, each) for i, each in enumerate(lists)}
        )
        kind, first = ((12, 706), (11, 712), (10, 700))[at]
        factors = ((DOUBLE if wide else FLOAT, factor) for factor in (alpha, beta))
        self.add(kind, dict(enumerate((*factors, how, w, x, y), first)))

    def map(self, mode, x, b=None, condition=None, to=None, settings={}):
        to = to or Value(np.broadcast_shapes(*(each.shape for each in (x, b, condition) if each)))
        how = build(POINTWISE, {0: (POINTWISE_MODE, mode), 1: (DATA_TYPE, 0)} | settings)
        operands = {757: b, 756: to} if 200 <= mode < 300 else {752: b, 753: to, 758: condition}
        self.add(13, {750: how, 751: x} | operands)
        return to

    def multiply(self, a, b, to=None):
        to = to or Value([*a.shape[:-1], b.shape[-1]])
        self.add(19, {1520: a, 1521: b, 1522: to, 1523: build(18, {1500: (DATA_TYPE, 0)})})
        return to

    def reduce(self, operator, x, to=None):
        to = to or Value([*x.shape[:-1], 1])
        self.add(
            22,
            {
                1610: x,
                1611: to,
                1612: build(21, {1600: (OPERATOR, operator), 1601: (DATA_TYPE, 0)}),
            },
        )
        return to

    def descriptor(self):
        return build(GRAPH, {800: (HANDLE, handle().value), 801: self.operations})

    def plan(self):
        """That of the first engine which can make one."""
        graph = self.descriptor()
        for mode in 3, 2:
            heuristics = build(HEURISTICS, {200: (HEURISTICS_MODE, mode), 201: graph})
            room = np.array([new(CONFIG).value for _ in range(20)], np.uint64)
            for config in fetch(heuristics, 202, DESCRIPTOR, room):
                try:
                    return build(PLAN, {400: (HANDLE, handle().value), 401: (DESCRIPTOR, config)})
                except Failed:
                    continue
        raise Failed("no engine makes a plan")

    def variants(self, plan):
        work = space(fetch(plan, 402, INT64, np.zeros(1, np.int64))[0])[0]
        names, addresses = zip(*((each.id, each.address) for each in self.bound), strict=True)
        return build(
            VARIANTS,
            {1000: (INT64, names), 1001: (POINTER, addresses), 1003: (POINTER, work.address)},
        )

    def run(self, plan=None):
        plan = plan or self.plan()
        dnn("BackendExecute", handle(), plan, self.variants(plan))
