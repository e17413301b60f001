"""The graph API: convolutions, fusions and attention."""

from itertools import product

import numpy as np

from tests.libraries.cudnn.backend import (
    ADD,
    CHAR,
    DOUBLE,
    HANDLE,
    INT64,
    MUL,
    NEG,
    PLAN,
    RELU,
    TENSOR,
    Graph,
    Value,
    build,
    fetch,
    new,
)
from tests.libraries.cudnn.client import Tensor, category, handle, trial, unset
from tests.libraries.cudnn.problems import PROBLEMS, Problem
from tests.libraries.support.values import integers, show, uniform

# An engine may sum by Winograd's method, or by Fourier's.
INEXACT = 1e-4


def case_convolutions():
    for label, problem in PROBLEMS.items():
        for at in range(3):
            with trial(f"{label} {at}"):
                graph, operands = Graph(), problem.operands()
                graph.convolve(at, problem, *map(graph.bind, operands), 2, -1)
                graph.run()
                show(f"{label} {at}", operands[at], INEXACT)


def case_unequal_padding():
    problem = Problem((2, 8, 6, 6), (8, 8, 3, 3), (0, 1), (2, 2), dtype=np.float16, last=True)
    for at in range(3):
        with trial(f"pass {at}"):
            graph, (x, w, _) = Graph(), problem.operands()
            operands = x, w, x.like(integers((2, 8, 3, 3), float, 1))
            graph.convolve(at, problem, *map(graph.bind, operands), after=(1, 0))
            graph.run()
            show(f"pass {at}", operands[at], INEXACT)


def fused_convolution():
    problem = Problem((2, 8, 6, 5), (16, 8, 3, 2), dtype=np.float16, last=True)
    graph, (x, w, z) = Graph(), problem.operands()
    bias, y = x.like(integers((1, 16, 1, 1), float)), unset(z.shape, np.float16, True)
    sums = [Value(z.shape, z.strides) for _ in range(3)]
    graph.convolve(2, problem, graph.bind(x), graph.bind(w), sums[0])
    graph.map(ADD, sums[0], graph.bind(z), to=sums[1])
    graph.map(ADD, sums[1], graph.bind(bias), to=sums[2])
    graph.map(RELU, sums[2], to=graph.bind(y))
    return graph, y


def case_operations_in_any_order():
    graph, y = fused_convolution()
    graph.operations.reverse()
    graph.run()
    show("fused", y, INEXACT)


def case_a_plan_from_its_json():
    graph, y = fused_convolution()
    json = fetch(graph.plan(), 405, CHAR, np.zeros(1 << 22, np.uint8))
    graph.run(build(PLAN, {405: (CHAR, json), 400: (HANDLE, handle().value)}))
    show("fused", y, INEXACT)


def case_pointwise_after_a_product():
    """Each function of one operand, of two, and each gradient, in that order."""
    modes = [4, *range(10, 23), *range(100, 108)], [0, 1, 2, 3, 5, 6, 7, 8, 9], range(200, 208)
    a = Tensor(np.eye(16)[None], np.float16)
    settings = {
        103: {6: (DOUBLE, 0.5)},
    }
    settings |= {105: {7: (DOUBLE, 2)}, 106: {8: (DOUBLE, 2)}}
    for mode in (mode for group in modes for mode in group):
        with trial(f"mode {mode}") as label:
            graph, y = Graph(), unset(a.shape)
            x = a.like(
                uniform(a.shape, float) * 0.5 + 0.75 if mode < 100 else 2 * uniform(a.shape, float)
            )
            other = None if mode in modes[0] else graph.bind(Tensor(uniform(a.shape, float) + 2))
            same = graph.multiply(graph.bind(a), graph.bind(x))
            given = settings.get(mode - 100 if mode >= 200 else mode, {})
            graph.map(mode, same, other, to=graph.bind(y), settings=given)
            graph.run()
            show(label, y, 2e-3)


