"""cuDNN's handle, and tensors with their descriptors."""

from contextlib import contextmanager
from functools import cache

import numpy as np

from tests.libraries.support.client import SONAMES, Device, Failed, Library
from tests.libraries.support.values import scalar

SONAMES["cudnn"] = "libcudnn.so.9"
dnn = Library("cudnn")

# Numbered as cudnnDataType_t. NumPy has no bfloat16, so uint16 stands for it.
TYPES = {
    np.float32: 0,
    np.float64: 1,
    np.float16: 2,
    np.int8: 3,
    np.int32: 4,
    np.uint16: 9,
    np.int64: 10,
    np.bool_: 11,
}
TOLERANCES = {np.float32: 2e-5, np.float64: 1e-12, np.float16: 1e-2, np.uint16: 6e-2}


@cache
def handle():
    return dnn.create("Create")


def ints(*values):
    return np.array(values, np.int32)


def category(name, *arguments):
    """A call's status, without the detail that differs between versions."""
    return dnn.status(name, *arguments) // 1000 * 1000


@contextmanager
def trial(label):
    """A call that fails ends only this block."""
    try:
        yield label
    except Failed as failure:
        print(f"{label}: {failure}")


def described(kind, *settings, setter=None):
    descriptor = dnn.create(f"Create{kind}Descriptor")
    dnn(setter or f"Set{kind}Descriptor", descriptor, *settings)
    return descriptor


def space(size):
    """A pointer and a size, as the calls take a workspace."""
    return Device(np.zeros(max(int(size), 1), np.uint8)), int(size)


class Tensor:
    """A copy of an array on the device. With `last`, its channels vary fastest."""

    def __init__(self, values, dtype=np.float32, last=False):
        values = np.asarray(values)
        self.shape, self.dtype, self.last = values.shape, dtype, last
        self.order = [0, *range(2, values.ndim), 1] if last else list(range(values.ndim))
        stored = np.ascontiguousarray(values.transpose(self.order))
        if dtype == np.uint16:
            stored = stored.astype(np.float32).view(np.uint32) >> 16
        self.data = Device(stored.astype(dtype).ravel())
        steps = [int(np.prod(stored.shape[axis + 1 :])) for axis in range(values.ndim)]
        self.strides = [steps[axis] for axis in np.argsort(self.order)]

    def like(self, values):
        return Tensor(values, self.dtype, self.last)

    def descriptor(self):
        settings = TYPES[self.dtype], len(self.shape), ints(*self.shape), ints(*self.strides)
        return described("Tensor", *settings, setter="SetTensorNdDescriptor")

    def both(self):
        return self.descriptor(), self.data

    def as_filter(self):
        settings = TYPES[self.dtype], int(self.last), len(self.shape), ints(*self.shape)
        return described("Filter", *settings, setter="SetFilterNdDescriptor"), self.data

    def scalar(self, value):
        """An alpha or a beta that goes with this tensor."""
        return scalar(value, np.float64 if self.dtype == np.float64 else np.float32)

    def get(self):
        stored = self.data.get().reshape([self.shape[axis] for axis in self.order])
        if self.dtype == np.uint16:
            stored = (stored.astype(np.uint32) << 16).view(np.float32)
        return stored.transpose(np.argsort(self.order))


def unset(shape, dtype=np.float32, last=False):
    """Its NaNs show whether a call reads its result when beta is zero."""
    return Tensor(np.full(shape, np.nan), dtype, last)
