"""Attention in forms that the recordings' cuDNN 9.19 lacks, or takes only from its front end."""

import numpy as np

from tests.libraries.cudnn.backend import (
    ADD,
    DISTRIBUTION,
    DIV,
    DOUBLE,
    EXP,
    FLOAT,
    GE,
    INDEX,
    INT64,
    POINTWISE_MODE,
    SELECT,
    SUB,
    Graph,
    Value,
    build,
)
from tests.libraries.cudnn.client import Tensor, unset
from tests.libraries.support.values import uniform

SCORES = 2, 4, 6, 9
SUM, MAX = 0, 3
CAUSAL = np.where(np.tri(6, 9), 0, -np.inf)


def operands():
    """Two queries' heads share each head of the keys and the values."""
    return [Tensor(uniform(shape, float)) for shape in ((2, 4, 6, 8), (2, 2, 9, 8), (2, 2, 9, 5))]


def shares_of(q, k, bias):
    powers = np.exp(q.get() @ np.repeat(k.get(), 2, 1).swapaxes(2, 3) + bias)
    return powers / np.maximum(powers.sum(3, keepdims=True), 1e-30)


def agrees(tensor, expected):
    print(np.allclose(tensor.get(), expected, atol=1e-5))


def transposed(graph, x):
    swapped = ([*each[:2], each[3], each[2]] for each in (x.shape, x.strides))
    graph.add(31, {2200: x, 2201: (y := Value(*swapped))})
    return y


def case_spelled_out_with_its_gradient():
    graph, (q, k, v) = Graph(), operands()
    bias, dy = uniform((1, 4, 6, 9), float), Tensor(uniform((2, 4, 6, 5), float))
    bias[0, 1, 2] = -np.inf
    y, dv, d_bias = unset(dy.shape), unset(v.shape), unset(bias.shape)
    scores = graph.map(
        ADD, graph.multiply(graph.bind(q), graph.bind(k, True)), graph.bind(Tensor(bias))
    )
    row, column = (graph.map(INDEX, scores, settings={9: (INT64, axis)}) for axis in (2, 3))
    scores = graph.map(SELECT, scores, graph.scalar(-np.inf), graph.map(GE, row, column))
    powers = graph.map(EXP, graph.map(SUB, scores, graph.reduce(MAX, scores)))
    shares = graph.map(DIV, powers, graph.reduce(SUM, powers))
    graph.multiply(shares, graph.bind(v), graph.bind(y))
    graph.reduce(SUM, graph.multiply(transposed(graph, shares), graph.bind(dy)), graph.bind(dv))
    graph.reduce(SUM, shares, graph.bind(d_bias))
    graph.run()
    expected = shares_of(q, k, bias + CAUSAL)
    agrees(y, expected @ np.repeat(v.get(), 2, 1))
    agrees(dv, (expected.swapaxes(2, 3) @ dy.get()).reshape(2, 2, 2, 9, 5).sum(2))
    agrees(d_bias, expected.sum(0, keepdims=True))


def case_subgraph_and_cumulative_lengths():
    """The diagonal ends at each sequence's last query and key."""
    graph, inner, (q, k, v) = Graph(), Graph(), operands()
    y, stats, queries, keys = unset((2, 4, 6, 5)), unset((2, 4, 6, 1)), (6, 2), (9, 4)
    starts = [graph.column(np.cumsum([0, *each])) for each in (queries, keys)]
    before, after = Value(SCORES), Value(SCORES)
    band = {
        3005: graph.scalar(-np.inf),
        3007: (POINTWISE_MODE, GE),
        3009: starts[0],
        3008: starts[1],
    }
    inner.add(44, {3000: before, 3006: after} | band)
    attributes = dict(enumerate(map(graph.bind, (q, k, v, y)), 2800)) | dict(
        enumerate(starts, 2820)
    )
    attributes |= {2811: inner.descriptor(), 2812: (INT64, before.id), 2813: (INT64, after.id)}
    softmax = build(45, {3100: Value(SCORES), 3101: Value(SCORES), 3102: graph.bind(stats)})
    graph.add(41, attributes | {2814: softmax})
    graph.run()
    bias = np.full(SCORES, -np.inf)
    for at, (rows, columns) in enumerate(zip(queries, keys, strict=True)):
        bias[at, :, :rows, :columns] = np.where(np.tri(rows, columns, columns - rows), 0, -np.inf)
    expected = shares_of(q, k, bias)
    agrees(y, expected @ np.repeat(v.get(), 2, 1))
    first_scores = q.get()[0] @ np.repeat(k.get()[0], 2, 0)[:, 0, :, None]
    print(np.allclose(stats.get()[0], first_scores - np.log(expected[0, :, :, :1]), atol=1e-5))


def case_dropout_is_drawn_again():
    """A backward graph gets the forward one's mask from the same seed and offset."""
    graph, (q, k, v), y, mask = Graph(), operands(), unset((2, 4, 6, 5)), unset(SCORES)
    attributes = dict(enumerate(map(graph.bind, (q, k, v, y)), 2800))
    numbers = {2815: graph.scalar(7, np.int64), 2816: graph.scalar(3, np.int64)}
    graph.add(41, attributes | numbers | {2817: graph.bind(mask), 2818: (FLOAT, 0.25)})
    graph.run()
    agrees(y, shares_of(q, k, 0) * mask.get() / 0.75 @ np.repeat(v.get(), 2, 1))
    print(abs(mask.get().mean() - 0.75) < 0.08)
    for offset, same in (3, True), (4, False):
        graph, again = Graph(), unset(SCORES)
        rng = build(32, {2300: (DISTRIBUTION, 0), 2305: (DOUBLE, 0.75)})
        offsets = graph.bind(Tensor([[[[offset]]]], np.int64))
        graph.add(33, {2310: graph.bind(again), 2311: (INT64, 7), 2312: rng, 2313: offsets})
        graph.run()
        print((again.get() == mask.get()).all() == same)
