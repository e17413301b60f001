"""The legacy calls on whole tensors: arithmetic, activations, pooling and normalisation."""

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
    unset,
)
from tests.libraries.support.client import Device
from tests.libraries.support.values import integers, show, uniform

SHAPE = 2, 5, 4, 3
FORMS = (np.float32, False), (np.float64, True), (np.float16, True)
SPECIAL = np.array([np.nan, -1, 0, 1, 2, 3]).reshape(1, 1, 2, 3)


def small(shape=SHAPE, dtype=np.float32, last=False):
    return Tensor(integers(shape, np.float64), dtype, last)


def real(shape=SHAPE, dtype=np.float32, last=False):
    return Tensor(2 * uniform(shape, np.float64), dtype, last)


def case_copies():
    for dtype, last in FORMS:
        x, y = small(SHAPE, dtype, last), small(SHAPE, dtype, not last)
        dnn("TransformTensor", handle(), x.scalar(2), *x.both(), x.scalar(-1), *y.both())
        show("transform", y)
        bias = small((1, 5, 1, 1), dtype)
        dnn("AddTensor", handle(), x.scalar(3), *bias.both(), x.scalar(2), *y.both())
        show("add", y)
        dnn("ScaleTensor", handle(), *y.both(), x.scalar(0.5))
        show("scale", y)
        dnn("SetTensor", handle(), *y.both(), y.scalar(7))
        show("set", y)
    y = small(SHAPE, np.int8)
    dnn("SetTensor", handle(), *y.both(), y.scalar(7))
    show("set bytes", y)


def case_operations():
    for operation in range(6):
        a, b, c = Tensor(abs(integers(SHAPE, float))), small((2, 1, 4, 1)), small()
        how = described("OpTensor", operation, 0, 1)
        terms = a.scalar(2), *a.both(), a.scalar(3), *b.both(), a.scalar(-1), *c.both()
        dnn("OpTensor", handle(), how, *terms)
        show(f"operation {operation}", c, 1e-5)


def reduced(reduction, x, shape, nan=1):
    how, y = described("ReduceTensor", reduction, 0, nan, int(2 <= reduction <= 4), 0), unset(shape)
    descriptors = handle(), how, x.descriptor(), y.descriptor()
    indices = Device(np.full(np.prod(shape), -1, np.int32))
    work = space(dnn.get(np.uint64, "GetReductionWorkspaceSize", *descriptors))
    terms = x.scalar(1), *x.both(), x.scalar(0), *y.both()
    dnn("ReduceTensor", handle(), how, indices, 4 * indices.shape[0], *work, *terms)
    return y, indices


def case_reductions():
    for reduction, shape in product(range(9), ((2, 1, 4, 1), (1, 5, 1, 1))):
        y, indices = reduced(reduction, real(), shape)
        show(f"reduction {reduction}", y, 1e-5)
        show("indices", indices)
    for reduction, nan in product((2, 3), (0, 1)):
        for result in reduced(
            reduction, Tensor([[[[1, np.nan, 3, 3], [2, 2, 0, 0]]]]), (1, 1, 2, 1), nan
        ):
            show(f"ties and NaN {reduction} {nan}", result)


def forward_and_backward(name, settings, x, y):
    """For the calls whose gradient takes y, dy and x."""
    dnn(f"{name}Forward", handle(), *settings, x.scalar(1), *x.both(), x.scalar(0), *y.both())
    dy, dx = small(y.shape, y.dtype, y.last), small(x.shape, x.dtype, x.last)
    inputs = *y.both(), *dy.both(), *(() if name == "Softmax" else x.both())
    dnn(f"{name}Backward", handle(), *settings, x.scalar(2), *inputs, x.scalar(-1), *dx.both())
    return y, dx


def compare(label, name, settings, x, shape=None):
    with trial(label):
        y = unset(shape or x.shape, x.dtype, x.last)
        for result in forward_and_backward(name, settings, x, y):
            show(label, result, TOLERANCES[x.dtype])


def case_activations():
    for mode, form in product((0, 1, 2, 3, 4, 6), FORMS):
        how = described("Activation", mode, 1, 1.5)
        dnn("SetActivationDescriptorSwishBeta", how, 0.75)
        compare(f"activation {mode}", "Activation", [how], real(SHAPE, *form))
    for mode, nan in product((1, 3), (0, 1)):
        compare(
            f"edges {mode} {nan}",
            "Activation",
            [described("Activation", mode, nan, 2.0)],
            Tensor(SPECIAL),
        )