def case_bounds_of_relu():
    """Straight after a product, the first engine of cuDNN 9.19 would ignore them."""
    a, numbers = Tensor(np.eye(16)[None], np.float16), [-2, -1, 0, 0.25, 0.5, 1, 2, 4]
    for mode, lower, slope in product((RELU, RELU + 100), (0, 0.5, -1), (0, 0.25)):
        graph, y = Graph(), unset(a.shape)
        x = graph.multiply(graph.bind(a), graph.bind(a.like(-np.resize(numbers, a.shape))))
        x = graph.map(NEG, x)
        dy = None if mode == RELU else graph.bind(Tensor(np.ones(a.shape)))
        bounds = {3: (DOUBLE, lower), 4: (DOUBLE, 2), 5: (DOUBLE, slope)}
        graph.map(mode, x, dy, to=graph.bind(y), settings=bounds)
        graph.run()
        show(f"{mode} {lower} {slope}", y.get()[0, 0, :8])


def case_reduction_of_a_product():
    graph, y = Graph(), Tensor(np.zeros((2, 32, 1)))
    a, b = (Tensor(integers(shape, float), np.float16) for shape in ((2, 32, 16), (1, 24, 16)))
    c = graph.multiply(graph.bind(a), graph.bind(b, transposed=True))
    graph.reduce(0, graph.map(MUL, c, graph.bind(Tensor([[[0.5]]]))), graph.bind(y))
    graph.run()
    show("sums", y)


def case_attention():
    for heads, lengths in (4, None), (2, None), (4, ((16, 9), (24, 5))):
        with trial(f"{heads} heads, lengths {lengths}") as label:
            graph, o, stats = (
                Graph(),
                Tensor(np.zeros((2, 4, 16, 32)), np.float16),
                unset((2, 4, 16, 1)),
            )
            q, k, v = (
                o.like(uniform(shape, float)) for shape in (o.shape, *[(2, heads, 24, 32)] * 2)
            )
            attributes = dict(enumerate(map(graph.bind, (q, k, v, o, stats)), 2800))
            for name, each in enumerate(lengths or (), 2809):
                attributes[name] = graph.column(each)
            graph.add(41, attributes | {2805: graph.scalar(0.5)})
            graph.run()
            show(label, o, 1e-2)
            show(label, stats.get()[:, :, :9], 1e-3)


def case_ragged_attention():
    graph, lengths = Graph(), np.array([9, 16, 3])
    q, k, v, o = (Tensor(uniform((lengths.sum(), 2, 32), float), np.float16) for _ in range(4))
    attributes = dict(enumerate((graph.ragged(each, lengths) for each in (q, k, v, o)), 2800))
    graph.add(
        41,
        attributes
        | {2805: graph.scalar(0.5), 2809: graph.column(lengths), 2810: graph.column(lengths)},
    )
    graph.run()
    show("ragged", o, 1e-2)


def paged_attention(table):
    graph, o = Graph(), unset((2, 4, 16, 32), np.float16)
    q, k, v = (o.like(uniform(shape, float)) for shape in (o.shape, *[(5, 2, 16, 32)] * 2))
    attributes = dict(enumerate(map(graph.bind, (q, k, v, o)), 2800))
    for name in 2807, 2808:
        attributes[name] = graph.bind(Tensor(np.reshape(table, (2, 1, -1, 1)), np.int32))
    graph.add(
        41,
        attributes
        | {2805: graph.scalar(0.5), 2809: graph.column([16, 16]), 2810: graph.column([40, 7])},
    )
    graph.run()
    return o


def case_paged_attention():
    show("paged", paged_attention([3, 0, 4, 0, 1, 2, 2, 0]), 1e-2)


def case_mistakes():
    draft, one, found = new(TENSOR), np.ones(1, np.int64), np.zeros(1, np.int64)
    finished = np.uint64(Value((2, 3)).value)
    print("another kind's", category("BackendSetAttribute", draft, 106, INT64, 1, one))
    print("another type", category("BackendSetAttribute", draft, 906, DOUBLE, 1, one))
    print("no elements", category("BackendSetAttribute", draft, 906, INT64, 1, None))
    print("incomplete", category("BackendFinalize", draft))
    print("set when finalized", category("BackendSetAttribute", finished, 906, INT64, 1, one))
    print("got when not", category("BackendGetAttribute", draft, 906, INT64, 1, found, one))
    show("lengths", fetch(finished, 902, INT64, np.zeros(8, np.int64)))
    graph = fused_convolution()[0]
    plan = graph.plan()
    graph.bound.pop()
    print("a tensor missing", category("BackendExecute", handle(), plan, graph.variants(plan)))
