"""The legacy calls for convolutions."""

import numpy as np

from tests.libraries.cudnn.client import (
    Tensor,
    category,
    described,
    dnn,
    handle,
    ints,
    space,
    trial,
    unset,
)
from tests.libraries.cudnn.problems import PROBLEMS, Problem
from tests.libraries.support.client import capturing, copy_late, new_stream
from tests.libraries.support.values import integers, show

FMA_MATH = 3


def descriptor_of(problem):
    lists = ints(*problem.padding), ints(*problem.strides), ints(*problem.dilations)
    settings = (
        len(problem.strides),
        *lists,
        int(not problem.flipped),
        {np.float64: 1, np.int8: 4}.get(problem.dtype, 0),
    )
    how = described("Convolution", *settings, setter="SetConvolutionNdDescriptor")
    dnn("SetConvolutionGroupCount", how, problem.x[1] // problem.w[1])
    if problem.dtype == np.float32:
        dnn("SetConvolutionMathType", how, FMA_MATH)
    return how


def prepared(name, problem, x, w, y, alpha=1, beta=0):
    """Returns the arguments of a pass, with the first algorithm that sums plainly and can run."""
    first, second, result = {
        "Forward": (x.both(), w.as_filter(), y.both()),
        "BackwardData": (w.as_filter(), y.both(), x.both()),
        "BackwardFilter": (x.both(), y.both(), w.as_filter()),
    }[name]
    how, size = descriptor_of(problem), np.zeros(1, np.uint64)
    query = f"GetConvolution{name}WorkspaceSize", handle(), first[0], second[0], how, result[0]
    algorithm = 0 if dnn.status(*query, 1, size) else 1
    dnn(*query, algorithm, size)
    return (
        handle(),
        x.scalar(alpha),
        *first,
        *second,
        how,
        algorithm,
        *space(size[0]),
        x.scalar(beta),
        *result,
    )


def case_passes():
    for label, problem in PROBLEMS.items():
        for at, name in enumerate(("BackwardData", "BackwardFilter", "Forward")):
            with trial(f"{label} {name}"):
                operands = problem.operands()
                dnn(f"Convolution{name}", *prepared(name, problem, *operands, 2, -1))
                show(f"{label} {name}", operands[at])


def case_bytes():
    """The results saturate."""
    problem = Problem((2, 16, 5, 5), (8, 16, 3, 3), (1, 1), dtype=np.int8, last=True)
    x, w = (Tensor(integers(shape, float, 100), np.int8, True) for shape in (problem.x, problem.w))
    for dtype in np.int8, np.float32:
        with trial(dtype.__name__) as label:
            y = Tensor(np.zeros(problem.y), dtype, True)
            dnn("ConvolutionForward", *prepared("Forward", problem, x, w, y, 2**-9))
            show(label, y)


def case_bias_and_activation():
    problem = Problem((2, 8, 6, 5), (8, 8, 3, 2))
    for mode in 1, 5:
        (x, w, z), y, bias = (
            problem.operands(),
            unset(problem.y),
            Tensor(integers((1, 8, 1, 1), float)),
        )
        start = prepared("Forward", problem, x, w, y, 2)[:-3]
        rest = (
            x.scalar(3),
            *z.both(),
            *bias.both(),
            described("Activation", mode, 1, 0.0),
            *y.both(),
        )
        dnn("ConvolutionBiasActivationForward", *start, *rest)
        show(f"activation {mode}", y)
        dnn("ConvolutionBackwardBias", handle(), x.scalar(2), *y.both(), x.scalar(1), *bias.both())
        show("bias", bias)


def case_the_first_algorithm_runs():
    problem = PROBLEMS["dilated"]
    x, w, y = problem.operands()
    how, found = descriptor_of(problem), np.zeros((8, 12), np.int32)
    descriptors = handle(), x.descriptor(), w.as_filter()[0], how, y.descriptor()
    for name in "GetConvolutionForwardAlgorithm_v7", "FindConvolutionForwardAlgorithm":
        count = ints(0)
        dnn(name, *descriptors, 8, count, found)
        algorithm, status = found[0, :2]
        work = space(
            dnn.get(np.uint64, "GetConvolutionForwardWorkspaceSize", *descriptors, algorithm)
        )
        dnn(
            "ConvolutionForward",
            handle(),
            x.scalar(1),
            *x.both(),
            *w.as_filter(),
            how,
            algorithm,
            *work,
            x.scalar(0),
            *y.both(),
        )
        show(f"{count[0] > 0} {status}", y, 1e-5)


def case_streams_and_capture():
    problem, stream = PROBLEMS["plain"], new_stream()
    (x, w, y), later = problem.operands(), problem.operands()[0]
    arguments = prepared("Forward", problem, x, w, y, 1, 1)
    dnn("SetStream", handle(), stream)
    copy_late(stream, x.data, later.data)
    dnn("ConvolutionForward", *arguments)
    show("in order", y)
    with capturing(stream) as capture:
        dnn("ConvolutionForward", *arguments)
    dnn("DestroyConvolutionDescriptor", arguments[6])
    capture.launch()
    capture.launch()
    show("replayed", y)
    dnn("SetStream", handle(), None)


def case_mistakes():
    problem = PROBLEMS["plain"]
    arguments = prepared("Forward", problem, *problem.operands())
    other = PROBLEMS["grouped"].operands()
    wrong = {
        0: None,
        1: None,
        2: other[0].descriptor(),
        3: None,
        4: other[1].as_filter()[0],
        6: None,
    }
    wrong |= {11: other[2].descriptor(), 12: None}
    for at, value in wrong.items():
        print(at, category("ConvolutionForward", *arguments[:at], value, *arguments[at + 1 :]))
    for settings in (
        (-1, 0, 1, 1, 1, 1, 1),
        (0, 0, 0, 1, 1, 1, 1),
        (0, 0, 1, 1, 0, 1, 1),
        (0, 0, 1, 1, 1, 1, 2),
    ):
        print(settings, category("SetConvolution2dDescriptor", arguments[6], *settings, 0))