def case_softmax():
    for algorithm, mode, form in product(range(3), range(2), FORMS):
        compare(f"softmax {algorithm} {mode}", "Softmax", [algorithm, mode], real(SHAPE, *form))


def case_local_response():
    for size, form in product((3, 4), FORMS[:2]):
        how = described("LRN", size, 0.5, 0.75, 2.0)
        compare(f"window {size}", "LRNCrossChannel", [how, 0], real(SHAPE, *form))


def pooling(mode, window, padding, strides, nan=1):
    lists = ints(*window), ints(*padding), ints(*strides)
    return described("Pooling", mode, nan, len(window), *lists, setter="SetPoolingNdDescriptor")


def case_pooling():
    for mode, form in product(range(4), FORMS):
        how, x = pooling(mode, (3, 2), (1, 0), (2, 1)), real((2, 3, 7, 4), *form)
        shape = np.zeros(4, np.int32)
        dnn("GetPoolingNdForwardOutputDim", how, x.descriptor(), 4, shape)
        compare(f"mode {mode} to {shape}", "Pooling", [how], x, tuple(shape))
    for mode in range(4):
        how = pooling(mode, (2, 3, 2), (1, 1, 0), (1, 2, 2))
        compare(f"volume {mode}", "Pooling", [how], real((1, 2, 3, 5, 4)), (1, 2, 4, 3, 2))
        how = pooling(mode, (3, 3), (1, 1), (2, 2))
        compare(f"rounded up {mode}", "Pooling", [how], real((1, 1, 4, 4)), (1, 1, 3, 3))
        compare(f"ties {mode}", "Pooling", [how], Tensor(np.ones((1, 1, 3, 3))), (1, 1, 2, 2))
    for mode, nan in product((0, 3), (0, 1)):
        how = pooling(mode, (2, 2), (0, 0), (1, 1), nan)
        compare(f"NaN {mode} {nan}", "Pooling", [how], Tensor(SPECIAL), (1, 1, 1, 2))


def parameters_for(x, mode, count):
    descriptor, shape = dnn.create("CreateTensorDescriptor"), np.zeros((3, len(x.shape)), np.int32)
    dnn("DeriveBNTensorDescriptor", descriptor, x.descriptor(), mode)
    dnn(
        "GetTensorNdDescriptor",
        descriptor,
        len(x.shape),
        shape[2],
        shape[2, 1:],
        shape[0],
        shape[1],
    )
    show("derived", np.append(shape[0], shape[2, :2]))
    dtype = np.float64 if x.dtype == np.float64 else np.float32
    return descriptor, [Device(uniform(np.prod(shape[0]), dtype) + 2) for _ in range(count)]


def case_batch_normalisation():
    forms = [(1, SHAPE, *form) for form in FORMS]
    forms += [(0, (6, 3, 2, 2), np.float32, False), (2, (2, 3, 2, 4, 2), np.float32, False)]
    for mode, shape, dtype, last in forms:
        x, y, dy, dx = (real(shape, dtype, last) for _ in range(4))
        of, (scale, bias, *statistics, d_scale, d_bias) = parameters_for(x, mode, 8)
        running, saved, factors = statistics[:2], statistics[2:], (x.scalar(2), x.scalar(-1))
        common = handle(), mode, *factors, *x.both(), *y.both(), of, scale, bias
        dnn("BatchNormalizationForwardInference", *common, *running, 1e-3)
        show("inference", y, TOLERANCES[dtype])
        dnn("BatchNormalizationForwardTraining", *common, 0.25, *running, 1e-3, *saved)
        for result in (y, *statistics):
            show("training", result, TOLERANCES[dtype])
        for given in saved, (None, None):
            tensors = *x.both(), *dy.both(), *dx.both(), of, scale, d_scale, d_bias
            dnn(
                "BatchNormalizationBackward",
                handle(),
                mode,
                *factors,
                *factors,
                *tensors,
                1e-3,
                *given,
            )
            for result in dx, d_scale, d_bias:
                show("backward", result, TOLERANCES[dtype])


