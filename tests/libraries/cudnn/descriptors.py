"""What descriptors give back, and the statuses of mistakes in them."""

import numpy as np

from tests.libraries.cudnn.client import Tensor, category, described, dnn, handle, ints
from tests.libraries.support.values import show


def results(name, count, *arguments):
    numbers = np.full((count, 1), -7, np.int32)
    dnn(name, *arguments, *numbers)
    return numbers


def case_tensors():
    for layout in 0, 1:
        tensor = described("Tensor", layout, 2, 2, 3, 4, 5, setter="SetTensor4dDescriptor")
        show("tensor", results("GetTensor4dDescriptor", 9, tensor))
        show("bytes", dnn.get(np.uint64, "GetTensorSizeInBytes", tensor))
        dnn("SetTensorNdDescriptorEx", tensor, layout, 1, 5, ints(2, 3, 4, 5, 6))
        found = np.zeros((4, 5), np.int32)
        dnn("GetTensorNdDescriptor", tensor, 5, *found)
        show("volume", found)
        weights = described("Filter", 1, layout, 2, 3, 4, 5, setter="SetFilter4dDescriptor")
        show("filter", results("GetFilter4dDescriptor", 6, weights))
        show("bytes", dnn.get(np.uint64, "GetFilterSizeInBytes", weights))
    dnn("SetTensor4dDescriptorEx", tensor, 0, 2, 3, 4, 5, 200, 50, 10, 2)
    show("bytes with gaps", dnn.get(np.uint64, "GetTensorSizeInBytes", tensor))


def case_settings():
    x = described("Tensor", 0, 0, 2, 6, 11, 9, setter="SetTensor4dDescriptor")
    w = described("Filter", 0, 0, 4, 6, 3, 2, setter="SetFilter4dDescriptor")
    how = described("Convolution", 1, 2, 3, 1, 1, 2, 1, 0, setter="SetConvolution2dDescriptor")
    show("convolution", results("GetConvolution2dDescriptor", 8, how))
    show("output", results("GetConvolution2dForwardOutputDim", 4, how, x, w))
    for name in "GroupCount", "MathType", "ReorderType":
        show(name, results(f"GetConvolution{name}", 1, how))
    how = described("Pooling", 2, 1, 3, 2, 1, 0, 2, 3, setter="SetPooling2dDescriptor")
    show("pooling", results("GetPooling2dDescriptor", 8, how))
    show("output", results("GetPooling2dForwardOutputDim", 4, how, x))
    show(
        "reduction",
        results("GetReduceTensorDescriptor", 5, described("ReduceTensor", 3, 1, 1, 1, 0)),
    )
    show("operation", results("GetOpTensorDescriptor", 3, described("OpTensor", 3, 1, 1)))
    how = described("CTCLoss", 0, 1, 1, 100, setter="SetCTCLossDescriptor_v9")
    show("loss", results("GetCTCLossDescriptor_v9", 4, how))


def case_names_of_statuses():
    for status in 0, 1001, 2000, 2004, 3000, 3001, 4000, 4003, 5000, 77:
        show(str(status), dnn.text("GetErrorString", status))


def case_mistakes():
    new = {
        kind: dnn.create(f"Create{kind}Descriptor")
        for kind in ("Tensor", "Pooling", "Activation", "LRN")
    }
    x, y = Tensor(np.zeros((1, 2, 3, 4))), Tensor(np.zeros((1, 2, 4, 3)))
    one, identity = x.scalar(1), described("Activation", 5, 0, 0.0)
    mistakes = [
        ("SetTensor4dDescriptor", new["Tensor"], 0, 0, 1, 0, 1, 1),
        ("SetTensor4dDescriptor", new["Tensor"], 0, 99, 1, 1, 1, 1),
        ("SetTensor4dDescriptor", None, 0, 0, 1, 1, 1, 1),
        ("SetPooling2dDescriptor", new["Pooling"], 0, 0, 0, 1, 0, 0, 1, 1),
        ("SetPooling2dDescriptor", new["Pooling"], 9, 0, 1, 1, 0, 0, 1, 1),
        ("SetActivationDescriptor", new["Activation"], 9, 0, 0.0),
        ("SetLRNDescriptor", new["LRN"], 17, 1.0, 1.0, 1.0),
        ("TransformTensor", handle(), one, *x.both(), one, *y.both()),
        ("AddTensor", handle(), one, *x.both(), one, *y.both()),
        ("SoftmaxForward", handle(), 0, 0, one, *x.both(), one, *y.both()),
        ("ActivationForward", handle(), identity, one, *x.both(), one, *x.both()),
        ("DestroyTensorDescriptor", None),
    ]
    for name, *arguments in mistakes:
        print(name, category(name, *arguments))