def case_fused_batch_normalisation():
    for fusion in 1, 2:
        x, z, y, dy, dz, dx = (real((4, 8, 3, 3), np.float16, True) for _ in range(6))
        of, (scale, bias, *saved, d_scale, d_bias) = parameters_for(x, 2, 6)
        relu, like = described("Activation", 1, 1, 0.0), x.descriptor()
        start, factors = (handle(), 2, fusion), (x.scalar(1), x.scalar(0))
        sizes = {
            "ForwardTrainingExWorkspace": (*[like] * 3, of, relu),
            "BackwardExWorkspace": (*[like] * 5, of, relu),
            "TrainingExReserveSpace": (relu, like),
        }
        ahead, back, reserve = (
            space(dnn.get(np.uint64, f"GetBatchNormalization{name}Size", *start, *rest))
            for name, rest in sizes.items()
        )
        tensors = *x.both(), *z.both(), *y.both(), of, scale, bias, 1.0, None, None
        dnn(
            "BatchNormalizationForwardTrainingEx",
            *start,
            *factors,
            *tensors,
            1e-3,
            *saved,
            relu,
            *ahead,
            *reserve,
        )
        tensors = (
            *x.both(),
            *y.both(),
            *dy.both(),
            *dz.both(),
            *dx.both(),
            of,
            scale,
            bias,
            d_scale,
            d_bias,
        )
        dnn(
            "BatchNormalizationBackwardEx",
            *start,
            *factors,
            *factors,
            *tensors,
            1e-3,
            *saved,
            relu,
            *back,
            *reserve,
        )
        for result in y, dz, dx, d_scale, d_bias:
            show(f"fusion {fusion}", result, 1e-2)


def case_sampling():
    for dtype in np.float32, np.float64:
        settings = 0, TYPES[dtype], 4, ints(2, 3, 4, 5)
        how = described("SpatialTransformer", *settings, setter="SetSpatialTransformerNdDescriptor")
        theta, grid, d_grid = (
            real((2, 2, 3), dtype),
            unset((2, 4, 5, 2), dtype),
            small((2, 4, 5, 2), dtype),
        )
        x, dx, y, dy = (real((2, 3, *size), dtype) for size in ((6, 3), (6, 3), (4, 5), (4, 5)))
        alpha, beta = x.scalar(2), x.scalar(-1)
        dnn("SpatialTfGridGeneratorForward", handle(), how, theta.data, grid.data)
        dnn("SpatialTfSamplerForward", handle(), how, alpha, *x.both(), grid.data, beta, *y.both())
        gradients = beta, *dx.both(), alpha, *dy.both(), grid.data, beta, d_grid.data
        dnn("SpatialTfSamplerBackward", handle(), how, alpha, *x.both(), *gradients)
        dnn("SpatialTfGridGeneratorBackward", handle(), how, d_grid.data, theta.data)
        for result in grid, y, dx, d_grid, theta:
            show("sampling", result, TOLERANCES[dtype])


def case_a_grid_of_one_row():
    settings = 0, 0, 4, ints(1, 1, 1, 3)
    how = described("SpatialTransformer", *settings, setter="SetSpatialTransformerNdDescriptor")
    theta, grid = Tensor([[[1, 2, 3], [4, 5, 6]]]), unset((1, 1, 3, 2))
    dnn("SpatialTfGridGeneratorForward", handle(), how, theta.data, grid.data)
    show("grid", grid)


def case_dropout():
    """Which elements go is not a GPU's choice, so it prints only what holds for any choice."""
    states = space(dnn.get(np.uint64, "DropoutGetStatesSize", handle()))
    x = Tensor(np.ones((4, 8, 25, 25)))
    reserve = space(dnn.get(np.uint64, "DropoutGetReserveSpaceSize", x.descriptor()))

    def dropped(how, name="Forward"):
        y = unset(x.shape)
        dnn(f"Dropout{name}", handle(), how, *x.both(), *y.both(), *reserve)
        return y.get()

    how = described("Dropout", handle(), np.float32(0.75), *states, 5)
    first, second, backward = dropped(how), dropped(how), dropped(how, "Backward")
    print(
        np.unique(first),
        abs(first.mean() - 1) < 0.06,
        (first == second).all(),
        (second == backward).all(),
    )
    for probability in 0, 1:
        print(
            np.unique(dropped(described("Dropout", handle(), np.float32(probability), *states, 5)))
        )
    print((dropped(described("Dropout", handle(), np.float32(0.75), *states, 5)) == first).all())
